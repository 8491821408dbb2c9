package library

import (
	"context"
	"io"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/transcript"
)

// Export writes a session's transcript as md, json or html: its last tail turns, or all if tail is 0.
func (l *Library) Export(ctx context.Context, w io.Writer, id, format string, tail int) error {
	session, err := l.open(id)
	if err != nil {
		return err
	}
	defer session.Close()
	log, err := session.OpenLog()
	if err != nil {
		return err
	}
	defer log.Close()
	holders, err := session.Holders()
	if err != nil {
		return err
	}
	return log.Export(ctx, w, transcript.Export{ID: id, Title: l.title(ctx, session), Format: format, Tail: tail, Live: len(holders) > 0})
}

// Title returns what a session is called, without loading the index.
func (l *Library) Title(ctx context.Context, id string) (string, error) {
	session, err := l.open(id)
	if err != nil {
		return "", err
	}
	defer session.Close()
	return l.title(ctx, session), nil
}

// title makes do with what can be read.
func (l *Library) title(ctx context.Context, session *home.Session) string {
	store := storeOf(l.home)
	defer store.close()
	var generated string
	_ = store.each(ctx, func(row []string) { generated = row[0] }, `SELECT summary FROM sessions WHERE id = ?`, session.ID)
	w, _ := session.Workspace()
	return w.Title(session.ID, generated)
}
