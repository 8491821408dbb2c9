package tui

import (
	"bytes"
	"context"
	"regexp"
	"strings"

	"github.com/hangar-project/hangar/internal/transcript"
)

const (
	// skipFrom is the size of log that is too slow to search by reading every event. Skipping goes by the log's
	// own bytes, so it does not find the words that the viewer adds, such as "exit 1".
	skipFrom  = 32 << 20
	skipChunk = 256 << 10
)

// literal matches the characters that JSON encoders write as they are.
var literal = regexp.MustCompile(`[a-z0-9 !#-%(-.:;=?@\[\]^_{|}~]+`)

// clueOf returns the longest part of a text that a log which says it must hold, in lower case.
func clueOf(text string) (clue string) {
	for _, run := range literal.FindAllString(strings.ToLower(text), -1) {
		if run = strings.TrimSpace(run); len(run) > len(clue) {
			clue = run
		}
	}
	return clue
}

// skip moves a place past the steps that do not hold a clue. It reports false if all the rest do not.
func (r reader) skip(ctx context.Context, place string, way direction, clue string) (string, bool, error) {
	if clue == "" || r.Size() < skipFrom {
		return place, true, nil
	}
	origin, _ := transcript.ParsePlace(place) // no place is an end of the log
	if place == "" && way == backwards {
		origin.Offset = r.Size()
	}
	hit, err := r.scan(ctx, origin.Offset, way, []byte(clue))
	if err != nil || hit < 0 {
		return "", false, err
	}
	_, start, err := transcript.NewLog(r, hit).Tail(1)
	if err != nil {
		return "", false, err
	}
	if way == forwards {
		if start.Offset > origin.Offset {
			place = start.String()
		}
		return place, true, nil
	}
	for record, err := range r.Records(start.Offset) {
		if err != nil || record.Start >= origin.Offset {
			return place, true, err
		}
		if record.Start > hit && record.Event.StartsStep() {
			return transcript.Place{Offset: record.Start, Event: record.Event.ID}.String(), true, nil
		}
	}
	return place, true, nil
}

// scan returns the offset of the nearest clue from an offset, in any case, or -1.
func (r reader) scan(ctx context.Context, from int64, way direction, clue []byte) (int64, error) {
	buffer := make([]byte, skipChunk+len(clue))
	for ; ctx.Err() == nil; from += int64(way) * skipChunk {
		start, end := from, min(r.Size(), from+int64(len(buffer)))
		if way == backwards {
			start, end = max(0, from-int64(len(buffer))), min(r.Size(), from)
		}
		if start >= end {
			break
		}
		chunk := buffer[:end-start]
		if _, err := r.ReadAt(chunk, start); err != nil {
			return -1, err
		}
		// Unlike bytes.ToLower, this keeps the offsets.
		for i, c := range chunk {
			if c-'A' < 26 {
				chunk[i] = c + 'a' - 'A'
			}
		}
		if at := bytes.Index(chunk, clue); at >= 0 {
			if way == backwards {
				at = bytes.LastIndex(chunk, clue)
			}
			return start + int64(at), nil
		}
	}
	return -1, ctx.Err()
}
