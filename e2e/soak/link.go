//go:build linux

package soak

import (
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
)

// link is the network between one viewer and the worker.
type link struct {
	url string

	mu sync.Mutex
	// current carries the viewer's socket. The worker has not been told that the abandoned ones are dead.
	current   *wire
	abandoned []*wire
}

// wire is one connection through a link.
type wire struct {
	viewer, worker *net.TCPConn
	// up loses what the viewer sends, its close included, and down what the worker sends.
	up, down atomic.Bool
	// flow is locked while nothing moves.
	flow sync.RWMutex
}

func newLink(t rig.T, target func() string) *link {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	l := &link{url: "http://" + listener.Addr().String()}
	t.Cleanup(func() {
		listener.Close()
		l.heal()
	})
	go func() {
		for {
			viewer, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			worker, err := net.Dial("tcp", target())
			if err != nil {
				viewer.Close()
				continue
			}
			w := &wire{viewer: viewer, worker: worker.(*net.TCPConn)}
			l.mu.Lock()
			l.current = w
			l.mu.Unlock()
			go w.carry(w.viewer, w.worker, &w.up)
			go w.carry(w.worker, w.viewer, &w.down)
		}
	}()
	return l
}

func (w *wire) carry(from, to net.Conn, lost *atomic.Bool) {
	for buffer := make([]byte, 4096); ; {
		n, err := from.Read(buffer)
		w.flow.RLock()
		if !lost.Load() {
			_, _ = to.Write(buffer[:n]) // The other direction sees that it has closed.
		}
		w.flow.RUnlock()
		if err != nil {
			if !lost.Load() {
				w.close()
			}
			return
		}
	}
}

func (w *wire) close() {
	w.viewer.Close()
	w.worker.Close()
}

// socketFault breaks a wire for a time.
type socketFault struct {
	name  string
	apply func(w *wire, length time.Duration)
}

var socketFaults = []socketFault{
	{"socket cut", func(w *wire, _ time.Duration) {
		_ = w.worker.SetLinger(0) // Otherwise it ends without a reset.
		w.close()
	}},
	{"socket stalled for a while", func(w *wire, length time.Duration) {
		w.flow.Lock()
		defer w.flow.Unlock()
		time.Sleep(length)
	}},
	{"socket stalled for good", func(w *wire, length time.Duration) {
		w.up.Store(true)
		w.down.Store(true)
		time.Sleep(length)
		w.viewer.Close() // The viewer has missed its pings.
	}},
	{"socket losing its replies", func(w *wire, length time.Duration) {
		w.down.Store(true)
		time.Sleep(length)
		w.close()
	}},
	{"socket half-closed to the worker", func(w *wire, _ time.Duration) { _ = w.worker.CloseWrite() }},
	{"socket half-closed to the viewer", func(w *wire, _ time.Duration) {
		w.up.Store(true)
		_ = w.viewer.CloseWrite()
	}},
}

func (l *link) inject(fault socketFault, length time.Duration) {
	l.mu.Lock()
	w := l.current
	l.mu.Unlock()
	if fault.apply(w, length); w.up.Load() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.abandoned = append(l.abandoned, w)
	}
}

// heal lets the worker find out about its dead sockets, which its own pings would take a minute to do.
func (l *link) heal() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, w := range l.abandoned {
		w.close()
	}
	l.abandoned = nil
}
