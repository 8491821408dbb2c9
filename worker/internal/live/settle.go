package live

import (
	"context"
	"slices"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// stranded reports whether the journal alone has text of a turn that is over, as when a process died just after a stop.
// Nothing asks the user to continue such a session, and a laptop gets only the log, so it is opened just to settle.
func (s *Session) stranded() bool {
	return s.run == nil && !s.rescuing && len(s.queue.waiting) == 0 && s.reducer.Progress().Over() && len(s.reducer.Unlogged()) > 0
}

// rescue is tried once, so that a runtime that cannot open the session is not started for ever.
func (s *Session) rescue(ctx context.Context) error {
	s.mu.Lock()
	s.rescuing = true
	s.mu.Unlock()
	return s.attach(ctx)
}

// settle moves what it can from the journal to the log.
func (s *Session) settle(ctx context.Context, r *run) error {
	s.mu.Lock()
	// While a turn goes on, a whole message may yet carry its text, but for that of an attempt that was given up.
	cut := slices.DeleteFunc(s.reducer.Unlogged(), func(item protocol.Item) bool { return r.turn && !slices.Contains(r.abandoned, item.ID) })
	started := slices.Clone(s.queue.started)
	r.unsettled, r.spoke, s.journal.written = false, false, 0
	again := !r.flushFailed.IsZero()
	if again {
		r.flushFailed = time.Now()
	}
	s.mu.Unlock()

	for _, item := range cut {
		if err := r.agent.Note(ctx, transcript.Note(item)); err != nil {
			return err
		}
	}
	err := r.agent.Flush(ctx)
	if err == nil && again {
		s.pool.Store.Save(s.id) // The turn was saved without what the log has only now.
	}
	started = slices.DeleteFunc(started, func(prompt queued) bool {
		logged, _ := s.logHas(prompt.ID) // If in doubt, the journal keeps the id.
		return logged
	})
	s.mu.Lock()
	defer s.unlock()
	if r.flushFailed = (time.Time{}); err != nil {
		if r.flushFailed = time.Now(); again {
			return nil // The user has been told, and may have continued since this attempt began.
		}
		return err
	}
	s.reducer.Logged(cut)
	s.rescuing = false
	if r.spoke {
		r.unsettled = true // The flush may have missed that message, and then only the journal has it.
		return nil
	}
	for _, prompt := range started {
		s.queue.remember(prompt.ID)
	}
	s.queue.started = nil
	return s.journal.rewrite(journalled{queue: s.queue.waiting, options: s.wanted(), streamed: s.reducer.Unlogged(), ran: s.queue.ran})
}
