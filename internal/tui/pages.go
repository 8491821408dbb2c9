package tui

import (
	"context"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// pageItems is about how many items are read at a time.
const pageItems = 64

// page is a run of a transcript, broken into lines.
type page struct {
	protocol.Page
	lines []line
	// from and to are where the page lies in the log, between 0 and 1.
	from, to float64
}

// reader reads pages from a log as it was when it was opened.
type reader struct{ transcript.Log }

// readPage opens a session's log for one read, so that a log which is replaced or deleted is never held on to.
func readPage(h home.Home, id string, s style, read func(reader) (protocol.Page, error)) (page, error) {
	session, err := h.Open(id)
	if err != nil {
		return page{}, err
	}
	defer session.Close()
	holders, err := session.Holders()
	if err != nil {
		return page{}, err
	}
	log, err := session.OpenLog()
	if err != nil {
		return page{}, err
	}
	defer log.Close()
	p := page{to: 1}
	if p.Page, err = read(reader{log.Log}); err != nil {
		return page{}, err
	}
	if start, err := transcript.ParsePlace(p.Before); err == nil {
		p.from = float64(start.Offset) / float64(log.Size())
	}
	if end, err := transcript.ParsePlace(p.After); err == nil {
		p.to = float64(end.Offset) / float64(log.Size())
	}
	for i, item := range p.Items {
		if item.Status == protocol.ItemRunning && len(holders) == 0 {
			p.Items[i].Status = protocol.ItemInterrupted
		}
	}
	p.lines = s.lines(p.Items)
	return p, nil
}

func (r reader) first() (protocol.Page, error) {
	for record, err := range r.Records(0) {
		if err != nil {
			return protocol.Page{}, err
		}
		if record.Event.ID != "" {
			p, err := r.From(transcript.Place{Offset: record.Start, Event: record.Event.ID}, pageItems)
			p.Before = ""
			return p, err
		}
	}
	return protocol.Page{}, nil
}

// beside reads the page that starts at a place, or going backwards the one that ends there.
// No place is the start of the log, or going backwards its end.
func (r reader) beside(place string, way direction) (protocol.Page, error) {
	switch at, err := transcript.ParsePlace(place); {
	case place == "" && way == forwards:
		return r.first()
	case place == "":
		return r.Latest(pageItems, true) // readPage sees to a session that is not live.
	case err != nil:
		return protocol.Page{}, err
	case way == forwards:
		return r.From(at, pageItems)
	default:
		return r.Before(at, pageItems)
	}
}

// goal is a kind of page to look for. Without one of its clues, if it has any, a page is not worth reading.
type goal struct {
	clues  clues
	wanted func([]protocol.Item) bool
}

// seek reads on from a place until a page is wanted. It returns an empty page if none is.
func (r reader) seek(ctx context.Context, place string, way direction, g goal) (protocol.Page, error) {
	for ctx.Err() == nil {
		next, more, err := r.skip(ctx, place, way, g.clues)
		if err != nil || !more {
			return protocol.Page{}, err
		}
		p, err := r.beside(next, way)
		if err != nil || g.wanted(p.Items) {
			return p, err
		}
		if place = way.edge(p); place == "" {
			break
		}
	}
	return protocol.Page{}, ctx.Err()
}

// direction is a way through a transcript, and the step from one line to the next.
type direction int

const (
	forwards  direction = 1
	backwards direction = -1
)

// edge is the place at which one leaves a page. It is empty at the end of the log.
func (d direction) edge(p protocol.Page) string {
	if d == forwards {
		return p.After
	}
	return p.Before
}
