package library

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// The limits on what a user calls a session.
const (
	MaxNameChars = 200
	MaxTagChars  = 40
	MaxTags      = 20
)

// Resolve returns the id of the one session on this disk whose id is, or starts with, prefix.
func (l *Library) Resolve(prefix string) (string, error) {
	ids, err := l.home.IDs()
	if err != nil {
		return "", err
	}
	return ResolveAmong(ids, prefix)
}

// ResolveAmong returns the one of some ids that is, or starts with, prefix.
func ResolveAmong(known []string, prefix string) (string, error) {
	if !home.ValidID(prefix) {
		return "", explained{protocol.Errorf(protocol.CodeInvalid, "%q is not a valid session id.", prefix), home.ErrNotFound}
	}
	if slices.Contains(known, prefix) {
		return prefix, nil
	}
	ids := union(slices.DeleteFunc(slices.Clone(known), func(id string) bool { return !startsID(id, prefix) }), nil)
	switch len(ids) {
	case 0:
		return "", notFound(prefix)
	case 1:
		return ids[0], nil
	}
	return "", protocol.Errorf(protocol.CodeInvalid, "%d sessions start with %q, among them %s and %s. Give more of the id.", len(ids), prefix, ids[0], ids[1])
}

// CheckName returns a name as it would be stored, or why it cannot be.
func CheckName(name string) (string, error) {
	name = home.OneLine(name)
	return name, checkText("name", name, MaxNameChars)
}

func startsID(id, prefix string) bool {
	return len(id) >= len(prefix) && strings.EqualFold(id[:len(prefix)], prefix)
}

// Rename gives a session the user's own name. It refuses one that a process holds, which would write the
// old name back.
func (l *Library) Rename(ctx context.Context, id, name string) error {
	name, err := CheckName(name)
	if err != nil {
		return err
	}
	return l.change(ctx, id, func(session *home.Session) error {
		if err := requireIdle(session); err != nil {
			return err
		}
		if err := session.SetName(name, time.Now()); err != nil {
			return explained{protocol.Errorf(protocol.CodeConflict, "The name was not changed: %v", err), err}
		}
		return nil
	})
}

// Mark pins or tags a session, live or not. Tags lose a leading # and have hyphens for spaces.
func (l *Library) Mark(ctx context.Context, args protocol.MarkArgs) error {
	var tags []string
	if args.Tags != nil {
		for _, tag := range *args.Tags {
			tags = append(tags, strings.Join(strings.Fields(strings.TrimLeft(tag, "# ")), "-"))
		}
	}
	if tags = union(tags, nil); len(tags) > MaxTags {
		return protocol.Errorf(protocol.CodeLimit, "A session can have at most %d tags.", MaxTags)
	}
	for _, tag := range tags {
		if err := checkText("tag", tag, MaxTagChars); err != nil {
			return err
		}
	}
	return l.change(ctx, args.Session, func(session *home.Session) error {
		marks, err := session.Marks()
		if err != nil {
			return explained{protocol.Errorf(protocol.CodeConflict, "%v", err), err}
		}
		if args.Pinned != nil {
			marks.SetPinned(*args.Pinned, time.Now())
		}
		if args.Tags != nil {
			marks.SetTags(tags, time.Now())
		}
		return session.Replace(home.MarksFile, marks.Bytes())
	})
}

// Delete removes a session from the CLI's database, the disk and the index. It refuses one that a process holds.
func (l *Library) Delete(ctx context.Context, id string) error {
	_, err := l.DeleteAll(ctx, []string{id})
	return err
}

// DeleteAll is Delete for many sessions, of which it returns those that went. The CLI's text index has to be
// read whole to find a session's rows, and this reads it once.
func (l *Library) DeleteAll(ctx context.Context, ids []string) (deleted []string, err error) {
	l.changing.Lock()
	defer l.changing.Unlock()
	var failures []error
	passes := func(err error) bool {
		failures = append(failures, err)
		return err == nil
	}
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !passes(l.checkIdle(id)) })
	// The database goes first, because it is the step that can be refused, and then nothing has changed.
	if len(ids) == 0 || !passes(storeOf(l.home).forget(ctx, ids)) {
		return nil, errors.Join(failures...)
	}
	for _, id := range ids {
		// The session may have been opened while the database was waited for.
		if passes(l.checkIdle(id)) && passes(l.home.Dismiss(id)) && passes(l.home.Remove(id)) {
			deleted = append(deleted, id)
		}
	}
	return deleted, errors.Join(append(failures, l.Refresh(ctx, deleted...))...)
}

func (l *Library) checkIdle(id string) error {
	session, err := l.open(id)
	if err != nil {
		return err
	}
	defer session.Close()
	return requireIdle(session)
}

func (l *Library) change(ctx context.Context, id string, edit func(*home.Session) error) error {
	l.changing.Lock()
	defer l.changing.Unlock()
	session, err := l.open(id)
	if err != nil {
		return err
	}
	defer session.Close()
	if err := edit(session); err != nil {
		return err
	}
	return l.Refresh(ctx, id)
}

func requireIdle(session *home.Session) error {
	err := session.RequireIdle()
	if errors.Is(err, home.ErrLive) {
		return explained{protocol.Errorf(protocol.CodeConflict, "Session %s is live: %v.", session.ID, err), err}
	}
	return err
}

func checkText(what, text string, limit int) error {
	switch {
	case text == "":
		return protocol.Errorf(protocol.CodeInvalid, "A %s cannot be empty.", what)
	case utf8.RuneCountInString(text) > limit:
		return protocol.Errorf(protocol.CodeLimit, "A %s can have at most %d characters.", what, limit)
	case !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl):
		return protocol.Errorf(protocol.CodeInvalid, "A %s cannot hold control characters or invalid UTF-8.", what)
	}
	return nil
}
