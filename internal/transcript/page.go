package transcript

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

// ErrNotInLog means that a place or an item is not in the log, which has been rewritten or rewound.
var ErrNotInLog = errors.New("that part of the conversation is no longer in the session's log")

// Place is the point in a log just before an event. The id decides, and the offset saves a search when
// it is right: a live event's offset is not known, and the runtime may rewrite a log.
type Place struct {
	Offset int64
	Event  string
}

// String is the form that clients hand back. The zero Place is "".
func (p Place) String() string {
	if p.Event == "" {
		return ""
	}
	return fmt.Sprintf("%d:%s", p.Offset, p.Event)
}

// ParsePlace reads what String wrote.
func ParsePlace(s string) (Place, error) {
	number, event, _ := strings.Cut(s, ":")
	offset, err := strconv.ParseInt(number, 10, 64)
	if err != nil || offset < 0 || event == "" {
		return Place{}, fmt.Errorf("%q is not a place in a conversation", s)
	}
	return Place{Offset: offset, Event: event}, nil
}

// Log reads parts of an events.jsonl at a cost that depends on the part, not on the size of the log.
type Log struct {
	*io.SectionReader
}

// NewLog reads the first size bytes of r.
func NewLog(r io.ReaderAt, size int64) Log { return Log{io.NewSectionReader(r, 0, size)} }

// Records yields the records from an offset to the end of the log.
func (l Log) Records(from int64) iter.Seq2[Record, error] {
	return Scan(io.NewSectionReader(l, from, max(0, l.Size()-from)), from)
}

// Latest returns about the given number of items from the end of the log. Unless a process holds the session,
// which live says, what has not ended was interrupted.
func (l Log) Latest(items int, live bool) (protocol.Page, error) {
	records, start, err := l.Tail(items)
	var r Reducer
	for _, record := range records {
		r.Apply(record.Event)
	}
	if !live {
		r.Interrupt()
	}
	return protocol.Page{Items: r.Items(), Before: start.String()}, err
}

// Before returns about the given number of items that end at a place.
func (l Log) Before(end Place, items int) (protocol.Page, error) {
	offset, err := l.locate(end)
	if err != nil {
		return protocol.Page{}, err
	}
	page, err := NewLog(l, offset).Latest(items, false)
	page.After = Place{offset, end.Event}.String()
	return page, err
}

// From returns about the given number of items that start at a place.
func (l Log) From(start Place, items int) (protocol.Page, error) {
	offset, err := l.locate(start)
	if err != nil {
		return protocol.Page{}, err
	}
	page := protocol.Page{Before: Place{offset, start.Event}.String()}
	var r Reducer
	for record, err := range l.Records(offset) {
		if err != nil {
			return protocol.Page{}, err
		}
		if r.Len() >= items && record.Event.StartsStep() {
			page.After = placeOf(record).String()
			r.Interrupt()
			break
		}
		r.Apply(record.Event)
	}
	page.Items = r.Items()
	return page, nil
}

// ToolItem returns a tool item with as much of its output as a page can show.
func (l Log) ToolItem(id string) (protocol.Item, error) {
	start, err := l.findLast(id, func(e Event) bool { return e.Type == "tool.execution_start" && e.Str("toolCallId") == id })
	if err != nil {
		return protocol.Item{}, err
	}
	r := Reducer{outputBytes: protocol.MaxShownBytes}
	for record, err := range l.Records(start) {
		if err != nil {
			return protocol.Item{}, err
		}
		if e := record.Event; e.Str("toolCallId") == id {
			if r.Apply(e); e.Type == "tool.execution_complete" {
				break
			}
		}
	}
	return r.Items()[0], nil
}

// HasPrompt reports whether the log holds the prompt to which its sender gave this id.
func (l Log) HasPrompt(id string) (bool, error) {
	_, err := l.findLast(id, func(e Event) bool { return e.Type == "user.message" && e.Str("clientTurnId") == id })
	if errors.Is(err, ErrNotInLog) {
		return false, nil
	}
	return err == nil, err
}

func (l Log) locate(p Place) (int64, error) {
	for record, err := range l.Records(p.Offset) {
		if err == nil && record.Event.ID == p.Event {
			return record.Start, nil
		}
		break
	}
	return l.findLast(p.Event, func(e Event) bool { return e.ID == p.Event })
}

func placeOf(record Record) Place {
	return Place{Offset: record.Start, Event: strings.Clone(record.Event.ID)}
}
