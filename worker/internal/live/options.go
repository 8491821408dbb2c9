package live

import (
	"cmp"
	"slices"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
	"github.com/hangar-project/hangar/internal/worktree"
)

const maxOptionBytes = 4096

// Configure changes the session's options.
func (s *Session) Configure(options protocol.Options) error {
	if err := checkOptions(options); err != nil {
		return err
	}
	if options.Cwd != "" {
		var err error
		if options.Cwd, err = s.pool.Box.Resolve(options.Cwd); err != nil {
			return err
		}
	}
	s.mu.Lock()
	defer s.unlock()
	if err := s.refuseIfHeld(); err != nil {
		return err
	}
	moves := options.Repository != "" || options.Cwd != "" && options.Cwd != s.wanted().Cwd
	if moves && s.run != nil && s.run.active() {
		return protocol.Errorf(protocol.CodeConflict, "The directory cannot change while the agent is working. Stop it first.")
	}
	s.chosen = overlay(s.chosen, options)
	if options.Cwd+options.Repository != "" && s.problem != nil && s.problem.Code == protocol.CodeNoDirectory {
		s.proceed()
	}
	s.wake.Send()
	return nil
}

func checkOptions(o protocol.Options) error {
	if !slices.Contains([]protocol.Mode{"", protocol.ModeAsk, protocol.ModePlan, protocol.ModeAutopilot, protocol.ModeFleet}, o.Mode) {
		return protocol.Errorf(protocol.CodeInvalid, "The mode must be ask, plan, autopilot or fleet.")
	}
	if max(len(o.Cwd), len(o.Model), len(o.Effort), len(o.Repository), len(o.Branch)) > maxOptionBytes {
		return protocol.Errorf(protocol.CodeLimit, "A directory, repository, branch, model or effort may be at most %d bytes long.", maxOptionBytes)
	}
	if err := worktree.CheckRepository(o.Repository); err != nil && o.Repository+o.Branch != "" {
		return protocol.Errorf(protocol.CodeInvalid, "%v.", err)
	}
	return nil
}

// overlay returns base with the fields that are set in over. An effort belongs to its model.
func overlay(base, over protocol.Options) protocol.Options {
	if over.Model != "" && over.Model != base.Model {
		base.Effort = ""
	}
	if over.Cwd+over.Repository != "" {
		base.Cwd, base.Repository, base.Branch = over.Cwd, over.Repository, over.Branch
	}
	return protocol.Options{
		Cwd: base.Cwd, Repository: base.Repository, Branch: base.Branch, Model: cmp.Or(over.Model, base.Model),
		Effort: cmp.Or(over.Effort, base.Effort), Mode: cmp.Or(over.Mode, base.Mode),
	}
}

// observeModel keeps the options in step with what the runtime says. The mode is never taken from a log:
// autopilot has to be chosen here.
func (s *Session) observeModel(e transcript.Event) {
	if e.AgentID != "" {
		return
	}
	switch e.Type {
	case "session.start", "session.resume", "session.model_change":
		model := cmp.Or(e.Str("newModel"), e.Str("selectedModel"))
		s.options = overlay(s.options, protocol.Options{Model: model, Effort: e.Str("reasoningEffort")})
	case "assistant.message":
		s.options.Model = cmp.Or(s.options.Model, e.Str("model"))
	}
}
