package live

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

const maxDetailChars = 200

// reportNeed tells the inbox what a change of state means for the user.
func (s *Session) reportNeed(before, now protocol.Session) {
	running := func(state protocol.Session) bool {
		return state.HeldBy == "" && (state.Status == protocol.StatusWorking || state.Status == protocol.StatusWaiting)
	}
	if now.HeldBy != "" && before.HeldBy == "" {
		s.pool.Inbox.Remove(s.id) // The user has it in a terminal.
	}
	if now.HeldBy != "" || !running(before) && !running(now) {
		return
	}
	need, detail, cause := s.need(now)
	if runes := []rune(detail); len(runes) > maxDetailChars {
		detail = string(runes[:maxDetailChars]) + "…"
	}
	s.pool.Inbox.Put(protocol.InboxEntry{
		Session: s.id, Project: cmp.Or(now.Repository, filepath.Base(now.Options.Cwd)),
		Need: need, Detail: strings.Join(strings.Fields(detail), " "),
	}, cause)
}

func (s *Session) need(now protocol.Session) (need protocol.Need, detail, cause string) {
	switch {
	case len(now.Approvals) > 0:
		a := now.Approvals[0]
		return protocol.NeedApproval, cmp.Or(a.Command, a.Path, a.Title), a.ID
	case len(now.Questions) > 0 && now.Questions[0].Kind == protocol.QuestionPlan:
		return protocol.NeedPlan, now.Questions[0].Text, now.Questions[0].ID
	case len(now.Questions) > 0:
		return protocol.NeedQuestion, now.Questions[0].Text, now.Questions[0].ID
	case now.Status == protocol.StatusWorking:
		return "", "", ""
	case now.Problem != nil:
		return protocol.NeedFailed, now.Problem.Message, ""
	case now.Status == protocol.StatusInterrupted:
		return protocol.NeedInterrupted, "", ""
	}
	for item := range s.reducer.Backward() {
		switch {
		case item.Parent != "":
		case item.Kind == protocol.KindError:
			return protocol.NeedFailed, item.Text, ""
		case item.Kind == protocol.KindAssistant:
			return protocol.NeedFinished, item.Text, ""
		case item.Kind == protocol.KindUser:
			return protocol.NeedFinished, "", ""
		}
	}
	return protocol.NeedFinished, "", ""
}
