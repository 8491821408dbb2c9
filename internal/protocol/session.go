package protocol

// Status is what a session is doing.
type Status string

// The statuses of a session.
const (
	StatusIdle    Status = "idle"
	StatusWorking Status = "working"
	// StatusWaiting means that the agent needs an answer from its user.
	StatusWaiting Status = "waiting"
	// StatusInterrupted means that the process died during a turn. OpContinue takes it up again.
	StatusInterrupted Status = "interrupted"
	// StatusLive means that another program, such as the CLI, holds the session and is not working on it.
	StatusLive Status = "live"
)

// Mode is how much the agent does unasked.
type Mode string

// The modes of a session.
const (
	ModeAsk       Mode = "ask"
	ModePlan      Mode = "plan"
	ModeAutopilot Mode = "autopilot"
	// ModeFleet has the agent share the task out among sub-agents that run at once. They ask as in ModeAsk.
	ModeFleet Mode = "fleet"
)

// Options are the choices that a user makes for a session. An empty field leaves that choice as it is.
type Options struct {
	Cwd    string `json:"cwd,omitempty"`
	Model  string `json:"model,omitempty"`
	Effort string `json:"effort,omitempty"`
	Mode   Mode   `json:"mode,omitempty"`
	// Repository, as owner/name, has the session work in a clone of its own instead of in Cwd. It is cloned
	// with the next prompt. Branch is the default one if empty, and is made if it does not exist.
	Repository string `json:"repository,omitempty"`
	Branch     string `json:"branch,omitempty"`
}

// Session is everything about an open session apart from its items.
type Session struct {
	ID         string  `json:"id"`
	Title      string  `json:"title"`
	Repository string  `json:"repository,omitempty"`
	Branch     string  `json:"branch,omitempty"`
	Options    Options `json:"options"`
	Status     Status  `json:"status"`
	// HeldBy names the other program that holds the session, such as "a terminal".
	// Until it lets go the session is followed read-only.
	HeldBy string `json:"heldBy,omitempty"`
	// Queue holds the acknowledged prompts that are not yet items, in the order in which they will run.
	Queue     []Prompt   `json:"queue,omitempty"`
	Approvals []Approval `json:"approvals,omitempty"`
	Questions []Question `json:"questions,omitempty"`
	// Plan is the revision of the session's plan, if it has one.
	Plan   string  `json:"plan,omitempty"`
	Window *Window `json:"window,omitempty"`
	// Problem is why the queue is not moving, in words for the user. OpContinue tries again.
	Problem *Error `json:"problem,omitempty"`
	// Notice is a standing remark, such as that the session continues without its event log.
	Notice string `json:"notice,omitempty"`
	// Saving says why storage is behind the session, and Workspace what to know about its files.
	Saving    string `json:"saving,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	// Fork is the session that holds the turns from here, because another device had continued this one too.
	Fork string `json:"fork,omitempty"`
}

// Prompt is a message for the agent. The sender chooses its ID, and a session runs an ID once.
type Prompt struct {
	ID string `json:"id"`
	// Text may be empty if there are attachments. A path in it, written @path or @"a path", is attached too.
	Text        string       `json:"text"`
	Attachments []Attachment `json:"attachments,omitempty"`
}

// Approval is the agent's request to do something. It is denied at Deadline.
type Approval struct {
	ID string `json:"id"`
	// Kind is the runtime's: shell, write, read, url, mcp and others.
	Kind  string `json:"kind"`
	Title string `json:"title"`
	// Item is the id of the tool item that waits.
	Item string `json:"item,omitempty"`
	// These show exactly what would be done, and are never clipped.
	Command string `json:"command,omitempty"`
	Path    string `json:"path,omitempty"`
	Diff    string `json:"diff,omitempty"`
	Detail  string `json:"detail,omitempty"`
	Warning string `json:"warning,omitempty"`
	// Grant is what AllowSession would cover, such as "this command". Empty means that it is not on offer.
	Grant    string `json:"grant,omitempty"`
	Deadline int64  `json:"deadline"`
	// Counting is set while Deadline is the short countdown.
	Counting bool `json:"counting,omitempty"`
}

// Decision answers an approval.
type Decision string

// The decisions. Anything else is refused.
const (
	Deny         Decision = "deny"
	Allow        Decision = "allow"
	AllowSession Decision = "allowSession"
)

// Model is a model that the user may choose.
type Model struct {
	ID      string   `json:"id"`
	Name    string   `json:"name"`
	Efforts []string `json:"efforts,omitempty"`
	// Multiplier is how many premium requests one prompt costs.
	Multiplier float64 `json:"multiplier,omitempty"`
}
