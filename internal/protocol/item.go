package protocol

// ItemKind says how an item is drawn.
type ItemKind string

// The kinds of item.
const (
	KindUser      ItemKind = "user"
	KindAssistant ItemKind = "assistant"
	KindReasoning ItemKind = "reasoning"
	KindTool      ItemKind = "tool"
	KindNotice    ItemKind = "notice"
	KindError     ItemKind = "error"
)

// ItemStatus is where an item stands.
type ItemStatus string

// The statuses of an item.
const (
	ItemRunning     ItemStatus = "running"
	ItemDone        ItemStatus = "done"
	ItemFailed      ItemStatus = "failed"
	ItemDenied      ItemStatus = "denied"
	ItemInterrupted ItemStatus = "interrupted"
)

// Item is one row of a transcript.
type Item struct {
	ID   string   `json:"id"`
	Kind ItemKind `json:"kind"`
	// Text is Markdown for assistant and reasoning items, the output for tools, and plain text otherwise.
	Text   string     `json:"text"`
	Status ItemStatus `json:"status"`
	// At is in Unix milliseconds, like every time in the socket protocol.
	At   int64 `json:"at,omitempty"`
	Tool *Tool `json:"tool,omitempty"`
	// PromptID is the id that the sender gave a user item's prompt.
	PromptID string `json:"promptId,omitempty"`
	// Attachments came with a user item. They are never changed in place, and the pointer keeps items comparable.
	Attachments *[]Attachment `json:"attachments,omitempty"`
	// Parent is the id of the tool item whose sub-agent produced this item.
	Parent string `json:"parent,omitempty"`
}

// Tool describes a tool call. It is never changed in place, so items may share one.
type Tool struct {
	Name string `json:"name"`
	// Title says in a few words what the call is for.
	Title string `json:"title,omitempty"`
	// Command is a shell command, Path the file that the call is about, and Arguments the JSON of any other call.
	Command   string `json:"command,omitempty"`
	Path      string `json:"path,omitempty"`
	Arguments string `json:"arguments,omitempty"`
	// Diff is the unified diff of an edit.
	Diff     string `json:"diff,omitempty"`
	ExitCode *int   `json:"exitCode,omitempty"`
	// Clipped is set when the output, the diff or the arguments were cut to MaxOutputBytes.
	Clipped bool `json:"clipped,omitempty"`
}

// Change is one step from a transcript to the next: either Put, or To with Add or End.
type Change struct {
	// Put replaces the item that has its id, or else goes at the end.
	Put *Item `json:"put,omitempty"`
	// Add is appended to the text of the item whose id is To.
	To  string `json:"to,omitempty"`
	Add string `json:"add,omitempty"`
	// End is that item's final status.
	End ItemStatus `json:"end,omitempty"`
}

// Page is a run of items, oldest first.
type Page struct {
	Items []Item `json:"items"`
	// Before and After are the places to read on from with OpHistory. They are empty at the ends of the log.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}
