package transcript

import (
	"maps"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

// How much of a log's end is read at first, for one event and for a page, and at most at a time.
const (
	lastWindow   = 1 << 10
	firstWindow  = 128 << 10
	widestWindow = 4 << 20
)

// Tail returns the last records of the log: whole steps that make at least the given number of items, or
// all there are. start is the place before them, and is zero if nothing comes earlier.
// A tool's long output is cut down to what a Reducer shows of it.
func (l Log) Tail(items int) (records []Record, start Place, err error) {
	err = l.backwards(firstWindow, func(earlier []Record, opening bool) bool {
		records = append(earlier, records...)
		first := 0
		if !opening {
			if first = slices.IndexFunc(earlier, func(r Record) bool { return r.Event.StartsStep() }); first < 0 {
				return true
			}
		}
		var r Reducer
		for _, record := range records[first:] {
			r.Apply(record.Event)
		}
		if _, cut := r.Trim(items); cut.Event != "" {
			first += slices.IndexFunc(records[first:], func(r Record) bool { return r.Event.ID == cut.Event })
		} else if opening || r.Len() < items {
			return true
		}
		records, start = records[first:], placeOf(records[first])
		return false
	})
	if err != nil {
		return nil, Place{}, err
	}
	return records, start, nil
}

// Last returns the last event of the log, or the zero Event if it has none.
func (l Log) Last() (last Event, err error) {
	err = l.backwards(lastWindow, func(records []Record, _ bool) bool {
		for _, record := range records {
			if record.Raw != "" {
				last = record.Event
			}
		}
		return last.ID == ""
	})
	return last, err
}

// lastTurns returns the offset at which the last n turns start.
func (l Log) lastTurns(n int) (int64, error) {
	if n == 0 {
		return 0, nil
	}
	// A damaged log may repeat a prompt, and then the first counts.
	starts := map[string]int64{}
	err := l.backwards(firstWindow, func(records []Record, _ bool) bool {
		for _, record := range slices.Backward(records) {
			if record.Event.IsPrompt() {
				starts[strings.Clone(record.Event.ID)] = record.Start
			}
		}
		return len(starts) <= n
	})
	if err != nil || len(starts) <= n {
		return 0, err
	}
	return slices.Sorted(maps.Values(starts))[len(starts)-n], nil
}

// backwards gives visit the log in ever longer stretches, the last one first, for as long as it wants more.
// opening is set for the stretch with which the log opens.
func (l Log) backwards(window int64, visit func(records []Record, opening bool) (more bool)) error {
	for end := l.Size(); end > 0; window = min(4*window, widestWindow) {
		from := max(0, end-window)
		records, err := l.stretch(from, end)
		// A line may be longer than the window, or a run of damage.
		for further := window; err == nil && len(records) == 0 && from > 0; further *= 4 {
			if from, err = l.lastIndex([]byte("\n"), max(0, from-further)); err == nil {
				from = max(0, from)
				records, err = l.stretch(from, end)
			}
		}
		if err != nil || !visit(records, from == 0) || from == 0 {
			return err
		}
		end = records[0].Start
	}
	return nil
}

// stretch returns the records between two offsets. As from may be in the middle of an event, they start with
// the first undamaged line after it.
func (l Log) stretch(from, end int64) (records []Record, err error) {
	for record, err := range NewLog(l, end).Records(from) {
		if err != nil {
			return nil, err
		}
		if len(records) == 0 && from > 0 && (record.Damaged || record.Start == from) {
			continue
		}
		if record.Event.Type == "tool.execution_complete" {
			if short, omitted := shorten(record.Raw, protocol.MaxOutputBytes); omitted != nil {
				record.Event, _ = ParseEvent(short)
				record.Raw, record.Event.omitted = short, omitted
			}
		}
		records = append(records, record)
	}
	return records, nil
}
