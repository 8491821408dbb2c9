package worker

import (
	"context"
	"errors"
	"time"

	"golang.org/x/time/rate"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/live"
	"github.com/hangar-project/hangar/worker/internal/saving"
)

// A viewer gets up to updatesPerSecond, each with all that has happened since the last. The burst lets the
// few steps at the start of a turn through at once, so that the first token does not wait.
const (
	updatesPerSecond = 30
	updateBurst      = 8
	// quickFetch is how long a session may take to arrive from storage before the client is told of its progress.
	quickFetch = 500 * time.Millisecond
)

func (s *socket) watch(args protocol.WatchArgs) (afterReply, error) {
	s.unwatch()
	s.unwatch = func() {}
	arrival := s.user.store.Bring(args.Session, args.New != nil)
	quick, cancel := context.WithTimeout(s.ctx, quickFetch)
	defer cancel()
	// A long download is followed after the reply, so that the client can go elsewhere meanwhile.
	if err := arrival.Wait(quick); errors.Is(err, context.DeadlineExceeded) && arrival.Found(s.ctx) {
		return s.watching(func(ctx context.Context) { s.streamOnArrival(ctx, arrival, args) }), nil
	}
	if err := arrival.Wait(s.ctx); err != nil {
		return nil, err
	}
	session, err := s.user.pool.Open(args.Session, args.New)
	if err != nil {
		return nil, err
	}
	viewer := session.Watch(args.Cursor)
	return s.watching(func(ctx context.Context) { s.stream(ctx, session, viewer) }), nil
}

// watching makes follow the socket's watch, from the reply until the next watch.
func (s *socket) watching(follow func(context.Context)) afterReply {
	ctx, cancel := context.WithCancel(s.ctx)
	done := make(chan struct{})
	s.unwatch = func() {
		cancel()
		<-done
	}
	return func() {
		s.tasks.Go(func() {
			defer close(done)
			follow(ctx)
		})
	}
}

func (s *socket) streamOnArrival(ctx context.Context, arrival *saving.Arrival, args protocol.WatchArgs) {
	var session *live.Session
	err := s.await(ctx, arrival)
	if err == nil {
		session, err = s.user.pool.Open(args.Session, args.New)
	}
	if err == nil {
		s.stream(ctx, session, session.Watch(args.Cursor))
	} else if ctx.Err() == nil {
		// The watch has been acknowledged. The client reconnects, and its next one goes on from what has arrived.
		s.end(nil)
	}
}

func (s *socket) stream(ctx context.Context, session *live.Session, viewer *live.Viewer) {
	defer session.Release()
	defer viewer.Close()
	for pace := rate.NewLimiter(updatesPerSecond, updateBurst); pace.Wait(ctx) == nil; {
		select {
		case <-viewer.Changed():
			update, received := viewer.Update()
			if update != nil {
				s.send(protocol.Message{Update: update})
			}
			if !received.IsZero() {
				s.user.worker.metrics.delivered(time.Since(received))
			}
		case <-ctx.Done():
		}
	}
}
