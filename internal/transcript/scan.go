package transcript

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/tidwall/gjson"
)

// Record is a stretch of a log: one event, or damage from which no event could be read.
type Record struct {
	Event Event
	// Raw is the event as one line of valid JSON, without the newline. It is empty when there is no event.
	Raw string
	// Start and End are the offsets of the lines that the record was read from.
	// Events recovered from the same damaged lines share them.
	Start, End int64
	// Damaged is set when those lines are not simply one event.
	Damaged bool
}

// Scan yields the records of a log from r, which is at the start of a line, offset bytes into the log.
// It recovers what it can from damaged lines. A last line that is still being written is left out, so a
// later Scan from the last End misses nothing.
func Scan(r io.Reader, offset int64) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		lines := bufio.NewReaderSize(r, 64<<10)
		var damaged []string
		damagedAt := offset
		flush := func() bool {
			defer func() { damaged = nil }()
			for _, record := range salvage(damaged, damagedAt, offset) {
				if !yield(record, nil) {
					return false
				}
			}
			return true
		}
		for {
			line, err := lines.ReadString('\n')
			if err != nil && !errors.Is(err, io.EOF) {
				yield(Record{}, err)
				return
			}
			end := offset + int64(len(line))
			raw := strings.Trim(line, " \t\r\n\ufeff")
			if event, ok := parseLine(raw); ok {
				if !flush() || !yield(Record{Event: event, Raw: raw, Start: offset, End: end}, nil) {
					return
				}
				offset, damagedAt = end, end
			} else if err == nil {
				if raw != "" || damaged != nil {
					damaged = append(damaged, strings.TrimRight(line, "\r\n"))
				} else {
					damagedAt = end
				}
				offset = end
			}
			if err != nil {
				flush()
				return
			}
		}
	}
}

func parseLine(raw string) (Event, bool) {
	if !gjson.Valid(raw) {
		return Event{}, false
	}
	return ParseEvent(raw)
}

// maxFalseStarts bounds the work on damaged lines. Each false start is an object that was left open.
const maxFalseStarts = 256

// salvage finds the whole events in consecutive lines that are not events themselves: events after NUL padding
// or a torn write, events without a newline between them, and events with raw newlines inside a string.
func salvage(lines []string, start, end int64) []Record {
	if len(lines) == 0 {
		return nil
	}
	var records []Record
	text := strings.Join(lines, `\n`)
	for falseStarts := 0; falseStarts < maxFalseStarts; {
		at := strings.Index(text, `{"`)
		if at < 0 {
			break
		}
		var value json.RawMessage
		if err := json.NewDecoder(strings.NewReader(text[at:])).Decode(&value); err != nil {
			text = text[at+1:]
			falseStarts++
			continue
		}
		raw := text[at : at+len(value)]
		if event, ok := ParseEvent(raw); ok {
			records = append(records, Record{Event: event, Raw: raw, Start: start, End: end, Damaged: true})
		}
		text = text[at+len(value):]
	}
	if records == nil {
		return []Record{{Start: start, End: end, Damaged: true}}
	}
	return records
}
