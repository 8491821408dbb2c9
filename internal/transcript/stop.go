package transcript

import (
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

// A stop shows as a notice, unless there is text at that place to stand for it. Live, such text comes before the
// stop. In the log it comes after, as a note or as a whole message, and takes the notice's place.

// stopPrefix starts the id of the notice that a turn was stopped.
const stopPrefix = "stop."

// IsStop reports whether an item is the notice that a turn was stopped.
func IsStop(item protocol.Item) bool {
	return item.Kind == protocol.KindNotice && strings.HasPrefix(item.ID, stopPrefix)
}

func (r *Reducer) applyStop(e Event) {
	if e.AgentID != "" {
		r.endStreams(e.AgentID)
		return
	}
	r.stopped, r.stoppedThought = true, r.thinking[""]
	r.Interrupt()
	if len(r.entries) == 0 || !r.entries[len(r.entries)-1].unlogged {
		r.put(e, protocol.Item{ID: stopPrefix + e.ID, Kind: protocol.KindNotice, Text: "Stopped."})
	}
}

// crossesStop reports whether the main agent's event was on its way when its turn was stopped.
func (r *Reducer) crossesStop(e Event) bool { return e.AgentID == "" && r.progress == Stopped }

// overStop gives a new item the id of the stop's notice, if the transcript ends with one.
func (r *Reducer) overStop(item protocol.Item) protocol.Item {
	if last := len(r.entries) - 1; last >= 0 && IsStop(r.entries[last].item) && r.byID[item.ID] == nil {
		item.ID = r.entries[last].item.ID
	}
	return item
}
