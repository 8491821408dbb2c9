package tui

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/hangar-project/hangar/internal/transcript"
)

const (
	// skipFrom is the size of log that is too slow to search by reading every event. Skipping goes by the log's
	// own bytes, so it does not find the words that the viewer adds, such as "exit 1".
	skipFrom  = 32 << 20
	skipChunk = 256 << 10
)

// literal matches what the CLI writes to a log as it is: a run of such characters, or one symbol.
var literal = regexp.MustCompile(`[\pL\pN !#-%(-.:;=?@\[\]^_{|}~]+|\p{So}`)

// clues are texts in lower case, one of which a log must hold if it says what is looked for.
type clues struct {
	texts [][]byte
	// cased is set if a text has letters beyond ASCII that have capitals.
	cased bool
}

func cluesOf(text string) (c clues) {
	var longest string
	for _, run := range literal.FindAllString(text, -1) {
		if run = strings.TrimSpace(run); len(run) > len(longest) {
			longest = run
		}
	}
	if longest == "" {
		return c
	}
	c.texts = [][]byte{[]byte(longest)}
	c.cased = strings.ContainsFunc(longest, func(r rune) bool { return r >= utf8.RuneSelf && unicode.SimpleFold(r) != r })
	c.lower(c.texts[0])
	// Another program may have written the log, with all that is beyond ASCII escaped.
	if at := strings.IndexFunc(longest, func(r rune) bool { return r >= utf8.RuneSelf }); at >= 0 {
		first, _ := utf8.DecodeRuneInString(longest[at:])
		for _, r := range slices.Compact([]rune{unicode.ToLower(first), unicode.ToUpper(first)}) {
			c.texts = append(c.texts, fmt.Appendf(nil, `\u%04x`, utf16.AppendRune(nil, r)[0]))
		}
	}
	return c
}

// lower takes the capitals out of a text. Unlike bytes.ToLower, it keeps the offsets.
func (c clues) lower(text []byte) {
	for i, b := range text {
		if b-'A' < 26 {
			text[i] = b + 'a' - 'A'
		} else if b >= 0xc0 && c.cased {
			r, size := utf8.DecodeRune(text[i:])
			if small := unicode.ToLower(unicode.ToUpper(r)); utf8.RuneLen(small) == size {
				utf8.EncodeRune(text[i:], small)
			}
		}
	}
}

// nearest returns the offset of the first clue in a text, or going backwards of the last, or -1.
func (c clues) nearest(text []byte, way direction) int {
	c.lower(text)
	nearest := -1
	for _, clue := range c.texts {
		switch at := bytes.Index(text, clue); {
		case at < 0:
		case way == backwards:
			nearest = max(nearest, bytes.LastIndex(text, clue))
		case nearest < 0 || at < nearest:
			nearest = at
		}
	}
	return nearest
}

// skip moves a place past the steps that do not hold a clue. It reports false if all the rest do not.
func (r reader) skip(ctx context.Context, place string, way direction, c clues) (string, bool, error) {
	if c.texts == nil || r.Size() < skipFrom {
		return place, true, nil
	}
	origin, _ := transcript.ParsePlace(place) // no place is an end of the log
	if place == "" && way == backwards {
		origin.Offset = r.Size()
	}
	hit, err := r.scan(ctx, origin.Offset, way, c)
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
func (r reader) scan(ctx context.Context, from int64, way direction, c clues) (int64, error) {
	buffer := make([]byte, skipChunk+len(c.texts[0])+len(`\u0000`))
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
		if at := c.nearest(chunk, way); at >= 0 {
			return start + int64(at), nil
		}
	}
	return -1, ctx.Err()
}
