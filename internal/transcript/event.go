// Package transcript turns the Copilot runtime's events, live or from events.jsonl, into the items that
// the browser, the terminal, search and export all show.
package transcript

import (
	"time"

	"github.com/tidwall/gjson"
)

// Event is one event of the runtime. Data is read lazily, since most of it is never needed.
// The strings in it share the memory of the whole line: clone those that are kept for long.
type Event struct {
	Type string
	ID   string
	// AgentID is set on the events of a sub-agent.
	AgentID   string
	Timestamp string
	Data      gjson.Result

	// omitted is set once long strings in Data have been shortened.
	omitted omissions
}

// ParseEvent reads one event from valid JSON. It reports false for JSON that is not an event.
func ParseEvent(raw string) (Event, bool) {
	var e Event
	gjson.Parse(raw).ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "type":
			e.Type = value.Str
		case "id":
			e.ID = value.Str
		case "agentId":
			e.AgentID = value.Str
		case "timestamp":
			e.Timestamp = value.Str
		case "data":
			e.Data = value
		}
		return true
	})
	return e, e.Type != "" && e.ID != "" && e.Timestamp != ""
}

// Time is when the event happened, or the zero time if it does not say.
func (e Event) Time() time.Time {
	t, _ := time.Parse(time.RFC3339Nano, e.Timestamp)
	return t
}

// Str returns the string at a gjson path in the event's data, or "".
func (e Event) Str(path string) string { return e.Data.Get(path).Str }

// IsPrompt reports whether the event is a message that the user wrote, and so starts a turn.
// The runtime also sends user messages of its own, to sub-agents and to keep autopilot going.
func (e Event) IsPrompt() bool {
	if e.Type != "user.message" || e.AgentID != "" || e.Data.Get("isAutopilotContinuation").Bool() {
		return false
	}
	source := e.Str("source")
	return source == "" || source == "user"
}

// StartsStep reports whether a transcript can be cut just before the event: nothing that the main agent
// began earlier is still open.
func (e Event) StartsStep() bool {
	return e.AgentID == "" && (e.Type == "user.message" || e.Type == "assistant.turn_start")
}
