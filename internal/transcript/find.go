package transcript

import (
	"bytes"
	"io"
)

// splitEventBytes is how far back the start of a damaged event is looked for.
const splitEventBytes = 4 << 20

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
	var buffer []byte
	for {
		// What is looked for is usually near.
		if len(buffer) < firstWindow {
			buffer = make([]byte, max(4*len(buffer), lastWindow)+len(needle))
		}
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
