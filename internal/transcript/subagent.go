package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Delegating reports whether any sub-agent is running.
func (r *Reducer) Delegating() bool {
	return slices.ContainsFunc(r.entries, func(e *entry) bool { return e.delegated })
}

// applySubagent gives a tool item the status of the sub-agent that it started.
func (r *Reducer) applySubagent(e Event) {
	id := e.Str("toolCallId")
	if e.Type == "subagent.started" {
		if r.parents == nil {
			r.parents = map[string]string{}
		}
		r.parents[strings.Clone(e.AgentID)] = strings.Clone(id)
	}
	target := r.byID[id]
	if target == nil || target.item.Tool == nil {
		return
	}
	item := target.item
	switch {
	case e.Type == "subagent.started":
		item.Status = protocol.ItemRunning
	case e.Type == "subagent.failed":
		item.Status, item.Text = protocol.ItemFailed, cmp.Or(e.Str("error"), item.Text)
	case e.Data.Get("cancelled").Bool():
		item.Status = protocol.ItemInterrupted
	default:
		item.Status = protocol.ItemDone
	}
	target.delegated = item.Status == protocol.ItemRunning
	r.replace(target, item)
}
