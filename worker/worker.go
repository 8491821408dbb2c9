// Package worker is the part of Hangar that needs a process and a disk: it runs each user's agent, and
// serves the sockets through which browsers and `hangar ask` watch and steer it.
package worker

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/origin"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

// Options configure a Worker.
type Options struct {
	Config *config.Server
	// Recheck is how often the worker asks the functions whether a user and their devices are still signed in.
	Recheck time.Duration
	// UserHome is the operator's home directory, and WorkDir where new sessions start.
	UserHome, WorkDir string
	// Progress is told what the worker is busy with before it can run prompts.
	Progress func(string)
	Log      *slog.Logger
}

// Worker serves sockets. Close it to stop its agents.
type Worker struct {
	Options
	mux       *http.ServeMux
	origins   origin.Policy
	functions functions
	program   *program
	mark      sandbox.Mark
	janitor   func() error
	// downloads maps a token to its download.
	downloads sync.Map
	// ctx ends when the worker closes.
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	users map[int64]*user
}

// New starts a worker. It looks for the runtime, and installs it, in the background.
func New(options Options) *Worker {
	w := &Worker{
		Options: options, mux: http.NewServeMux(), origins: origin.New(options.Config.BaseURL),
		functions: newFunctions(options.Config), mark: sandbox.Mark("").Child(rand.Text()), users: map[int64]*user{},
	}
	w.ctx, w.cancel = context.WithCancel(context.Background())
	w.janitor = sync.OnceValue(w.startJanitor)
	w.program = newProgram(w)
	w.mux.HandleFunc("GET "+protocol.SocketPath, w.serveSocket)
	w.mux.HandleFunc("GET "+downloadPath+"{token}", w.serveDownload)
	w.mux.HandleFunc("GET /health", func(rw http.ResponseWriter, _ *http.Request) { fmt.Fprintln(rw, "ok") })
	return w
}

// Patterns are the routes that a server which also runs the functions sends to the worker.
func (w *Worker) Patterns() []string { return []string{protocol.SocketPath, downloadPath} }

func (w *Worker) ServeHTTP(rw http.ResponseWriter, r *http.Request) { w.mux.ServeHTTP(rw, r) }

// Warm starts a user's runtime, for when their page has been opened and its socket is still to come.
func (w *Worker) Warm(id int64) {
	if u, err := w.user(id); err == nil {
		u.runtime.Warm()
		u.release()
	}
}

// Close tells clients to reconnect, and stops every agent and all that it started.
func (w *Worker) Close() {
	w.mu.Lock()
	w.cancel()
	w.mu.Unlock()
	w.running.Wait()
	w.mark.Sweep(0)
}

// user returns a user, who stays loaded until release.
func (w *Worker) user(id int64) (*user, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ctx.Err() != nil {
		return nil, protocol.Errorf(protocol.CodeUnavailable, "The server is shutting down.")
	}
	u := w.users[id]
	if u == nil {
		u = newUser(w, id)
		w.users[id] = u
		w.running.Go(u.run)
	}
	u.uses++
	return u, nil
}

func (w *Worker) eachUser(do func(*user)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, u := range w.users {
		do(u)
	}
}
