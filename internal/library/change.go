package library

import (
	"context"
	"errors"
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

// CheckName returns a name as it would be stored, or why it cannot be.
func CheckName(name string) (string, error) {
	name = home.OneLine(name)
	return name, checkText("name", name, MaxNameChars)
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
