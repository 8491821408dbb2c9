package live

import (
	"cmp"
	"context"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	// tick is how often the driver looks at the session's files and its deadlines.
	tick = 250 * time.Millisecond
	// draftTTL lets a draft outlive a short break in its connection.
	draftTTL = 5 * time.Second
	// stopPatience is how long a stop waits for the runtime to take up the prompt that it is to stop.
	stopPatience = 2 * time.Second
	// idlePatience is how long a turn that started no task waits for the session to follow its agent into idleness.
	idlePatience = 5 * time.Second
	// flushPause is the pause before a log that could not be written is tried again.
	flushPause = time.Second
	stepGrace  = 2 * time.Second
)

// drive does the session's slow work, one step at a time, until the session expires or the pool closes.
func (s *Session) drive(open context.Context) {
	// A step that is cut off leaves the runtime's side of it unknown, so it gets a moment to finish.
	ctx, cancel := context.WithCancel(context.WithoutCancel(open))
	defer cancel()
	defer context.AfterFunc(open, func() { time.AfterFunc(stepGrace, cancel) })()
	defer s.leave()
	defer s.closeJournal()
	defer s.detach()
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		var died <-chan struct{}
		if r := s.current(); r != nil {
			died = r.agent.Died()
		}
		select {
		case <-open.Done():
			return
		case <-died:
			s.detach()
		case job := <-s.jobs:
			job(ctx)
		case <-s.wake:
		case <-ticker.C:
			if s.expire() {
				return
			}
			s.look()
		}
		for step := s.next(); step != nil && open.Err() == nil; step = s.next() {
			if err := step(ctx); err != nil {
				s.fail(err)
				break
			}
		}
	}
}

func (s *Session) closeJournal() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.journal.close()
}

func (s *Session) current() *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.run
}

// next chooses the next step, or returns nil if there is nothing to do. The order matters: the log takes
// over one turn's text before the next turn starts, and a prompt runs with the options chosen before it.
func (s *Session) next() func(context.Context) error {
	_, _, warm := s.pool.usage(s)
	s.mu.Lock()
	defer s.unlock()
	if s.run != nil {
		s.run.endPause(s.reducer.Delegating())
	}
	if step := s.storeStep(); step != nil {
		return step
	}
	r, draft := s.run, s.isDraft()
	// A session that has been deleted looks like a draft again, and opening it would bring its folder back.
	s.spoken = s.spoken || !draft
	warm = warm && !s.spoken
	switch {
	case r == nil && s.heldBy == "" && (s.queue.moving() || draft && warm && !s.queue.halted && s.chosen.Repository == ""):
		return s.attach
	case s.heldBy == "" && s.stranded():
		return s.rescue
	case r == nil:
		return nil
	case !r.stopAsked.IsZero():
		return s.stopStep(r)
	case r.unsettled || s.journal.written > journalLimit || !r.flushFailed.IsZero() && time.Since(r.flushFailed) > flushPause:
		return r.bind(s.settle)
	case !r.active() && (r.outdated(s.chosen) || draft && !warm || s.queue.moving() && r.planSeen != s.plan.Revision):
		return s.detachStep
	case !r.active() && (draft || s.queue.moving() || s.chosen.Model != "") && s.setupChanged(r):
		return s.detachStep
	case s.chosen.Model != "" || s.chosen.Effort != "":
		return r.bind(s.switchModel)
	case !r.busy() && s.queue.moving():
		return r.bind(s.send)
	default:
		return nil
	}
}

func (r *run) bind(step func(context.Context, *run) error) func(context.Context) error {
	return func(ctx context.Context) error { return step(ctx, r) }
}

func (s *Session) stopStep(r *run) func(context.Context) error {
	switch {
	case r.compacting:
		r.stopAsked, r.compacting = time.Time{}, false
		return r.agent.AbortCompaction
	case r.sending == "":
		r.stopAsked = time.Time{}
		return r.agent.Abort
	case time.Since(r.stopAsked) > stopPatience:
		return s.detachStep
	default:
		return nil
	}
}

func (s *Session) send(ctx context.Context, r *run) error {
	// A terminal may have added to the session since the last look, and the runtime would not know.
	if s.look(); s.current() != r {
		return nil
	}
	s.mu.Lock()
	if !s.queue.moving() || !s.stored.claimed {
		s.unlock()
		return nil
	}
	if err := s.markSent(); err != nil {
		s.unlock()
		return err
	}
	prompt, mode, cwd := s.queue.waiting[0].Prompt, s.wanted().Mode, s.options.Cwd
	r.sending, r.prompted, r.mode = prompt.ID, true, mode
	s.stored.turned = true
	s.unlock()

	err := r.agent.Send(ctx, prompt, s.attachments(prompt, cwd), mode)
	if err != nil {
		// Only the log can say whether the prompt got through.
		s.detach()
	}
	return err
}

func (s *Session) switchModel(ctx context.Context, r *run) error {
	s.mu.Lock()
	choice := protocol.Options{Model: s.chosen.Model, Effort: s.chosen.Effort}
	same := overlay(s.options, choice) == s.options
	s.mu.Unlock()

	var err error
	if !same {
		err = r.agent.SetModel(ctx, choice.Model, choice.Effort)
	}
	s.mu.Lock()
	defer s.unlock()
	if s.chosen.Model == choice.Model && s.chosen.Effort == choice.Effort {
		s.chosen.Model, s.chosen.Effort = "", ""
	}
	if err != nil {
		return protocol.Errorf(protocol.CodeInvalid, "The model could not be changed to %s: %v", cmp.Or(choice.Model, choice.Effort), err)
	}
	s.options = overlay(s.options, choice)
	return nil
}

// expire takes the session out of the pool if it has been idle and unused for long enough.
func (s *Session) expire() bool {
	used, released, _ := s.pool.usage(s)
	s.mu.Lock()
	s.expireApprovals(time.Now())
	if s.run != nil && s.run.active() || s.queue.moving() {
		s.lastActive = time.Now()
	}
	ttl := s.pool.TTL
	if s.run == nil || s.isDraft() {
		ttl = min(ttl, draftTTL)
	}
	keep := used || time.Since(released) < ttl || time.Since(s.lastActive) < max(ttl, tick)
	s.unlock()
	if keep {
		return false
	}
	s.detach()
	return s.pool.remove(s, released)
}
