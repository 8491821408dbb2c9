package transcript

// Progress is how far a session's last turn has come, going by its events alone. Whether an unfinished
// turn is running or was interrupted depends on whether a process holds the session.
type Progress int

// The stages of a turn.
const (
	Finished Progress = iota
	// Working means that the model or a tool has more to do.
	Working
	// Asking means that the agent waits for its user.
	Asking
	// Stopped means that its user ended it.
	Stopped
)

// Over reports whether the turn leaves nothing to do.
func (p Progress) Over() bool { return p == Finished || p == Stopped }

// Apply takes the next event.
func (p *Progress) Apply(e Event) {
	// What crosses a stop is still logged, but belongs to the turn that was stopped.
	if e.AgentID != "" || *p == Stopped && e.Type != "user.message" && e.Type != "assistant.turn_start" {
		return
	}
	switch e.Type {
	case "user.message", "assistant.turn_start", "permission.completed", "tool.execution_complete":
		*p = Working
	case "assistant.message":
		if e.Data.Get("toolRequests.0").Exists() {
			*p = Working
		} else {
			*p = Finished
		}
	case "tool.execution_start":
		if e.Str("toolName") == "ask_user" {
			*p = Asking
		}
	case "permission.requested":
		*p = Asking
	case "abort":
		*p = Stopped
	case "session.error", "session.task_complete":
		*p = Finished
	}
}
