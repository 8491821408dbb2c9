package live

import (
	"context"
	"errors"
	"time"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
	"github.com/hangar-project/hangar/worker/internal/agent"
)

// attach has the runtime create or resume the session.
func (s *Session) attach(ctx context.Context) error {
	if err := s.mend(ctx); err != nil {
		return s.unlessDraft(err)
	}
	if err := s.findPlace(ctx); err != nil {
		return s.unlessDraft(err)
	}
	r := &run{}
	spec, err := s.prepare(r)
	if err != nil || spec == nil {
		return s.unlessDraft(err)
	}
	opened, err := s.pool.Runtime.Open(ctx, *spec)
	s.mu.Lock()
	if err != nil {
		if s.run = nil; s.isDraft() {
			s.removeDraft()
		}
		s.unlock()
		return s.unlessDraft(err)
	}
	defer s.unlock()
	r.agent, r.unsettled = opened, len(s.reducer.Unlogged()) > 0
	s.options.Cwd = spec.Options.Cwd
	if spec.Resume {
		return s.skipLog()
	}
	s.options = overlay(s.options, spec.Options)
	return nil // A log that was pulled meanwhile stays unread, for takenOver to find.
}

// mend repairs a damaged log and keeps the original. The runtime would repair it too, but it drops events
// that the user can see in the transcript.
func (s *Session) mend(ctx context.Context) error {
	folder, err := s.pool.Box.Copilot.Open(s.id)
	if errors.Is(err, home.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	defer folder.Close()
	faults, err := folder.Faults(ctx)
	if err != nil || len(faults) == 0 {
		return err
	}
	if _, err := folder.Repair(ctx, time.Now()); !errors.Is(err, home.ErrLive) {
		return err
	}
	return nil // Whoever holds it is found next.
}

// prepare says how to open the session, or returns nil if another program has taken it.
func (s *Session) prepare(r *run) (*agent.Spec, error) {
	s.mu.Lock()
	defer s.unlock()
	if err := s.follow(); err != nil || s.heldBy != "" {
		return nil, err
	}
	options := s.wanted()
	// The user may have chosen again while the place was being made.
	if options.Cwd = s.place.Dir; options.Cwd == "" || s.chosen.Cwd != s.place.asked || s.chosen.Repository != "" {
		return nil, nil
	}
	s.readPlan()
	r.asked, r.created, r.planSeen = s.wanted(), s.disk.log == nil, s.plan.Revision
	spec := &agent.Spec{
		ID: s.id, Resume: s.disk.log != nil, Options: options, Context: s.disk.context + s.planContext(),
		NextModel: options.Model,
		Moved:     s.disk.workspace.Cwd != "" && s.disk.workspace.Cwd != options.Cwd,
		OnEvent:   func(e transcript.Event) { s.onEvent(r, e) },
		Ask:       func(ctx context.Context, request agent.Request) agent.Verdict { return s.ask(ctx, r, request) },
		Question:  func(ctx context.Context, q protocol.Question) protocol.Reply { return s.question(ctx, r, q) },
	}
	if spec.Resume {
		// It comes back with its own model, and a switch then shows in the conversation.
		spec.Options.Model, spec.Options.Effort = "", ""
	}
	s.run = r
	return spec, nil
}

// unlessDraft drops the error of opening a draft ahead of time. It comes up again with the first prompt.
func (s *Session) unlessDraft(err error) error {
	s.mu.Lock()
	defer s.unlock()
	if err != nil && s.isDraft() {
		s.queue.halted = true
		return nil
	}
	return err
}

func (s *Session) detachStep(context.Context) error {
	s.detach()
	return nil
}

// detach lets go of the session, and goes back to what its files say.
func (s *Session) detach() {
	s.mu.Lock()
	r := s.run
	if r != nil {
		r.closing, s.approvals, s.questions = true, nil, nil
	}
	s.unlock()
	if r == nil {
		return
	}
	r.agent.Close()
	// Only the driver, which runs this, sets it.
	if !r.flushFailed.IsZero() {
		s.pool.Store.Save(s.id) // The runtime tries its log once more as it lets go.
	}

	s.mu.Lock()
	defer s.unlock()
	s.run = nil
	if s.isDraft() {
		s.removeDraft()
	}
	if err := s.load(r.busy()); err != nil {
		s.failLocked(err)
	}
}
