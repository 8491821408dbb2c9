package live

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// History reads the page of the log that ends at before, or else the one that starts at from.
func (s *Session) History(before, from string) (page protocol.Page, err error) {
	place, err := transcript.ParsePlace(cmp.Or(before, from))
	if err != nil {
		return page, protocol.Errorf(protocol.CodeInvalid, "%v.", err)
	}
	err = s.readLog(func(log transcript.Log) error {
		if before != "" {
			page, err = log.Before(place, pageItems)
		} else {
			page, err = log.From(place, pageItems)
		}
		return err
	})
	return page, err
}

// Output reads a tool item with up to protocol.MaxShownBytes of its output.
func (s *Session) Output(id string) (item protocol.Item, err error) {
	err = s.readLog(func(log transcript.Log) error {
		item, err = log.ToolItem(id)
		return err
	})
	return item, err
}

// readLog reads the log, which is empty in a draft.
func (s *Session) readLog(read func(transcript.Log) error) error {
	err := s.withLog(func(log *home.Log) error { return read(log.Log) })
	if errors.Is(err, home.ErrNotFound) {
		err = read(transcript.NewLog(strings.NewReader(""), 0))
	}
	if errors.Is(err, transcript.ErrNotInLog) {
		return protocol.Errorf(protocol.CodeNotFound, "That part of the conversation is not in the session's log. Reload the page.")
	}
	return err
}

// Usage reads the session's cost from its log.
func (s *Session) Usage(ctx context.Context) (usage protocol.Usage, err error) {
	const turns = 100
	err = s.readLog(func(log transcript.Log) error {
		usage, err = log.Usage(ctx, turns)
		return err
	})
	return usage, err
}
