package live

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/agent"
)

// question waits for a person. It has no deadline: unlike an approval, waiting on it risks nothing.
type question struct {
	protocol.Question
	// reply has room for the one reply.
	reply chan protocol.Reply
}

// question blocks until a question of the given run has a reply. Autopilot waits for nobody.
func (s *Session) question(ctx context.Context, from *run, asked protocol.Question) protocol.Reply {
	asked.ID = rand.Text()
	q := &question{Question: asked, reply: make(chan protocol.Reply, 1)}
	s.mu.Lock()
	if s.run != from || from.closing || !from.active() || s.unattended() {
		q.reply <- protocol.Reply{Declined: true}
	} else {
		s.questions = append(s.questions, q)
		s.readPlan()
		from.planSeen = s.plan.Revision
	}
	s.unlock()
	select {
	case reply := <-q.reply:
		return reply
	case <-ctx.Done():
		return protocol.Reply{Declined: true}
	}
}

// unattended reports whether the turn started in autopilot, and the user has not left it since.
func (s *Session) unattended() bool {
	return s.run.mode == protocol.ModeAutopilot && s.wanted().Mode == protocol.ModeAutopilot
}

// Reply answers a question. The first reply wins.
func (s *Session) Reply(id string, reply protocol.Reply) error {
	s.mu.Lock()
	defer s.unlock()
	at := slices.IndexFunc(s.questions, func(q *question) bool { return q.ID == id })
	if at < 0 {
		return protocol.Errorf(protocol.CodeConflict, "That question has already been answered.")
	}
	q := s.questions[at]
	if reply.Declined {
		reply = protocol.Reply{Declined: true}
	} else if err := q.check(reply); err != nil {
		return err
	}
	if q.Kind == protocol.QuestionPlan {
		if s.readPlan(); s.plan.Revision != s.run.planSeen && !reply.Declined {
			reply.Text = strings.TrimSpace(reply.Text + "\n\nThe user has edited the plan. It now reads:\n\n" + s.plan.Text)
			s.run.planSeen = s.plan.Revision
		}
		if reply.Mode != "" {
			s.chosen.Mode, s.run.mode = reply.Mode, reply.Mode
		}
	}
	q.reply <- reply
	s.questions = slices.Delete(s.questions, at, at+1)
	return nil
}

func (q *question) check(reply protocol.Reply) error {
	switch {
	case utf8.RuneCountInString(reply.Text) > protocol.MaxPromptChars:
		return protocol.Errorf(protocol.CodeLimit, "An answer can have at most 10,000 characters.")
	case q.Kind == protocol.QuestionForm:
		_, err := agent.FormValues(q.Fields, reply.Values)
		return err
	case q.Kind == protocol.QuestionPlan && reply.Mode != "":
		if reply.Mode != protocol.ModeAsk && reply.Mode != protocol.ModeAutopilot {
			return protocol.Errorf(protocol.CodeInvalid, "A plan is carried out in the mode ask or autopilot.")
		}
	case strings.TrimSpace(reply.Text) == "":
		return protocol.Errorf(protocol.CodeInvalid, "The answer is empty.")
	case q.Kind == protocol.QuestionText && !q.Freeform && !slices.Contains(q.Choices, reply.Text):
		return protocol.Errorf(protocol.CodeInvalid, "The answer must be one of the choices.")
	}
	return nil
}

func (s *Session) declineQuestions() {
	for _, q := range s.questions {
		q.reply <- protocol.Reply{Declined: true}
	}
	s.questions = nil
}
