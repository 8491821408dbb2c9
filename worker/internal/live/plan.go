package live

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// plan is plan.md as it was last read. The file is the truth: the agent, an editor and sync all write it.
type plan struct {
	protocol.Plan
	file fs.FileInfo
}

// readPlan catches up with the file. A plan that cannot be read counts as none.
func (s *Session) readPlan() {
	folder, err := s.pool.Box.Copilot.Open(s.id)
	if err != nil {
		s.plan = plan{}
		return
	}
	defer folder.Close()
	s.readPlanIn(folder)
}

func (s *Session) readPlanIn(folder *home.Session) {
	file, err := folder.Stat(home.PlanFile)
	if last := s.plan.file; err == nil && last != nil && os.SameFile(file, last) && file.Size() == last.Size() && file.ModTime().Equal(last.ModTime()) {
		return
	}
	var text string
	if err == nil {
		text, _ = folder.Plan()
	}
	s.plan = plan{Text: text, file: file}
	if text != "" {
		s.plan.Revision = fmt.Sprintf("%.8x", sha256.Sum256([]byte(text)))
	}
}

// Plan returns the plan as it is now.
func (s *Session) Plan() protocol.Plan {
	s.mu.Lock()
	defer s.unlock()
	s.readPlan()
	return s.plan.Plan
}

// SavePlan replaces the plan, unless it has changed since the revision that the edit started from.
func (s *Session) SavePlan(edit protocol.Plan) (protocol.Plan, error) {
	if len(edit.Text) > protocol.MaxPlanBytes {
		return protocol.Plan{}, protocol.Errorf(protocol.CodeLimit, "A plan can have at most %d KB.", protocol.MaxPlanBytes>>10)
	}
	s.mu.Lock()
	defer s.unlock()
	// Two writes within the clock's resolution can look alike, so the file is read in any case.
	s.plan.file = nil
	if s.readPlan(); s.plan.Revision != edit.Revision && s.plan.Text != edit.Text {
		return protocol.Plan{}, protocol.Errorf(protocol.CodeConflict, "The plan has been changed since you started editing it.")
	}
	if s.isDraft() {
		return protocol.Plan{}, protocol.Errorf(protocol.CodeConflict, "A new chat has no plan yet. Send a message first.")
	}
	folder, err := s.pool.Box.Copilot.Open(s.id)
	if err != nil {
		return protocol.Plan{}, err
	}
	defer folder.Close()
	if err := folder.Replace(home.PlanFile, []byte(edit.Text)); err != nil {
		return protocol.Plan{}, err
	}
	s.readPlan()
	return s.plan.Plan, nil
}

// planContext tells a resumed agent the plan, which may have been edited since it last saw it.
func (s *Session) planContext() string {
	if s.plan.Text == "" {
		return ""
	}
	return "\n\nThis session's plan.md, which the user may have edited, now reads:\n\n" + s.plan.Text
}
