package library

import (
	"context"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// SetRemote says which sessions are stored elsewhere, in place of what it said before. Those that have no
// folder here are listed with Summary.Remote set.
func (l *Library) SetRemote(ctx context.Context, sessions []protocol.Summary) error {
	return l.withPass(ctx, func(p *pass) error {
		if err := p.load(ctx); err != nil {
			return err
		}
		var ids []string
		wanted := make(map[string]*protocol.Summary, len(sessions))
		for i, s := range sessions {
			if home.ValidID(s.ID) && wanted[s.ID] == nil {
				wanted[s.ID], ids = &sessions[i], append(ids, s.ID)
			}
		}
		for _, e := range p.where(func(e *entry) bool { return e.remote && wanted[e.id] == nil }) {
			ids = append(ids, e.id)
		}
		return p.insist(ctx, 1, ids, func(id string) *update {
			if s := wanted[id]; s != nil {
				return p.describeRemote(*s)
			}
			if old := p.entry(id); old != nil && old.remote {
				return &update{id: id, old: old}
			}
			return nil
		})
	})
}

// describeRemote returns nil if there is nothing to change.
func (p *pass) describeRemote(s protocol.Summary) *update {
	old := p.entry(s.ID)
	e := &entry{
		id: s.ID, title: s.Title, project: s.Project, cwd: s.Cwd, repository: s.Repository, branch: s.Branch,
		tags: strings.Join(s.Tags, "\n"), updated: s.UpdatedAt, turns: s.Turns, checkpoints: s.Checkpoints, files: s.Files,
		hasPlan: s.HasPlan, pinned: s.Pinned, remote: true,
	}
	switch {
	case old != nil && old.remote:
		if e.seq, e.docs, e.fetched = old.seq, old.docs, old.fetched; slices.Equal(e.bytes(), old.bytes()) {
			return nil
		}
	case old == nil || !old.draft:
		// The disk decides, since the folder may have come or gone since the last sweep.
		if folder, _ := p.scanner.Stamp(s.ID); folder != 0 {
			return nil
		}
	}
	return &update{id: s.ID, old: old, next: e}
}

// RemoteText is more of the searchable text of a remote session.
type RemoteText struct {
	ID string
	// After and Cursor are the caller's own marks of where Passages start and end. If After is empty they
	// replace the session's text. Otherwise they are added, provided that After is the last Cursor.
	After, Cursor string
	Passages      []transcript.Passage
}

// RemoteProgress returns the last Cursor of each remote session, or "" for one that has no text yet.
func (l *Library) RemoteProgress(ctx context.Context) (map[string]string, error) {
	progress := map[string]string{}
	return progress, l.withIndex(ctx, func(ix *index) error {
		err := ix.load(ctx)
		clear(progress)
		for _, e := range ix.where(func(e *entry) bool { return e.remote }) {
			progress[e.id] = e.fetched
		}
		return err
	})
}

// AddRemoteText makes the content of remote sessions searchable. Each may be named once. A text that no
// longer applies is dropped, which RemoteProgress shows.
func (l *Library) AddRemoteText(ctx context.Context, texts []RemoteText) error {
	return l.withPass(ctx, func(p *pass) error {
		return p.apply(ctx, p.workers, len(texts), func(i int) (*update, error) {
			text := texts[i]
			old := p.entry(text.ID)
			if old == nil || !old.remote || text.After != "" && text.After != old.fetched {
				return nil, nil
			}
			e := *old
			if e.fetched = text.Cursor; text.After == "" {
				e.docs = nil
			}
			kept, _, err := p.reopen(ctx, &e)
			if err != nil {
				return nil, err
			}
			for _, passage := range text.Passages {
				kept = appendPassage(kept, passage)
			}
			return &update{id: e.id, old: old, next: &e, docs: newDocs(kept)}, nil
		})
	})
}
