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

// Output reads a tool item with nothing clipped.
func (s *Session) Output(id string) (item protocol.Item, err error) {
	err = s.readLog(func(log transcript.Log) error {
		item, err = log.ToolItem(id)
		return err
	})
	return item, err
}

func (s *Session) readLog(read func(transcript.Log) error) (err error) {
	defer func() {
		if errors.Is(err, transcript.ErrNotInLog) {
			err = protocol.Errorf(protocol.CodeNotFound, "That part of the conversation is not in the session's log. Reload the page.")
		}
	}()
	folder, err := s.pool.Home.Open(s.id)
	if errors.Is(err, home.ErrNotFound) {
		return read(transcript.NewLog(strings.NewReader(""), 0))
	}
	if err != nil {
		return err
	}
	defer folder.Close()
	log, err := folder.OpenLog()
	if err != nil {
		return err
	}
	defer log.Close()
	return read(log.Log)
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
