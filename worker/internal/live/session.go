package live

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
	"github.com/hangar-project/hangar/internal/wake"
)

// Session is one loaded session.
type Session struct {
	id   string
	pool *Pool
	// wake tells the driver to look at the state again, and jobs has it do something between two looks.
	wake wake.Signal
	jobs chan func(context.Context)
	// ownStatus is the status while the runtime holds the session, for readers that must not wait for mu.
	ownStatus atomic.Pointer[protocol.Status]

	// The pool's lock guards these.
	users    int
	released time.Time

	mu sync.Mutex
	// spoken is set once the session has been more than a draft.
	spoken bool
	// loaded is false until the files have been read.
	loaded bool
	disk   disk
	// The reducer holds the newest items. start is the place in the log at which they begin.
	reducer *transcript.Reducer
	start   transcript.Place
	feed    feed
	// shown is the state that viewers were last told.
	shown protocol.Session

	// options are in force, and chosen are the user's changes that the runtime is yet to hear of.
	options, chosen protocol.Options
	heldBy          string
	// ownHolders are the processes of our runtime that held the session at the last look.
	ownHolders []int
	// rescuing is set from an attempt to settle stranded text until the log has it.
	rescuing bool
	problem  *protocol.Error

	stored stored
	place  place

	queue   queue
	journal journal
	// run is nil unless the runtime holds the session.
	run        *run
	approvals  []*approval
	questions  []*question
	plan       plan
	window     *protocol.Window
	lastActive time.Time
}

func newSession(pool *Pool, id string) *Session {
	return &Session{
		id: id, pool: pool, wake: wake.New(), jobs: make(chan func(context.Context)),
		reducer: &transcript.Reducer{}, options: protocol.Options{Mode: protocol.ModeAsk},
		stored:  stored{State: pool.Store.State(id)},
		journal: journal{home: pool.Box.Copilot, id: id},
	}
}

// open brings the session up to date with its files, and reports whether it is a draft.
func (s *Session) open(draft *protocol.Options) (isDraft bool, err error) {
	s.mu.Lock()
	defer s.unlock()
	if s.run == nil {
		if err := s.follow(); err != nil {
			return false, err
		}
	}
	switch {
	case !s.isDraft():
		return false, nil
	case draft == nil:
		return false, protocol.Errorf(protocol.CodeNotFound, "There is no session %s here. It may have been deleted.", s.id)
	}
	if err := checkOptions(*draft); err != nil {
		return false, err
	}
	s.chosen = overlay(s.chosen, *draft)
	return true, nil
}

// isDraft reports whether nothing has been said in the session.
func (s *Session) isDraft() bool {
	return !s.disk.hasContent && len(s.queue.waiting) == 0 && s.reducer.Len() == 0
}

// unlock releases mu, after telling viewers what changed under it.
func (s *Session) unlock() {
	defer s.mu.Unlock()
	state := s.state()
	var own *protocol.Status
	if s.run != nil {
		own = &state.Status
	}
	if before := s.ownStatus.Swap(own); !reflect.DeepEqual(before, own) {
		s.pool.OnStatus()
	}
	if !reflect.DeepEqual(state, s.shown) {
		s.reportNeed(s.shown, state)
		s.shown = state
		s.feed.stateChanged()
	}
}

func (s *Session) state() protocol.Session {
	state := protocol.Session{
		ID: s.id, Title: s.disk.title, Repository: s.disk.workspace.Repository, Branch: s.disk.workspace.Branch,
		Options: s.wanted(), Status: s.status(), HeldBy: s.heldBy, Problem: s.problem, Plan: s.plan.Revision, Window: s.window,
	}
	for _, queued := range s.queue.waiting {
		state.Queue = append(state.Queue, queued.Prompt)
	}
	for _, a := range s.approvals {
		state.Approvals = append(state.Approvals, a.Approval)
	}
	for _, q := range s.questions {
		state.Questions = append(state.Questions, q.Question)
	}
	if s.run != nil && s.run.retrying != "" {
		state.Notice = s.run.retrying
	} else if s.disk.context != "" {
		state.Notice = "This session's earlier conversation is not here. It continues from its summary, plan and last checkpoints."
	}
	s.describeStorage(&state)
	return state
}

func (s *Session) status() protocol.Status {
	progress := s.reducer.Progress()
	switch {
	case len(s.approvals)+len(s.questions) > 0, s.heldBy != "" && progress == transcript.Asking:
		return protocol.StatusWaiting
	case s.heldBy != "" && progress.Over():
		return protocol.StatusLive
	case s.heldBy != "", s.underWay(), s.stored.turned:
		return protocol.StatusWorking
	case s.interrupted():
		return protocol.StatusInterrupted
	default:
		return protocol.StatusIdle
	}
}

// underWay reports whether the agent or one of its sub-agents is at work here, or is about to be.
func (s *Session) underWay() bool {
	return s.run != nil && (s.run.busy() || s.run.background && s.reducer.Delegating()) || s.queue.moving()
}

// interrupted reports whether the last process to hold the session left work undone.
func (s *Session) interrupted() bool {
	if s.run != nil && s.run.prompted {
		return false
	}
	return !s.reducer.Progress().Over() || s.queue.recovered
}

// wanted returns the options with which the next prompt runs.
func (s *Session) wanted() protocol.Options {
	options := overlay(s.options, s.chosen)
	options.Cwd = cmp.Or(options.Cwd, s.pool.Workspaces.Default(s.id, options.Repository))
	return options
}

// fail halts the queue and shows why.
func (s *Session) fail(err error) {
	s.mu.Lock()
	defer s.unlock()
	s.failLocked(err)
}

func (s *Session) failLocked(err error) {
	s.queue.halted = true
	var ok bool
	if s.problem, ok = errors.AsType[*protocol.Error](err); !ok {
		s.pool.Log.Error("a session failed", "session", s.id, "error", err)
		s.problem = problemOf(err)
	}
}

func problemOf(err error) *protocol.Error {
	// The runtime's errors arrive as text.
	if strings.Contains(strings.ToLower(err.Error()), syscall.ENOSPC.Error()) {
		return protocol.Errorf(protocol.CodeUnavailable, "The server's disk is full, so the last turn is not saved yet. "+
			"Free some space, stop the turn if it is stuck, then continue.")
	}
	return protocol.Errorf(protocol.CodeInternal, "The agent could not go on: %v", err)
}
