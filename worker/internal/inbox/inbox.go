// Package inbox keeps the list of one user's sessions that need them, and decides when to notify.
//
// There is one rule: an entry is notified once, when nobody has looked at its session for a while. Screens have to
// keep saying that they look, so a locked phone or a half-open socket holds nothing back.
package inbox

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/wake"
)

const (
	// settle outlasts the moment for which an agent is idle between two steps of its own.
	settle = time.Second
	// lookLasts is how long one look counts. It allows for a late one.
	lookLasts = 5 * protocol.SeenIntervalSeconds * time.Second / 2
	// A notification that the functions did not take is tried again.
	maxAttempts, retryAfter = 4, 15 * time.Second
	// maxEnded bounds the runs that have ended unseen. Past it, the oldest go.
	maxEnded = 100
)

// Options connect an Inbox to its user.
type Options struct {
	// File is where the inbox is kept across restarts.
	File string
	// Connected reports whether any screen could be showing a session. It must not block.
	Connected func() bool
	// OnChange is called when Entries has changed. It must not block.
	OnChange func()
	Notify   func(context.Context, protocol.Notification) error
	Log      *slog.Logger
}

// Inbox is safe for many goroutines. Only Open and Close wait for the disk.
type Inbox struct {
	Options
	ctx    context.Context
	cancel context.CancelFunc
	// unsaved wakes the goroutine that writes the file, which closes saved when it ends.
	unsaved wake.Signal
	saved   chan struct{}

	mu      sync.Mutex
	entries map[string]*entry
}

// entry is a session that needs its user or, without a Need, one that is working and so could be interrupted.
type entry struct {
	protocol.InboxEntry
	// cause tells one approval or question from the next.
	cause string
	// due sends the notification. It is nil once that has been done.
	due      *time.Timer
	attempts int
}

// Open returns the inbox as it was left.
func Open(options Options) *Inbox {
	b := &Inbox{Options: options, unsaved: wake.New(), saved: make(chan struct{}), entries: map[string]*entry{}}
	b.ctx, b.cancel = context.WithCancel(context.Background())
	b.load()
	go b.keepSaved()
	return b
}

// Close saves the inbox, and sends nothing more.
func (b *Inbox) Close() {
	b.cancel()
	<-b.saved
}

// Put replaces a session's entry, unless it has the same need and cause. One without a Need says that it works.
func (b *Inbox) Put(now protocol.InboxEntry, cause string) {
	wait := settle
	if b.Connected() {
		wait = lookLasts
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if old := b.entries[now.Session]; old != nil && old.Need == now.Need && old.cause == cause {
		return
	}
	b.remove(now.Session)
	e := &entry{InboxEntry: now, cause: cause}
	e.At = time.Now().UnixMilli()
	b.entries[now.Session] = e
	b.changed(e)
	if e.Need == "" {
		return
	}
	e.due = time.AfterFunc(wait, func() { b.notify(e) })
	ended := slices.DeleteFunc(b.list(), func(e protocol.InboxEntry) bool { return e.Need.Waits() })
	for _, oldest := range ended[min(len(ended), maxEnded):] {
		b.remove(oldest.Session)
	}
}

// Look says that a session is on a screen, or that the user has dismissed it.
func (b *Inbox) Look(session string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := b.entries[session]; {
	case e == nil, e.Need == "":
	case !e.Need.Waits():
		b.remove(session)
	case e.due != nil:
		e.due.Reset(lookLasts)
	}
}

// Remove takes a session out, whatever it needed.
func (b *Inbox) Remove(session string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.remove(session)
}

// Entries returns the sessions that wait, and then the others, each newest first. They have no Title.
func (b *Inbox) Entries() []protocol.InboxEntry {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.list()
}

func (b *Inbox) list() []protocol.InboxEntry {
	list := []protocol.InboxEntry{}
	for _, e := range b.entries {
		if e.Need != "" {
			list = append(list, e.InboxEntry)
		}
	}
	rank := map[bool]int{false: 1}
	slices.SortFunc(list, func(a, b protocol.InboxEntry) int {
		return cmp.Or(rank[a.Need.Waits()]-rank[b.Need.Waits()], cmp.Compare(b.At, a.At), cmp.Compare(a.Session, b.Session))
	})
	return list
}

func (b *Inbox) remove(session string) {
	if e := b.entries[session]; e != nil {
		delete(b.entries, session)
		b.changed(e)
	}
}

func (b *Inbox) changed(e *entry) {
	if e.Need != "" {
		b.OnChange()
	}
	b.unsaved.Send()
}

func (b *Inbox) notify(e *entry) {
	b.mu.Lock()
	timer := e.due
	wanted := timer != nil && b.entries[e.Session] == e && b.ctx.Err() == nil
	e.due = nil
	notification := protocol.Notification{Session: e.Session, Project: e.Project, Need: e.Need, Count: len(b.list())}
	b.mu.Unlock()
	if !wanted {
		return
	}
	err := b.Notify(b.ctx, notification)
	if err == nil || b.ctx.Err() != nil {
		return
	}
	b.Log.Warn("a notification was not sent", "session", e.Session, "error", err)
	b.mu.Lock()
	defer b.mu.Unlock()
	if e.attempts++; e.attempts < maxAttempts {
		e.due = timer
		timer.Reset(retryAfter)
	}
}
