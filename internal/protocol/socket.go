package protocol

import "encoding/json"

// A client opens SocketPath on its worker and offers two subprotocols: Subprotocol, and TicketPrefix
// followed by its ticket. That keeps the ticket out of addresses, which proxies log.
const (
	SocketPath   = "/socket"
	Subprotocol  = "hangar.v1"
	TicketPrefix = "ticket."
	// DraftParameter, in the address, names a draft that the client is about to watch with its user's settings.
	// The worker can then open it while a page is still loading.
	DraftParameter = "draft"
)

// After these close codes a client does not reconnect by itself. The close reason is for the user.
const (
	CloseSignedOut = 4401
	CloseDisplaced = 4409
)

// Op names a request.
type Op string

// The requests about a running session, each with its arguments and result.
const (
	// OpPing: PingArgs, no result. It is answered at once, ahead of any request that is waiting.
	OpPing Op = "ping"
	// OpWatch: WatchArgs. It ends the socket's earlier watch. Updates follow, the first one at once.
	OpWatch Op = "watch"
	// OpHistory: HistoryArgs, Page.
	OpHistory Op = "history"
	// OpOutput: TargetArgs naming a tool item, and that Item with up to MaxShownBytes of output.
	OpOutput Op = "output"
	// OpPrompt: PromptArgs. The reply acknowledges that the prompt is on disk and will run once.
	// A client that has no reply sends the same prompt again.
	OpPrompt Op = "prompt"
	// OpUnqueue: TargetArgs naming a queued prompt.
	OpUnqueue Op = "unqueue"
	// OpStop: SessionArgs. It ends the turn. Queued prompts stay, and wait for OpContinue or the next prompt.
	OpStop Op = "stop"
	// OpContinue: SessionArgs. It takes up an interrupted turn or a halted queue.
	OpContinue Op = "continue"
	// OpAnswer: AnswerArgs. The first answer wins; a later one gets CodeConflict.
	OpAnswer Op = "answer"
	// OpSeen: TargetArgs naming an approval that is on the screen. The countdown runs only while these
	// keep arriving, so a locked phone or a dead connection denies nothing.
	OpSeen Op = "seen"
	// OpHold: TargetArgs naming an approval that the user touched. It stops the countdown.
	OpHold Op = "hold"
	// OpConfigure: ConfigureArgs.
	OpConfigure Op = "configure"
	// OpModels: no arguments, Models. It waits for the runtime. CodeNoModel says how to get a model.
	OpModels Op = "models"
	// OpDirectories: DirectoriesArgs, Directories.
	OpDirectories Op = "directories"
	// OpIsolation: no arguments, Isolation.
	OpIsolation Op = "isolation"
)

// Request is what a client sends. Watches, prompts and other changes take effect in the order sent.
type Request struct {
	ID   int             `json:"id"`
	Op   Op              `json:"op"`
	Args json.RawMessage `json:"args,omitempty"`
}

// Message is what a worker sends: the reply to request Re, or one of the other fields.
type Message struct {
	Re     int             `json:"re,omitempty"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  *Error          `json:"error,omitempty"`

	Update *Update `json:"update,omitempty"`
	// Progress says what the worker is busy with before it can run prompts, such as installing the runtime.
	// It is empty when that has ended.
	Progress *string `json:"progress,omitempty"`
	// LibraryChanged says that a list of sessions is out of date.
	LibraryChanged bool   `json:"libraryChanged,omitempty"`
	Inbox          *Inbox `json:"inbox,omitempty"`
}

// Update moves a viewer to Cursor. It belongs to the watch most recently acknowledged: the reply to OpWatch
// comes after the last update of the earlier watch and before the first of the new one.
type Update struct {
	Cursor string `json:"cursor"`
	// Snapshot replaces all items that the viewer holds.
	Snapshot *Page    `json:"snapshot,omitempty"`
	Changes  []Change `json:"changes,omitempty"`
	// Session is present in a watch's first update and whenever it has changed.
	// Now comes with it, so that a client with a wrong clock can still show a deadline.
	Session *Session `json:"session,omitempty"`
	Now     int64    `json:"now,omitempty"`
}

// PingArgs says whether a tab is off the screen. While all are, the worker does not poll storage.
type PingArgs struct {
	Hidden bool `json:"hidden,omitempty"`
}

// SessionArgs names a session.
type SessionArgs struct {
	Session string `json:"session"`
}

// TargetArgs names something inside a session.
type TargetArgs struct {
	Session string `json:"session"`
	ID      string `json:"id"`
}

// WatchArgs starts a watch. With the cursor of its last update, a viewer gets only what it missed.
type WatchArgs struct {
	Session string `json:"session"`
	Cursor  string `json:"cursor,omitempty"`
	// New makes a session that does not exist a draft, instead of CodeNotFound. The client chose its id, a UUID.
	// A draft is empty, is not listed, and becomes a session with its first prompt.
	New *Options `json:"new,omitempty"`
}

// PromptArgs sends a prompt.
type PromptArgs struct {
	Session string `json:"session"`
	Prompt  Prompt `json:"prompt"`
	// New is as in WatchArgs. A client sets it until the session's first prompt is acknowledged.
	New *Options `json:"new,omitempty"`
}

// HistoryArgs asks for the page that ends at Before, or the one that starts at From.
type HistoryArgs struct {
	Session string `json:"session"`
	Before  string `json:"before,omitempty"`
	From    string `json:"from,omitempty"`
}

// AnswerArgs answers an approval.
type AnswerArgs struct {
	Session  string   `json:"session"`
	ID       string   `json:"id"`
	Decision Decision `json:"decision"`
}

// ConfigureArgs changes a session's options. During a turn, the directory cannot change.
type ConfigureArgs struct {
	Session string  `json:"session"`
	Options Options `json:"options"`
}

// Models lists what the user may choose from.
type Models struct {
	Models []Model `json:"models"`
	// Default is the model of a new session that names none, if the operator set one.
	Default string `json:"default,omitempty"`
}

// DirectoriesArgs names a directory. Empty means where new sessions start; a leading ~ is the user's home.
type DirectoriesArgs struct {
	Path string `json:"path,omitempty"`
}

// Directories is one step in choosing a working directory. All paths are absolute.
type Directories struct {
	Path     string   `json:"path"`
	Parent   string   `json:"parent,omitempty"`
	Children []string `json:"children"`
}
