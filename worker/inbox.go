package worker

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/inbox"
)

const notifyTimeout = 30 * time.Second

func (u *user) openInbox() *inbox.Inbox {
	// Several homes can share a personal server's State.
	sum := sha256.Sum256([]byte(u.box.Copilot.Dir))
	return inbox.Open(inbox.Options{
		File:      filepath.Join(u.box.State, fmt.Sprintf("inbox-%x.json", sum[:8])),
		Connected: u.connected, OnChange: u.inboxChanged, Notify: u.push, Log: u.worker.Log.With("user", u.id),
	})
}

func (u *user) connected() (some bool) {
	u.eachSocket(func(*socket) { some = true })
	return some
}

func (u *user) inboxChanged() { u.eachSocket(func(s *socket) { s.inboxChanged.Send() }) }

// push has the functions tell the user's devices. They alone have the keys and the subscriptions.
func (u *user) push(ctx context.Context, notification protocol.Notification) error {
	ctx, cancel := context.WithTimeout(ctx, notifyTimeout)
	defer cancel()
	return u.functions().JSON(ctx, http.MethodPost, protocol.NotifyPath, notification, nil)
}

// sendInbox looks the titles up afresh, since a session is named, renamed and deleted behind the inbox's back.
func (s *socket) sendInbox() {
	shown := protocol.Inbox{Entries: []protocol.InboxEntry{}}
	for _, entry := range s.user.inbox.Entries() {
		var err error
		if entry.Title, err = s.user.library.Title(s.ctx, entry.Session); errors.Is(err, home.ErrNotFound) {
			s.user.inbox.Remove(entry.Session)
		} else {
			shown.Entries = append(shown.Entries, entry)
		}
	}
	s.send(protocol.Message{Inbox: &shown})
}

func (s *socket) look(args protocol.SessionArgs) (any, error) {
	s.user.inbox.Look(args.Session)
	return nil, nil
}
