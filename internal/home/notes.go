package home

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

// CheckpointsDir holds index.md and a file for each checkpoint, named like 001-the-title.md.
const CheckpointsDir = "checkpoints"

const contextCheckpoints = 3

// Checkpoint is a summary that the runtime wrote when it compacted a session.
type Checkpoint struct {
	protocol.Checkpoint
	// Text is all of it.
	Text string
}

// Plan returns plan.md, or "" if there is none.
func (s *Session) Plan() (string, error) { return s.readText(PlanFile) }

// Checkpoints returns the session's checkpoints, oldest first. Those that can be read come with any error.
func (s *Session) Checkpoints() ([]Checkpoint, error) {
	names, err := s.Names(CheckpointsDir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	problems := []error{err}
	var checkpoints []Checkpoint
	var titles map[string]string
	for _, name := range names {
		stem, markdown := strings.CutSuffix(name, ".md")
		digits, slug, _ := strings.Cut(stem, "-")
		number, err := strconv.Atoi(digits)
		if !markdown || err != nil {
			continue
		}
		text, err := s.readText(path.Join(CheckpointsDir, name))
		if err != nil {
			problems = append(problems, err)
			continue
		}
		if titles == nil {
			titles = s.checkpointTitles()
		}
		title := cmp.Or(titles[name], section(text, "checkpoint_title"), strings.ReplaceAll(slug, "-", " "))
		checkpoints = append(checkpoints, Checkpoint{protocol.Checkpoint{Number: number, Title: title, Overview: section(text, "overview")}, text})
	}
	slices.SortFunc(checkpoints, func(a, b Checkpoint) int { return a.Number - b.Number })
	return checkpoints, errors.Join(problems...)
}

// checkpointTitles reads the rows "| number | title | file |" of index.md. Without it, file names will do.
func (s *Session) checkpointTitles() map[string]string {
	titles := map[string]string{}
	index, _ := s.readText(path.Join(CheckpointsDir, "index.md"))
	for line := range strings.Lines(index) {
		if cells := strings.Split(strings.Trim(line, "| \t\n"), "|"); len(cells) >= 3 {
			last := len(cells) - 1
			titles[strings.TrimSpace(cells[last])] = OneLine(strings.Join(cells[1:last], "|"))
		}
	}
	return titles
}

func section(text, tag string) string {
	_, rest, _ := strings.Cut(text, "<"+tag+">")
	inside, _, _ := strings.Cut(rest, "</"+tag+">")
	return strings.TrimSpace(inside)
}

// Context returns the text from which a model can continue a session that has no log: what workspace.yaml
// says, the plan and the last three checkpoints. It is empty for a draft, which has nothing to continue from.
func (s *Session) Context() (string, error) {
	w, workspaceErr := s.Workspace()
	plan, planErr := s.Plan()
	checkpoints, checkpointsErr := s.Checkpoints()
	if err := errors.Join(workspaceErr, planErr, checkpointsErr); err != nil {
		return "", err
	}
	if w.Name+w.Summary+strings.TrimSpace(plan) == "" && len(checkpoints) == 0 {
		return "", nil
	}
	var text strings.Builder
	text.WriteString("This session continues an earlier one whose conversation is not available. This is what is known of it.\n\n")
	for _, fact := range [][2]string{{"Name", w.Name}, {"Summary", w.Summary}, {"Repository", w.Repository}, {"Branch", w.Branch}, {"Directory", w.Cwd}} {
		if fact[1] != "" {
			fmt.Fprintf(&text, "%s: %s\n", fact[0], OneLine(fact[1]))
		}
	}
	if plan != "" {
		fmt.Fprintf(&text, "\n## Plan\n\n%s\n", strings.TrimSpace(plan))
	}
	for _, c := range checkpoints[max(0, len(checkpoints)-contextCheckpoints):] {
		fmt.Fprintf(&text, "\n## Checkpoint %d: %s\n\n%s\n", c.Number, c.Title, strings.TrimSpace(c.Text))
	}
	return text.String(), nil
}
