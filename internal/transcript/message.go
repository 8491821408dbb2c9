package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

func (r *Reducer) applyDelta(e Event) {
	switch {
	case r.crossesStop(e):
		// The text ends where its user stopped it.
	case e.Type == "assistant.reasoning_delta":
		if r.thinking == nil {
			r.thinking = map[string]*entry{}
		}
		r.thinking[e.AgentID] = r.stream(e, protocol.KindReasoning, e.Str("reasoningId"), e.Str("deltaContent"))
	default:
		if thought := r.thinking[e.AgentID]; thought != nil {
			r.settle(thought, protocol.ItemDone)
		}
		r.stream(e, protocol.KindAssistant, e.Str("messageId"), e.Str("deltaContent"))
	}
}

func (r *Reducer) applyMessage(e Event) {
	streamed := r.thinking[e.AgentID]
	if r.crossesStop(e) {
		streamed = r.stoppedThought
	}
	id := cmp.Or(e.Str("messageId"), e.ID)
	thought := protocol.Item{ID: id + ".reasoning", Kind: protocol.KindReasoning, Text: e.Str("reasoningText")}
	if streamed != nil {
		thought.ID, thought.Text = streamed.item.ID, cmp.Or(thought.Text, streamed.item.Text)
		delete(r.thinking, e.AgentID)
	} else if r.thought(thought.Text, 1) {
		thought.Text = ""
	}
	if thought.Text != "" {
		r.putWhole(e, thought)
	}
	if text := e.Str("content"); strings.TrimSpace(text) != "" || r.byID[id] != nil {
		r.putWhole(e, protocol.Item{ID: id, Kind: protocol.KindAssistant, Text: text})
	}
}

// putWhole shows the reasoning or the answer of a logged message.
func (r *Reducer) putWhole(e Event, item protocol.Item) {
	if r.crossesStop(e) {
		item = r.overStop(item)
	}
	r.put(e, item)
}

// applyReasoning shows reasoning that came as an event of its own, unless its message already carried it.
func (r *Reducer) applyReasoning(e Event) {
	id, text := cmp.Or(e.Str("reasoningId"), e.ID), e.Str("content")
	if text != "" && r.byID[id] == nil && !r.thought(text, 2) {
		r.put(e, protocol.Item{ID: id, Kind: protocol.KindReasoning, Text: text})
	}
}

// thought reports whether one of the last few items is this reasoning.
func (r *Reducer) thought(text string, few int) bool {
	return slices.ContainsFunc(r.entries[max(0, len(r.entries)-few):], func(e *entry) bool {
		return e.item.Kind == protocol.KindReasoning && e.item.Text == text
	})
}

func (r *Reducer) stream(e Event, kind protocol.ItemKind, id, text string) *entry {
	target := r.byID[id]
	if target == nil {
		target = r.put(e, protocol.Item{ID: id, Kind: kind, Text: text, Status: protocol.ItemRunning})
		target.unlogged = e.AgentID == ""
		return target
	}
	r.add(target, text)
	return target
}
