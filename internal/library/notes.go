package library

import (
	"context"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// notes is what is known of a session apart from its log, from its folder and from the CLI's database.
type notes struct {
	// summaries are the CLI's own descriptions of the session, best first.
	summaries   []string
	plan        string
	checkpoints []home.Checkpoint
	files       []string
	refs        []protocol.Ref
}

// readNotes returns what can be read.
func readNotes(ctx context.Context, session *home.Session, e *entry, store *store) notes {
	var n notes
	if e.stored.rows != 0 {
		n = store.notes(ctx, e.id)
	}
	w, _ := session.Workspace()
	n.summaries = []string{e.stored.summary, w.Summary}
	if !w.UserNamed {
		n.summaries = append(n.summaries, w.Name)
	}
	if e.hasPlan {
		n.plan, _ = session.Plan()
	}
	if e.stamps.checkpoints {
		own, _ := session.Checkpoints()
		n.checkpoints = append(own, n.checkpoints...)
		slices.SortStableFunc(n.checkpoints, func(a, b home.Checkpoint) int { return a.Number - b.Number })
		n.checkpoints = slices.CompactFunc(n.checkpoints, func(a, b home.Checkpoint) bool { return a.Number == b.Number })
	}
	return n
}

// otherSummaries returns the summaries that say more than the title.
func (n notes) otherSummaries(title string) []string {
	return slices.DeleteFunc(slices.Clone(n.summaries), func(s string) bool { return s == "" || home.OneLine(s) == title })
}

// text is what a search looks through.
func (n notes) text(title string) string {
	lines := append(n.otherSummaries(title), n.plan)
	for _, c := range n.checkpoints {
		lines = append(lines, c.Title, c.Text)
	}
	lines = append(lines, n.files...)
	for _, ref := range n.refs {
		lines = append(lines, ref.Value)
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
