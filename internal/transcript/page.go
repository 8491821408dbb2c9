package transcript

import (
	"bytes"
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

const (
	firstWindow = 128 << 10
	// splitEventBytes is how far back the start of a damaged event is looked for.
	splitEventBytes = 4 << 20
)

// Tail returns the last records of the log: whole steps that make at least the given number of items, or
// all there are. start is the place before them, and is zero if nothing comes earlier.
func (l Log) Tail(items int) (records []Record, start Place, err error) {
	for window := int64(firstWindow); ; window *= 4 {
		from := max(0, l.Size()-window)
		var r Reducer
		records = records[:0]
		for record, err := range l.Records(from) {
			if err != nil {
				return nil, Place{}, err
			}
			// The window may open in the middle of a line, or of a step.
			if len(records) > 0 || from == 0 || record.Event.StartsStep() && record.Start > from {
				records = append(records, record)
				r.Apply(record.Event)
			}
		}
		if _, start := r.Trim(items); start.Event != "" {
			for i, record := range records {
				if record.Event.ID == start.Event {
					return records[i:], Place{Offset: record.Start, Event: start.Event}, nil
				}
			}
		}
		if from == 0 {
			return records, Place{}, nil
		}
		if r.Len() >= items {
			return records, placeOf(records[0]), nil
		}
	}
}

// Last returns the last event of the log, or the zero Event if it has none.
func (l Log) Last() (Event, error) {
	for window := int64(1 << 10); ; window *= 8 {
		from := max(0, l.Size()-window)
		var last Event
		for record, err := range l.Records(from) {
			if err != nil {
				return Event{}, err
			}
			if record.Raw != "" && (from == 0 || record.Start > from) {
				last = record.Event
			}
		}
		if last.ID != "" || from == 0 {
			return last, nil
		}
	}
}

// Records yields the records from an offset to the end of the log.
func (l Log) Records(from int64) iter.Seq2[Record, error] {
	return Scan(io.NewSectionReader(l, from, max(0, l.Size()-from)), from)
}

// Before returns about the given number of items that end at a place.
func (l Log) Before(end Place, items int) (protocol.Page, error) {
	offset, err := l.locate(end)
	if err != nil {
		return protocol.Page{}, err
	}
	records, start, err := NewLog(l, offset).Tail(items)
	if err != nil {
		return protocol.Page{}, err
	}
	var r Reducer
	for _, record := range records {
		r.Apply(record.Event)
	}
	r.Interrupt()
	return protocol.Page{Items: r.Items(), Before: start.String(), After: Place{offset, end.Event}.String()}, nil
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

// ToolItem returns a tool item with nothing clipped.
func (l Log) ToolItem(id string) (protocol.Item, error) {
	start, err := l.findLast(id, func(e Event) bool { return e.Type == "tool.execution_start" && e.Str("toolCallId") == id })
	if err != nil {
		return protocol.Item{}, err
	}
	r := Reducer{Unclipped: true}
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

// findLast returns the offset of the last event that matches. It parses only the lines that contain the
// string value, and searches backwards, since what is asked for is usually recent.
func (l Log) findLast(value string, matches func(Event) bool) (int64, error) {
	for end := l.Size(); ; {
		hit, err := l.lastIndex([]byte(`"`+value+`"`), end)
		if err != nil {
			return 0, err
		}
		if hit < 0 {
			return 0, ErrNotInLog
		}
		newline, err := l.lastIndex([]byte("\n"), hit)
		if err != nil {
			return 0, err
		}
		end = newline + 1
		offset, clean, err := l.matchAt(end, hit, matches)
		if err == nil && !clean {
			// The line may hold the end of an event that raw newlines have split.
			offset, _, err = l.matchAt(max(0, end-splitEventBytes), hit, matches)
		}
		if err != nil || offset >= 0 {
			return offset, err
		}
	}
}

// matchAt returns the offset of the last event that matches and starts between from and hit, or -1.
// clean says that hit is in an undamaged event.
func (l Log) matchAt(from, hit int64, matches func(Event) bool) (offset int64, clean bool, err error) {
	offset = -1
	for record, err := range l.Records(from) {
		if err != nil {
			return 0, false, err
		}
		if record.Start > hit {
			break
		}
		if clean = !record.Damaged; matches(record.Event) {
			offset = record.Start
		}
	}
	return offset, clean, nil
}

// lastIndex returns the offset of the last needle that ends by end, or -1.
func (l Log) lastIndex(needle []byte, end int64) (int64, error) {
	buffer := make([]byte, firstWindow+len(needle))
	for {
		from := max(0, end-int64(len(buffer)))
		chunk := buffer[:end-from]
		if _, err := io.ReadFull(io.NewSectionReader(l, from, end-from), chunk); err != nil {
			return 0, err
		}
		// Contains is vectorised and LastIndex is not, and nearly every chunk has no match.
		if bytes.Contains(chunk, needle) {
			return from + int64(bytes.LastIndex(chunk, needle)), nil
		}
		if from == 0 {
			return -1, nil
		}
		end = from + int64(len(needle))
	}
}

func placeOf(record Record) Place {
	return Place{Offset: record.Start, Event: strings.Clone(record.Event.ID)}
}
