package live

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/agent"
)

const (
	countdown  = protocol.ApprovalCountdownSeconds * time.Second
	unattended = protocol.ApprovalUnattendedSeconds * time.Second
	// seenFor is how long one sign of being on a screen counts. It allows for a late one.
	seenFor = 5 * protocol.SeenIntervalSeconds * time.Second / 2
)

// approval is a request that waits for a person.
type approval struct {
	protocol.Approval
	// asked is the Approval as the agent put it, without an id or a deadline.
	asked protocol.Approval
	scope string
	// latest is when it is denied even if nobody has seen it.
	latest time.Time
	seen   time.Time
	held   bool
	// verdict has room for the one answer.
	verdict chan agent.Verdict
}

func newApproval(request agent.Request, now time.Time) *approval {
	a := &approval{Approval: request.Approval, asked: request.Approval, scope: request.Scope, latest: now.Add(unattended), verdict: make(chan agent.Verdict, 1)}
	a.ID, a.Deadline = rand.Text(), a.latest.UnixMilli()
	return a
}

func (a *approval) see(now time.Time) {
	a.seen = now
	if !a.Counting && !a.held {
		a.Counting, a.Deadline = true, now.Add(countdown).UnixMilli()
	}
}

func (a *approval) hold(now time.Time) {
	a.held, a.Counting, a.Deadline = true, false, now.Add(unattended).UnixMilli()
}

// expired moves the approval on to now, and reports whether its time is up.
func (a *approval) expired(now time.Time) bool {
	if a.Counting && now.Sub(a.seen) > seenFor {
		a.Counting, a.Deadline = false, a.latest.UnixMilli()
	}
	return now.UnixMilli() >= a.Deadline
}

// grants holds what users have allowed for the rest of a session. They are not stored: a session's folder is
// the agent's to write, and a restart should ask again.
type grants struct{ sync.Map }

type grant struct{ session, scope string }

// ask blocks until a request of the given run is decided. Every way out but an answer denies it.
func (s *Session) ask(ctx context.Context, from *run, request agent.Request) agent.Verdict {
	a := newApproval(request, time.Now())
	s.mu.Lock()
	_, granted := s.pool.grants.Load(grant{s.id, request.Scope})
	switch {
	case s.run != from || from.closing || !from.active():
		a.verdict <- agent.Verdict{}
	case granted, request.Approval == from.allowed && from.allowed.Item != "", s.unattended() && !request.NeedsPerson:
		a.verdict <- agent.Verdict{Allowed: true}
	default:
		s.approvals = append(s.approvals, a)
	}
	s.unlock()
	select {
	case verdict := <-a.verdict:
		return verdict
	case <-ctx.Done():
		return agent.Verdict{}
	}
}

// Answer decides an approval. The first answer wins.
func (s *Session) Answer(id string, decision protocol.Decision) error {
	return s.withApproval(id, func(a *approval) error {
		verdict, same := agent.Verdict{Allowed: true}, func(other *approval) bool { return other == a }
		switch {
		case decision == protocol.Deny:
			verdict = agent.Verdict{Reason: "Do not try this again unless asked to."}
		case decision == protocol.AllowSession && a.scope != "":
			s.grant(a)
			same = func(other *approval) bool { return other.scope == a.scope }
		case decision != protocol.Allow:
			return protocol.Errorf(protocol.CodeInvalid, "%q is not an answer to this request.", decision)
		}
		s.pool.Log.Info("security", "event", "approval", "session", s.id, "kind", a.Kind, "decision", decision)
		if verdict.Allowed {
			s.run.allowed = a.asked
		}
		s.decide(verdict, same)
		return nil
	})
}

// Seen says that an approval is on a screen.
func (s *Session) Seen(id string) error {
	return s.withApproval(id, func(a *approval) error {
		a.see(time.Now())
		return nil
	})
}

// Hold stops an approval's countdown.
func (s *Session) Hold(id string) error {
	return s.withApproval(id, func(a *approval) error {
		a.hold(time.Now())
		return nil
	})
}

func (s *Session) withApproval(id string, use func(*approval) error) error {
	s.mu.Lock()
	defer s.unlock()
	at := slices.IndexFunc(s.approvals, func(a *approval) bool { return a.ID == id })
	if at < 0 {
		return protocol.Errorf(protocol.CodeConflict, "That request has already been answered.")
	}
	return use(s.approvals[at])
}

func (s *Session) expireApprovals(now time.Time) {
	s.decide(agent.Verdict{Reason: "Nobody answered in time, so it was denied."}, func(a *approval) bool { return a.expired(now) })
}

// decide gives a verdict to the approvals that match, and removes them.
func (s *Session) decide(verdict agent.Verdict, matches func(*approval) bool) {
	s.approvals = slices.DeleteFunc(s.approvals, func(a *approval) bool {
		if !matches(a) {
			return false
		}
		a.verdict <- verdict
		return true
	})
}
