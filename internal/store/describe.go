package store

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// These bound a row, whatever a session's files say.
const (
	maxDescribedBytes = 64 << 10
	maxFieldBytes     = 300
	maxRowTags        = 32
)

func (snap *snapshot) addFacts(commit protocol.Commit) {
	facts := &snap.Facts
	facts.Turns += commit.Facts.Turns
	facts.UpdatedAt = max(facts.UpdatedAt, commit.Facts.UpdatedAt)
	facts.Touched = slices.Compact(slices.Sorted(slices.Values(append(facts.Touched, commit.Facts.Touched...))))
	facts.Touched = facts.Touched[:min(len(facts.Touched), protocol.MaxTouched)]
	if commit.Generated != "" {
		snap.Generated = clip(commit.Generated)
	}
}

// describe makes a session's row from its stored files. No client could: its own may be behind.
// A file that cannot be parsed is stored all the same, and adds nothing to the row.
func (s *Sessions) describe(ctx context.Context, id string, snap *snapshot) (row, error) {
	reader := fileReader{sessions: s, id: id}
	texts := map[string][]byte{}
	for _, name := range []string{home.WorkspaceFile, home.MarksFile} {
		if f := snap.file(name); f.Size <= maxDescribedBytes {
			texts[name] = make([]byte, f.Size)
			if err := reader.readAt(ctx, f, texts[name], 0); err != nil {
				return row{}, err
			}
		}
	}
	w, _ := home.ParseWorkspace(texts[home.WorkspaceFile])
	marks, _ := home.ParseMarks(texts[home.MarksFile])
	summary := protocol.Summary{
		ID: id, Title: clip(w.Title(id, snap.Generated)), Project: clip(w.Project()), Cwd: clip(w.Cwd),
		Repository: clip(w.Repository), Branch: clip(w.Branch), Turns: snap.Facts.Turns, Files: len(snap.Facts.Touched),
		UpdatedAt: max(snap.Facts.UpdatedAt, w.Updated().UnixMilli()), Status: protocol.StatusIdle,
		HasPlan: snap.file(home.PlanFile).Size > 0, Pinned: marks.Pin.On,
	}
	for _, tag := range marks.TagNames() {
		if len(summary.Tags) < maxRowTags {
			summary.Tags = append(summary.Tags, clip(tag))
		}
	}
	for _, f := range snap.Files {
		if numbered, _ := path.Match(home.CheckpointsDir+"/[0-9]*.md", f.Path); numbered {
			summary.Checkpoints++
		}
	}
	search := snap.file(protocol.SearchFile)
	started := snap.file(home.LogFile).Size > 0 || w.Name != "" || w.Summary != "" || summary.HasPlan || summary.Checkpoints > 0
	return row{
		Stamp:   clip(w.UpdatedAt),
		Summary: summary, SearchSize: search.Size, SearchBorn: search.Born,
		Unstarted: !started && snap.file(protocol.JournalFile).Hash != "",
	}, nil
}

func clip(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxFieldBytes)], "")
}
