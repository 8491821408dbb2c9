package live

import (
	"errors"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
	"github.com/hangar-project/hangar/worker/internal/agent"
)

// run is one stretch of the runtime holding a session. The session's lock guards it.
type run struct {
	// agent is nil while the session is being opened.
	agent *agent.Session
	// asked are the options that it was opened with, and created is set if it was not resumed.
	asked   protocol.Options
	created bool
	// resumed is the id of its own session.resume event, which reaches the log only with the first prompt.
	resumed string
	// closing is set once its events no longer count.
	closing bool
	// prompted is set once a prompt has been sent, and mode is that of the last one.
	prompted bool
	mode     protocol.Mode
	// sending is the id of the prompt that was sent and has not come back as an event.
	sending string
	// turn is set while the main agent works, and background while anything that it started does.
	turn, background bool
	// tasks is set once the runtime has told of a background task, until the session is idle. It tells of a shell
	// at its start, but of a sub-agent only at its end.
	tasks bool
	// paused is when the main agent went idle, until it is known whether anything runs on.
	paused     time.Time
	compacting bool
	// planSeen is the revision of the plan that the agent last wrote or was told.
	planSeen string
	// unsettled is set when the journal holds something that the log should now take over.
	unsettled bool
	// abandoned are the ids of the text that the runtime streamed before it last asked the model again.
	abandoned []string
	// flushFailed is when the log last could not be written, until it has been.
	flushFailed time.Time
	// spoke is set by each whole message, and cleared before the log is flushed.
	spoke     bool
	stopAsked time.Time
	// allowed is the last request that the user allowed. For a path outside the working directory the
	// runtime asks twice about one call.
	allowed protocol.Approval
	// retrying says why the runtime is asking the model again, which can go on for minutes.
	retrying string
}

// busy reports whether the next prompt has to wait.
func (r *run) busy() bool { return r.sending != "" || r.turn || r.compacting }

// active reports whether letting go of the session would cut work short.
func (r *run) active() bool { return r.busy() || r.background }

// blank reports whether the runtime made the session, and has been sent no prompt.
func (r *run) blank() bool { return r.created && !r.prompted }

// endPause ends the turn if the session has not gone idle just after its main agent, which means that
// something runs on in the background. Ending it at once would make every turn look like that for a moment.
// With no task known, the runtime is far more likely just late.
func (r *run) endPause(delegating bool) {
	patience := idlePatience
	if r.tasks || delegating {
		patience = tick
	}
	if !r.paused.IsZero() && time.Since(r.paused) > patience {
		r.turn, r.unsettled, r.paused = false, true, time.Time{}
	}
}

// outdated reports whether the user has chosen something that needs the session opened again.
func (r *run) outdated(chosen protocol.Options) bool {
	chosen.Mode = ""
	if r.blank() {
		return overlay(r.asked, chosen) != r.asked
	}
	return chosen.Repository != "" || chosen.Cwd != "" && chosen.Cwd != r.asked.Cwd
}

// onEvent takes a live event.
func (s *Session) onEvent(from *run, e transcript.Event) {
	received := time.Now()
	s.mu.Lock()
	// Nearly all events are deltas, which change items only.
	if e.Type == "assistant.message_delta" || e.Type == "assistant.reasoning_delta" {
		defer s.mu.Unlock()
	} else {
		defer s.unlock()
	}
	if s.run != from || from.closing {
		return
	}
	s.apply(e)
	s.feed.stamp(received)
	if e.Type == "tool.execution_complete" {
		s.decide(agent.Verdict{}, func(a *approval) bool { return a.Item == e.Str("toolCallId") })
	}
	if e.AgentID == "" {
		from.trackRetry(e)
		s.track(from, e)
	}
}

func (r *run) trackRetry(e transcript.Event) {
	switch e.Type {
	case "model.call_failure":
		r.retrying = transcript.ExplainModelError(int(e.Data.Get("statusCode").Int()), "") + " Hangar is trying again meanwhile."
	case "assistant.message_start", "assistant.message", "assistant.turn_end", "assistant.idle":
		r.retrying = ""
	}
}

// track follows the main agent through a turn.
func (s *Session) track(r *run, e transcript.Event) {
	r.spoke = r.spoke || e.Type == "user.message" || e.Type == "assistant.message"
	switch e.Type {
	case "user.message", "assistant.turn_start":
		r.turn, r.background, r.paused = true, true, time.Time{}
		if r.sending == "" || e.Str("clientTurnId") != r.sending {
			return
		}
		s.queue.start(r.sending)
		r.sending, r.unsettled = "", true
	case agent.WriteFailed:
		s.problem = problemOf(errors.New(e.Str("message")))
	case "session.resume":
		r.resumed = e.ID
	case "session.plan_changed":
		s.readPlan()
		r.planSeen = s.plan.Revision
	case "session.title_changed":
		s.disk.title = e.Str("title")
	case "session.error":
		if r.sending != "" && !r.turn {
			r.sending = ""
			s.failLocked(&protocol.Error{Code: protocol.CodeUnavailable, Message: transcript.ExplainModelError(0, e.Str("message"))})
		}
	case "assistant.turn_retry":
		r.abandoned, r.unsettled = nil, true
		for _, item := range s.reducer.Unlogged() {
			r.abandoned = append(r.abandoned, item.ID)
		}
	case "abort":
		s.decide(agent.Verdict{}, func(*approval) bool { return true })
		s.declineQuestions()
	case "assistant.idle":
		// Autopilot is idle for a moment before each of its own follow-ups.
		if r.mode != protocol.ModeAutopilot || e.Data.Get("aborted").Bool() {
			r.paused = time.Now()
		}
	case "session.background_tasks_changed":
		r.tasks = true
	case "session.idle":
		r.turn, r.background, r.tasks = false, false, false
		r.unsettled, r.paused = true, time.Time{}
	default:
		return
	}
	s.wake.Send()
}

// apply takes an event, live or from the log.
func (s *Session) apply(e transcript.Event) {
	s.stored.closed = e.Type == "session.shutdown"
	s.observeModel(e)
	s.observeWindow(e)
	s.reducer.Apply(e)
	if !e.StartsStep() {
		return
	}
	if _, start := s.reducer.Trim(s.worthHolding()); start.Event != "" {
		s.start = start
	}
}

// worthHolding returns how many of the newest items to keep in memory. Older ones are read from the log.
func (s *Session) worthHolding() int {
	const fewestItems, heldBytes = 10, 128 << 10
	keep := s.reducer.Len()
	if keep > 2*pageItems {
		keep = pageItems
	}
	if s.run == nil {
		return keep
	}
	// A run may last for hours, and a worker has many.
	var bytes, fit int
	for item := range s.reducer.Backward() {
		if bytes += weight(protocol.Change{Put: &item}); bytes > heldBytes {
			break
		}
		fit++
	}
	return min(keep, max(fit, fewestItems))
}

// onChange passes a change on to viewers. Streamed text goes to the journal first, so that a crash cannot
// take back words that someone has read.
func (s *Session) onChange(change protocol.Change) {
	if text, ok := s.reducer.Streamed(change); ok && s.run != nil {
		if err := s.journal.saveText(text); err != nil {
			s.pool.Log.Debug("streamed text was not journalled", "session", s.id, "error", err)
		}
	}
	s.feed.add(change)
}
