package worker

import (
	"context"

	"golang.org/x/time/rate"

	"github.com/hangar-project/hangar/internal/protocol"
)

// A viewer gets up to updatesPerSecond, each with all that has happened since the last. The burst lets the
// few steps at the start of a turn through at once, so that the first token does not wait.
const (
	updatesPerSecond = 30
	updateBurst      = 8
)

func (s *socket) watch(args protocol.WatchArgs) (afterReply, error) {
	s.unwatch()
	s.unwatch = func() {}
	session, err := s.user.pool.Open(args.Session, args.New)
	if err != nil {
		return nil, err
	}
	viewer := session.Watch(args.Cursor)
	ctx, cancel := context.WithCancel(s.ctx)
	done := make(chan struct{})
	s.unwatch = func() {
		cancel()
		<-done
	}
	return func() {
		s.tasks.Go(func() {
			defer close(done)
			defer session.Release()
			defer viewer.Close()
			for pace := rate.NewLimiter(updatesPerSecond, updateBurst); pace.Wait(ctx) == nil; {
				select {
				case <-viewer.Changed():
					if update := viewer.Update(); update != nil {
						s.send(protocol.Message{Update: update})
					}
				case <-ctx.Done():
				}
			}
		})
	}, nil
}
