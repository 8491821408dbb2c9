// Package digest derives from a log what is stored beside it: the facts for a list, and the text to search.
package digest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// line is one line of protocol.SearchFile.
type line struct {
	Turn string `json:"turn,omitempty"`
	Text string `json:"text"`
}

// Log reads a stretch of a log that starts at offset, within turn, and writes what it adds to
// protocol.SearchFile. It also returns the turn that the stretch ends in.
func Log(log io.ReaderAt, offset int64, turn transcript.Place, search io.Writer) (protocol.LogFacts, transcript.Place, error) {
	var facts protocol.LogFacts
	var last transcript.Event
	records := func(yield func(transcript.Record, error) bool) {
		for record, err := range transcript.Scan(log, offset) {
			if record.Event.Timestamp != "" {
				last = record.Event
			}
			if record.Event.IsPrompt() {
				facts.Turns++
			}
			for _, path := range record.Event.Touched() {
				facts.Touched = append(facts.Touched, crc32.ChecksumIEEE([]byte(path)))
			}
			if !yield(record, err) {
				return
			}
		}
	}
	encoder := json.NewEncoder(search)
	encoder.SetEscapeHTML(false)
	for passage, err := range transcript.Passages(records, turn) {
		if errors.Is(err, transcript.ErrLineTooLong) {
			break // The log must travel all the same.
		}
		if err == nil {
			turn = passage.Turn
			err = encoder.Encode(line{Turn: turn.String(), Text: passage.Text})
		}
		if err != nil {
			return facts, turn, err
		}
	}
	facts.UpdatedAt = max(last.Time().UnixMilli(), 0)
	slices.Sort(facts.Touched)
	facts.Touched = slices.Compact(facts.Touched)
	facts.Touched = facts.Touched[:min(len(facts.Touched), protocol.MaxTouched)]
	return facts, turn, nil
}

// Passages reads whole lines of protocol.SearchFile.
func Passages(text []byte) ([]transcript.Passage, error) {
	var passages []transcript.Passage
	for raw := range bytes.Lines(text) {
		var l line
		if err := json.Unmarshal(raw, &l); err != nil {
			return nil, fmt.Errorf("damaged search text: %w", err)
		}
		turn, _ := transcript.ParsePlace(l.Turn) // Without a place, a match opens at the end.
		passages = append(passages, transcript.Passage{Turn: turn, Text: l.Text})
	}
	return passages, nil
}
