package transcript

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Reducer builds a transcript from events. The zero value is ready to use.
type Reducer struct {
	// OnChange, if set, is told each change as it is made.
	OnChange func(protocol.Change)

	// outputBytes, if set, takes the place of protocol.MaxOutputBytes.
	outputBytes int

	entries []*entry
	byID    map[string]*entry
	// thinking holds the reasoning item that each agent is streaming. The whole text comes later, inside
	// the agent's next message and without the id that the stream had.
	thinking map[string]*entry
	// parents maps a sub-agent to the tool item that started it.
	parents map[string]string
	// step is the id of the last event that starts a step, until an item takes it.
	step     string
	progress Progress
	// stopped is set from a stop until the next message to the main agent.
	stopped bool
	// stoppedThought is the reasoning that the last stop cut short, which a message that crosses it completes.
	stoppedThought *entry
}

type entry struct {
	item protocol.Item
	// streamed is the memory behind item.Text while it grows, so that an append costs its own length.
	streamed strings.Builder
	// step is set on the first item of a step: the id of the event that started it.
	step string
	// unlogged is set on streamed text until an event that the log keeps has carried it,
	// and noted from when it has been written as a note until that note's event comes.
	unlogged, noted bool
	// delegated is set on a tool item while its sub-agent runs, which may be long after the call has returned.
	delegated bool
}

// Items returns a copy of the transcript.
func (r *Reducer) Items() []protocol.Item {
	items := make([]protocol.Item, len(r.entries))
	for i, e := range r.entries {
		items[i] = e.item
	}
	return items
}

// Backward yields the items from the newest to the oldest.
func (r *Reducer) Backward() iter.Seq[protocol.Item] {
	return func(yield func(protocol.Item) bool) {
		for _, e := range slices.Backward(r.entries) {
			if !yield(e.item) {
				return
			}
		}
	}
}

// Len is the number of items.
func (r *Reducer) Len() int { return len(r.entries) }

// Progress says how far the last turn has come.
func (r *Reducer) Progress() Progress { return r.progress }

// Trim drops the oldest steps for as long as keep items remain. It returns what it dropped and the place
// at which the transcript now starts. It never drops an item that is still running, or that no log has.
func (r *Reducer) Trim(keep int) (dropped []protocol.Item, start Place) {
	cut := 0
	for i, e := range r.entries[:max(0, len(r.entries)-max(keep, 1)+1)] {
		if e.step != "" {
			cut = i
		}
		if e.item.Status == protocol.ItemRunning || e.unlogged && e.item.Text != "" {
			break
		}
	}
	if cut == 0 {
		return nil, Place{}
	}
	for _, e := range r.entries[:cut] {
		dropped = append(dropped, e.item)
		delete(r.byID, e.item.ID)
	}
	r.entries = slices.Delete(r.entries, 0, cut)
	return dropped, Place{Event: r.entries[0].step}
}

// Apply takes the next event. Events of unknown types or shapes change nothing.
func (r *Reducer) Apply(e Event) {
	r.progress.Apply(e)
	if e.StartsStep() && r.step == "" {
		r.step = strings.Clone(e.ID)
	}
	switch e.Type {
	case "user.message":
		r.stopped = r.stopped && e.AgentID != ""
		if e.IsPrompt() {
			r.step = strings.Clone(e.ID)
			r.put(e, protocol.Item{
				ID: e.ID, Kind: protocol.KindUser, Text: e.Str("content"), PromptID: strings.Clone(e.Str("clientTurnId")), Attachments: attachments(e),
			})
		}
	case "assistant.reasoning_delta", "assistant.message_delta":
		r.applyDelta(e)
	case "assistant.reasoning":
		r.applyReasoning(e)
	case "assistant.message":
		r.applyMessage(e)
	case "tool.execution_start", "tool.execution_partial_result", "tool.execution_complete", "permission.completed":
		r.applyTool(e)
	case "subagent.started", "subagent.completed", "subagent.failed":
		r.applySubagent(e)
	case "abort":
		r.applyStop(e)
	case "assistant.turn_end":
		// An answer that crosses a stop is still logged, and so is the start of its tools, which never run or end.
		if r.stopped && e.AgentID == "" {
			r.Interrupt()
		}
	case "assistant.turn_retry":
		r.endStreams(e.AgentID)
	case "session.info":
		r.applyKept(e)
	case "session.resume", "session.shutdown":
		r.Interrupt()
	default:
		r.applyNotice(e)
	}
}

// Interrupt marks everything that is running as cut short, for when its process has gone.
func (r *Reducer) Interrupt() {
	for _, e := range r.entries {
		e.delegated = false
		r.settle(e, protocol.ItemInterrupted)
	}
	clear(r.thinking)
}

// endStreams marks the text that one agent was streaming as cut short. Its tools go on.
func (r *Reducer) endStreams(agentID string) {
	for _, e := range r.entries {
		if e.item.Kind != protocol.KindTool && e.item.Parent == r.parent(agentID) {
			r.settle(e, protocol.ItemInterrupted)
		}
	}
	delete(r.thinking, agentID)
}

func (r *Reducer) add(target *entry, text string) {
	if text == "" {
		return
	}
	if target.streamed.Len() == 0 {
		target.streamed.WriteString(target.item.Text)
	}
	target.streamed.WriteString(text)
	target.item.Text = target.streamed.String()
	r.emit(protocol.Change{To: target.item.ID, Add: text})
}

// put replaces the item with the same id, or appends one, dated and attributed by the event.
func (r *Reducer) put(e Event, item protocol.Item) *entry {
	item.Status = cmp.Or(item.Status, protocol.ItemDone)
	if target := r.byID[item.ID]; target != nil {
		item.ID, item.At, item.Parent = target.item.ID, target.item.At, target.item.Parent
		target.unlogged = false
		r.replace(target, item)
		return target
	}
	item.ID, item.Parent = strings.Clone(item.ID), r.parent(e.AgentID)
	if at := e.Time(); !at.IsZero() {
		item.At = at.UnixMilli()
	}
	return r.insert(item)
}

func (r *Reducer) insert(item protocol.Item) *entry {
	target := &entry{item: item, step: r.step}
	r.step = ""
	if r.byID == nil {
		r.byID = map[string]*entry{}
	}
	r.byID[item.ID] = target
	r.entries = append(r.entries, target)
	r.emit(protocol.Change{Put: &item})
	return target
}

func (r *Reducer) replace(target *entry, item protocol.Item) {
	unsettled := item
	unsettled.Status = target.item.Status
	switch {
	case item == target.item:
	case unsettled == target.item:
		// A finished answer is not sent a second time.
		r.emit(protocol.Change{To: item.ID, End: item.Status})
	default:
		r.emit(protocol.Change{Put: &item})
	}
	target.item = item
	target.streamed.Reset()
}

// settle gives a running item its final status.
func (r *Reducer) settle(target *entry, status protocol.ItemStatus) {
	if item := target.item; item.Status == protocol.ItemRunning {
		item.Status = status
		r.replace(target, item)
	}
}

func (r *Reducer) parent(agentID string) string {
	if agentID == "" {
		return ""
	}
	return cmp.Or(r.parents[agentID], strings.Clone(agentID))
}

func (r *Reducer) emit(change protocol.Change) {
	if r.OnChange != nil {
		r.OnChange(change)
	}
}
