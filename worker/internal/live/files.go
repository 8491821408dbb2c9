package live

import (
	"context"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Rename names the session. The runtime does it if it holds the session, because it would write its own
// idea of the name back; otherwise onDisk does.
func (s *Session) Rename(ctx context.Context, name string, onDisk func() error) error {
	return s.do(ctx, func(ctx context.Context) error {
		if r := s.current(); r != nil {
			err := r.agent.Rename(ctx, name)
			if err == nil || s.wouldCutShort() {
				return err
			}
			// It refuses to set a long name or one with a double quote, but keeps one that it finds on disk.
			s.detach()
		}
		return onDisk()
	})
}

// wouldCutShort is stricter than requireIdle: it also counts a shell that runs on in the background.
func (s *Session) wouldCutShort() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.working()
}

// Unloaded lets go of an idle session and calls change, during which the session does not start again.
func (s *Session) Unloaded(ctx context.Context, change func() error) error {
	return s.do(ctx, func(context.Context) error {
		if err := s.requireIdle(); err != nil {
			return err
		}
		s.detach()
		return change()
	})
}

func (s *Session) requireIdle() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.underWay() {
		return protocol.Errorf(protocol.CodeConflict, "The agent is working in this session. Stop it first.")
	}
	return nil
}

// do has the driver run a job, and then look at the session's files.
func (s *Session) do(ctx context.Context, job func(context.Context) error) error {
	done := make(chan error, 1)
	select {
	case s.jobs <- func(ctx context.Context) {
		err := job(ctx)
		s.look()
		done <- err
	}:
		return <-done
	case <-ctx.Done():
		return ctx.Err()
	}
}
