package protocol

// The requests about a user's library, each with its arguments and result.
const (
	// OpList: Query, Listing.
	OpList Op = "list"
	// OpResolve: SessionArgs with the start of an id, SessionArgs with all of it.
	OpResolve Op = "resolve"
	// OpPreview: SessionArgs, Preview.
	OpPreview Op = "preview"
	// OpRename: RenameArgs.
	OpRename Op = "rename"
	// OpMark: MarkArgs.
	OpMark Op = "mark"
	// OpDelete: SessionArgs.
	OpDelete Op = "delete"
	// OpExport: ExportArgs, Download.
	OpExport Op = "export"
)

// Sort is an order of sessions.
type Sort string

// The orders. Without one, a search is ranked and any other list is by SortUpdated.
const (
	SortUpdated     Sort = "updated"
	SortMessages    Sort = "messages"
	SortCheckpoints Sort = "checkpoints"
	SortFiles       Sort = "files"
	SortProject     Sort = "project"
	SortName        Sort = "name"
)

// Query selects a window of sessions.
type Query struct {
	// Search is what the user typed: words, and the filters repo:, branch:, tag: and is:.
	Search string `json:"search,omitempty"`
	Sort   Sort   `json:"sort,omitempty"`
	// Grouped keeps each repository's sessions together. Groups are in the order of their first session.
	Grouped bool `json:"grouped,omitempty"`
	Offset  int  `json:"offset,omitempty"`
	Limit   int  `json:"limit,omitempty"`
}

// Listing is a window of the Total sessions that match a query.
type Listing struct {
	Sessions []Summary `json:"sessions"`
	Total    int       `json:"total"`
	// Offset is how many of them come before the window.
	Offset int `json:"offset,omitempty"`
	// Groups lists every group of a grouped query, also those outside the window.
	Groups []Group `json:"groups,omitempty"`
	// Indexing counts the sessions whose content cannot be searched yet.
	Indexing int `json:"indexing,omitempty"`
}

// Group is a repository, or the project of sessions that have none.
type Group struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Summary is a session's row in a list.
type Summary struct {
	ID          string   `json:"id"`
	Title       string   `json:"title"`
	Project     string   `json:"project"`
	Cwd         string   `json:"cwd"`
	Repository  string   `json:"repository"`
	Branch      string   `json:"branch"`
	Turns       int      `json:"turns"`
	Checkpoints int      `json:"checkpoints"`
	Files       int      `json:"files"`
	UpdatedAt   int64    `json:"updatedAt"`
	Status      Status   `json:"status"`
	HasPlan     bool     `json:"hasPlan,omitempty"`
	Pinned      bool     `json:"pinned,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	// Remote is set for a session that is stored on the server and is not on this disk.
	Remote bool   `json:"remote,omitempty"`
	Match  *Match `json:"match,omitempty"`
}

// Match is where a search found a session.
type Match struct {
	// Snippet alternates between plain and matching text, and starts with plain text.
	Snippet []string `json:"snippet"`
	// From is the place of the matching turn, for OpHistory. It is empty when the match is outside the log.
	From string `json:"from,omitempty"`
}

// Preview is what a user sees of a session before opening it.
type Preview struct {
	Summary Summary `json:"summary"`
	// Generated is the CLI's summary, when it differs from the title.
	Generated   string       `json:"generated,omitempty"`
	Recent      []Item       `json:"recent"`
	Plan        string       `json:"plan,omitempty"`
	Checkpoints []Checkpoint `json:"checkpoints,omitempty"`
	Files       []string     `json:"files,omitempty"`
	Refs        []Ref        `json:"refs,omitempty"`
}

// Checkpoint is a summary that the runtime wrote when it compacted a session.
type Checkpoint struct {
	Number   int    `json:"number"`
	Title    string `json:"title"`
	Overview string `json:"overview,omitempty"`
}

// Ref is a commit, issue or pull request that a session mentioned.
type Ref struct {
	Kind  string `json:"kind"`
	Value string `json:"value"`
}

// RenameArgs gives a session the user's own name.
type RenameArgs struct {
	Session string `json:"session"`
	Name    string `json:"name"`
}

// MarkArgs pins or tags a session. An absent field stays as it is.
type MarkArgs struct {
	Session string    `json:"session"`
	Pinned  *bool     `json:"pinned,omitempty"`
	Tags    *[]string `json:"tags,omitempty"`
}

// ExportArgs asks for a whole transcript as md, json or html.
type ExportArgs struct {
	Session string `json:"session"`
	Format  string `json:"format"`
}

// Download is a path on the worker that serves a file once, within a minute.
type Download struct {
	Path string `json:"path"`
}
