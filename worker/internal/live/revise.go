package live

import (
	"cmp"
	"context"
	"errors"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// Compact starts summarising the conversation. The session counts as working until that ends.
func (s *Session) Compact(ctx context.Context) error {
	return s.whileIdle(ctx, func(ctx context.Context, r *run) error {
		s.mu.Lock()
		defer s.unlock()
		r.compacting = true
		s.pool.drivers.Go(func() {
			window, err := r.agent.Compact(ctx)
			s.mu.Lock()
			defer s.unlock()
			// After a stop, compacting is already off, and the error is the stop's.
			if err != nil && r.compacting && !r.closing {
				s.failLocked(err)
			}
			r.compacting, r.unsettled, s.window = false, true, cmp.Or(window, s.window)
			s.wake.Send()
		})
		return nil
	})
}

// Rewind removes a prompt and all that follows it.
func (s *Session) Rewind(ctx context.Context, prompt string, files bool) error {
	return s.whileIdle(ctx, func(ctx context.Context, r *run) error {
		// Letting go reads the shorter log afresh.
		defer s.detach()
		if files {
			defer s.capture(ctx, captureTime)
		}
		return r.agent.Rewind(ctx, prompt, files)
	})
}

// Fork copies the session up to just before a prompt, or all of it, and returns the copy's id.
func (s *Session) Fork(ctx context.Context, before string) (id string, err error) {
	err = s.do(ctx, func(ctx context.Context) error {
		s.mu.Lock()
		title := cmp.Or(s.disk.title, s.id)
		s.mu.Unlock()
		if id, err = s.pool.Runtime.Fork(ctx, s.id, before, title); err != nil {
			return err
		}
		if err := s.pool.Workspaces.Fork(s.id, id); err != nil {
			return errors.Join(err, s.pool.Box.Copilot.Remove(id)) // It would open without the work.
		}
		return nil
	})
	return id, err
}

// whileIdle has the driver run a job with the session open in the runtime, and no turn in progress.
func (s *Session) whileIdle(ctx context.Context, job func(context.Context, *run) error) error {
	return s.do(ctx, func(ctx context.Context) error {
		if err := s.requireIdle(); err != nil {
			return err
		}
		if err := s.claim(ctx); err != nil {
			return err
		}
		if s.look(); s.current() == nil {
			if err := s.attach(ctx); err != nil {
				return err
			}
		}
		r := s.current()
		if r == nil {
			return protocol.Errorf(protocol.CodeConflict, "This session is open elsewhere. Close it there first.")
		}
		return job(ctx, r)
	})
}

// observeWindow follows how full the context is. The runtime's own count is better than a model call's,
// but is not logged.
func (s *Session) observeWindow(e transcript.Event) {
	switch {
	case e.AgentID != "":
	case e.Type == "session.usage_info":
		s.window = &protocol.Window{Used: e.Data.Get("currentTokens").Int(), Limit: e.Data.Get("tokenLimit").Int()}
	case e.Type == "session.usage_record" && s.run == nil && e.Data.Get("usage.maxPromptTokens").Exists():
		s.window = &protocol.Window{Used: e.Data.Get("usage.inputTokens").Int(), Limit: e.Data.Get("usage.maxPromptTokens").Int()}
	}
}
