package transcript

import (
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

// The runtime logs whole messages only, so text that a stop, an error or a crash cut short would be gone
// after a reload. The worker writes it to the log as a note under one of these headings. The CLI shows such
// a note as it is, and the model does not see it.
const (
	keptAnswer    = "This answer was cut short:\n\n"
	keptReasoning = "This reasoning was cut short:\n\n"
)

// Note returns the note that keeps an unlogged item in the log.
func Note(item protocol.Item) string {
	if item.Kind == protocol.KindReasoning {
		return keptReasoning + item.Text
	}
	return keptAnswer + item.Text
}

// Unlogged returns the main agent's streamed text that no logged event has carried.
func (r *Reducer) Unlogged() []protocol.Item {
	var items []protocol.Item
	for _, e := range r.entries {
		if e.unlogged && e.item.Text != "" {
			items = append(items, e.item)
		}
	}
	return items
}

// Streamed returns the text that a change adds to an unlogged item. Only the change that starts the item
// has its kind and time.
func (r *Reducer) Streamed(change protocol.Change) (protocol.Item, bool) {
	if item := change.Put; item != nil {
		return *item, item.Status == protocol.ItemRunning && item.Kind != protocol.KindTool && item.Parent == ""
	}
	return protocol.Item{ID: change.To, Text: change.Add}, change.Add != "" && r.byID[change.To].unlogged
}

// Logged says that the items' notes are in the log. Their events may still be on the way.
func (r *Reducer) Logged(items []protocol.Item) {
	for _, item := range items {
		if e := r.byID[item.ID]; e != nil && e.unlogged {
			e.unlogged, e.noted = false, true
		}
	}
}

// Restore adds text that was being streamed when its process died, unless the log turns out to have it.
func (r *Reducer) Restore(item protocol.Item) {
	if len(r.entries) > 0 && item.At < r.entries[0].item.At || r.Has(item) {
		return
	}
	item.Status = protocol.ItemInterrupted
	r.put(Event{}, r.overStop(item)).unlogged = true
}

// Has reports whether an item of the same kind, and no older, starts with the given item's text.
func (r *Reducer) Has(item protocol.Item) bool {
	return slices.ContainsFunc(r.entries, func(e *entry) bool {
		return e.item.Kind == item.Kind && (e.item.ID == item.ID || e.item.At >= item.At && strings.HasPrefix(e.item.Text, item.Text))
	})
}

func (r *Reducer) applyKept(e Event) {
	item := protocol.Item{ID: e.ID, Kind: protocol.KindAssistant, Status: protocol.ItemInterrupted}
	var ok bool
	if item.Text, ok = strings.CutPrefix(e.Str("message"), keptAnswer); !ok {
		if item.Text, ok = strings.CutPrefix(item.Text, keptReasoning); !ok {
			return
		}
		item.Kind = protocol.KindReasoning
	}
	for _, shown := range r.entries {
		if (shown.unlogged || shown.noted) && shown.item.Kind == item.Kind && shown.item.Text == item.Text {
			shown.unlogged, shown.noted = false, false
			return
		}
	}
	r.put(e, r.overStop(item))
}
