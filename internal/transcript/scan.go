package transcript

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// MaxLineBytes is the longest line, or run of damaged lines, that a log may hold.
const MaxLineBytes = 128 << 20

// ErrLineTooLong means that a log holds more than MaxLineBytes without a whole event.
var ErrLineTooLong = fmt.Errorf("the log has a line of more than %d MiB", MaxLineBytes>>20)

const (
	readBufferBytes = 32 << 10
	// padding is what editors and line endings leave around an event.
	padding = " \t\r\n\ufeff"
)

// Record is a stretch of a log: one event, or damage from which no event could be read.
type Record struct {
	Event Event
	// Raw is the event as one line of valid JSON, without the newline. It is empty when there is no event.
	Raw string
	// Start and End are the offsets of the bytes that the record was read from. Records never overlap,
	// so those that were recovered from damage may start or end inside a line.
	Start, End int64
	// Damaged is set when those bytes are not simply one event on one line.
	Damaged bool
}

// Scan yields the records of a log from r, which is offset bytes into the log, at the start of a line or at
// a record's End. It recovers what it can from damaged lines. A last event that may still be being written
// is left out, so a later Scan from the last End misses nothing.
func Scan(r io.ReaderAt, offset int64) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		size := int64(readBufferBytes)
		if sized, ok := r.(interface{ Size() int64 }); ok {
			size = min(size, sized.Size()+1)
		}
		lines, at := bufio.NewReaderSize(io.NewSectionReader(r, 0, math.MaxInt64), int(size)), offset
		var damaged strings.Builder
		flush := func(last bool) bool {
			defer damaged.Reset()
			for _, record := range salvage(damaged.String(), at-int64(damaged.Len()), last) {
				if !yield(record, nil) {
					return false
				}
			}
			return true
		}
		for {
			line, err := readLine(lines, r, at-offset, MaxLineBytes-damaged.Len())
			if err != nil && !errors.Is(err, io.EOF) {
				yield(Record{}, err)
				return
			}
			end := at + int64(len(line))
			raw := strings.Trim(line, padding)
			if event, ok := parseLine(raw); ok {
				if !flush(false) || !yield(Record{Event: event, Raw: raw, Start: at, End: end}, nil) {
					return
				}
			} else if raw != "" || damaged.Len() > 0 {
				damaged.WriteString(line)
			}
			if at = end; err != nil {
				flush(true)
				return
			}
		}
	}
}

// readLine is ReadString with a limit, for a line that starts at an offset in source. One that overflows the
// buffer is measured and then read again, so that it is never in memory twice.
func readLine(r *bufio.Reader, source io.ReaderAt, offset int64, limit int) (string, error) {
	part, err := r.ReadSlice('\n')
	length := len(part)
	for errors.Is(err, bufio.ErrBufferFull) && length <= limit {
		part, err = r.ReadSlice('\n')
		length += len(part)
	}
	if length > limit {
		return "", ErrLineTooLong
	}
	if length == len(part) {
		return string(part), err
	}
	var line strings.Builder
	line.Grow(length)
	_, again := io.CopyN(&line, io.NewSectionReader(source, offset, int64(length)), int64(length))
	return line.String(), cmp.Or(again, err)
}

func parseLine(raw string) (Event, bool) {
	if !strings.HasPrefix(raw, "{") || tooDeep(raw) || !gjson.Valid(raw) || !utf8.ValidString(raw) {
		return Event{}, false
	}
	return ParseEvent(raw)
}

// tooDeep keeps the validator, which recurses, from overflowing the stack. Only a long line can do that.
func tooDeep(raw string) bool {
	if len(raw) <= maxDepth*10 || strings.Count(raw, "{")+strings.Count(raw, "[") <= maxDepth {
		return false
	}
	return readObject(raw, 0).outcome == broken
}
