package library

import (
	"context"
	"slices"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// recentItems is about how many items a preview shows.
const recentItems = 24

// Preview returns what a user sees of a session before opening it. Its cost does not grow with the log.
func (l *Library) Preview(ctx context.Context, id string) (preview protocol.Preview, err error) {
	if err := l.Refresh(ctx, id); err != nil {
		return preview, err
	}
	var e *entry
	var c cursor
	err = l.withIndex(ctx, func(ix *index) (err error) {
		if e = ix.entry(id); e == nil {
			return notFound(id)
		}
		c, err = ix.cursor(ctx, e)
		return err
	})
	if err != nil {
		return preview, err
	}
	preview = protocol.Preview{Summary: e.summary(e.status()), Recent: []protocol.Item{}}
	if e.remote {
		return preview, nil
	}
	session, err := l.open(id)
	if err != nil {
		return preview, err
	}
	defer session.Close()

	store := storeOf(l.home)
	defer store.close()
	notes := readNotes(ctx, session, e, store)
	preview.Plan, preview.Files, preview.Refs = notes.plan, union(c.files, notes.files), notes.refs
	if others := notes.otherSummaries(e.title); len(others) > 0 {
		preview.Generated = others[0]
	}
	for _, checkpoint := range notes.checkpoints {
		preview.Checkpoints = append(preview.Checkpoints, checkpoint.Checkpoint)
	}
	preview.Recent, err = recent(session, Live(preview.Summary.Status))
	return preview, err
}

func recent(session *home.Session, live bool) ([]protocol.Item, error) {
	log, err := session.OpenLog()
	if err != nil {
		return nil, err
	}
	defer log.Close()
	page, err := log.Latest(recentItems, live)
	return slices.DeleteFunc(page.Items, func(item protocol.Item) bool { return item.Parent != "" }), err
}
