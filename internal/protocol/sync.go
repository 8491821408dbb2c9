package protocol

// The sync API. Every route is a POST whose request and reply are frames: a JSON message, then data,
// compressed together. See internal/frame.
const (
	// SyncAccountPath: no message, User.
	SyncAccountPath = "/api/sync/account"
	// SyncChangesPath: ChangesQuery, Changes.
	SyncChangesPath = "/api/sync/changes"
	// SyncManifestsPath: ManifestsQuery, and a list with the Manifest of as many of the sessions as fit.
	SyncManifestsPath = "/api/sync/manifests"
	// SyncReadPath: a list of Range, and ReadResult with the data of each range in turn.
	SyncReadPath = "/api/sync/read"
	// SyncStagedPath: Revision, and a list with the hashes of the packs uploaded for it so far.
	SyncStagedPath = "/api/sync/staged"
	// SyncPackPath: PackUpload with the pack as data, no result.
	SyncPackPath = "/api/sync/pack"
	// SyncCommitPath: Batch with the inline data of each commit in turn, and a list with a CommitResult for each.
	SyncCommitPath = "/api/sync/commit"
	// SyncLeasePath: LeaseRequest, Lease.
	SyncLeasePath = "/api/sync/lease"
	// SyncDeletePath: Deletion, Entry.
	SyncDeletePath = "/api/sync/delete"
)

const (
	// MaxSyncDataBytes bounds the data of one frame, and so a pack. The rest of a body is left to the message.
	MaxSyncDataBytes = 2 << 20
	// MaxSyncItems bounds the commits, sessions or ranges in one request.
	MaxSyncItems = 256
	// MaxJSONValues bounds the members of all lists and objects in one request.
	MaxJSONValues = 1 << 16
	// MaxTouched bounds LogFacts.Touched.
	MaxTouched = 10_000
	// MaxSessionFiles bounds the files of one session.
	MaxSessionFiles = 3000
	// MaxSessionBytes bounds the sum of one session's files.
	MaxSessionBytes = 4 << 30
	// MaxSyncPathBytes bounds the path of a file within its session.
	MaxSyncPathBytes = 240
	// LeaseSeconds is how long a lease lasts after it was taken, renewed or used.
	LeaseSeconds = 30
)

// Files with a meaning to sync.
const (
	// SearchFile is the searchable text of the log. It is stored like any file, and is never in a folder.
	SearchFile = "hangar-search.jsonl"
	// DroppedFile has the lines that the stored log once held and no longer does. It is never in a folder either.
	DroppedFile = "hangar-dropped.jsonl"
	// JournalFile is what a worker knows and the log does not, such as prompts that have yet to run. It never travels to or from a laptop.
	JournalFile = "hangar-journal.jsonl"
	// ChangesFile is the work in a session's repository that has not been pushed.
	ChangesFile = "hangar-changes.pack"
)

// The codes of an Error that are particular to sync.
const (
	// CodeStale means that the session changed after the client last looked. It should look again.
	CodeStale Code = "stale"
	// CodeLeased means that someone else holds the session's lease.
	CodeLeased Code = "leased"
	// CodeLeaseLost means that the lease which the request named is no longer the session's.
	CodeLeaseLost Code = "leaseLost"
)

// Entry is a session's row in its user's catalog.
type Entry struct {
	Summary Summary `json:"summary"`
	// Rev is the catalog's cursor at the session's last change.
	Rev int64 `json:"rev"`
	// Deleted marks a tombstone. It keeps the id, the time and the log's size and hash, to know the deleted session again.
	Deleted bool   `json:"deleted,omitempty"`
	LogSize int64  `json:"logSize,omitempty"`
	LogHash string `json:"logHash,omitempty"`
	// Unstarted is set while the session has nothing but a worker's journal, and so is of no use to a laptop.
	Unstarted bool `json:"unstarted,omitempty"`
	// SearchSize and SearchBorn are those of the SearchFile.
	SearchSize int64 `json:"searchSize,omitempty"`
	SearchBorn int64 `json:"searchBorn,omitempty"`
}

// ChangesQuery asks for the entries that changed after the cursor Since of the named catalog.
type ChangesQuery struct {
	Catalog string `json:"catalog,omitempty"`
	Since   int64  `json:"since,omitempty"`
	// Page is the Next of the reply before.
	Page string `json:"page,omitempty"`
}

// Changes is one page of changed entries. After the last page, a client keeps the first page's Cursor.
type Changes struct {
	// Catalog is a random id, which is another after the user's data was erased.
	Catalog string `json:"catalog"`
	// Reset says that the query's cursor means nothing here, so the entries are all there are.
	Reset   bool    `json:"reset,omitempty"`
	Cursor  int64   `json:"cursor"`
	Entries []Entry `json:"entries,omitempty"`
	Next    string  `json:"next,omitempty"`
	// Leased maps each session that is leased now to its holder.
	Leased map[string]string `json:"leased,omitempty"`
}

// ManifestsQuery names sessions.
type ManifestsQuery struct {
	Sessions []string `json:"sessions"`
}

// Manifest lists the files of a session as it is now, in the order of their paths.
type Manifest struct {
	Entry Entry  `json:"entry"`
	Files []File `json:"files,omitempty"`
}

// File is a stored file. Every hash in sync is SHA-256 in lower-case hex.
type File struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
	Hash string `json:"hash,omitempty"`
	// Born changes when the file is replaced, and not when it grows. So a long download of a session
	// that is being saved all the while still comes to an end.
	Born int64 `json:"born"`
}

// Range is part of a stored file.
type Range struct {
	Session string `json:"session"`
	Path    string `json:"path"`
	Born    int64  `json:"born"`
	Offset  int64  `json:"offset,omitempty"`
	Length  int64  `json:"length"`
}

// ReadResult lists, by index, the ranges whose file was replaced or deleted. Their data is zeros.
type ReadResult struct {
	Stale []int `json:"stale,omitempty"`
}

// Revision names the state of a session that a change builds on. Base is zero if it has no entry.
type Revision struct {
	Session string `json:"session"`
	Base    int64  `json:"base,omitempty"`
}

// Pack is a piece of a commit's data that was uploaded ahead of it.
type Pack struct {
	Hash string `json:"hash"`
	Size int64  `json:"size"`
}

// PackUpload stores a pack, which only a commit on the same revision can use.
type PackUpload struct {
	Revision Revision `json:"revision"`
	Hash     string   `json:"hash"`
}

// Batch is commits to different sessions. Each succeeds or fails by itself.
type Batch struct {
	Catalog string   `json:"catalog"`
	Commits []Commit `json:"commits"`
}

// Commit changes one session, wholly or not at all. Files that it does not name stay as they are.
type Commit struct {
	Revision Revision `json:"revision"`
	// Lease is the generation of the lease that the sender holds, if it holds one.
	Lease  int64    `json:"lease,omitempty"`
	Writes []Write  `json:"writes,omitempty"`
	Remove []string `json:"remove,omitempty"`
	// The new bytes of the writes, one after another, are Packs and then Inline, which is in the frame's data.
	Packs  []Pack `json:"packs,omitempty"`
	Inline Pack   `json:"inline"`
	// Facts describes the bytes that the commit writes to the log.
	Facts LogFacts `json:"facts"`
	// Generated is the summary in the CLI's database, which is outside the session's folder.
	Generated string `json:"generated,omitempty"`
}

// Write replaces a file, or appends to it.
type Write struct {
	Path   string `json:"path"`
	Append bool   `json:"append,omitempty"`
	// Length counts the new bytes. Hash is that of the whole file afterwards; a file that StaysStored has none.
	Length int64  `json:"length"`
	Hash   string `json:"hash,omitempty"`
}

// LogFacts is what a list needs to know about a stretch of a log.
type LogFacts struct {
	Turns     int   `json:"turns,omitempty"`
	UpdatedAt int64 `json:"updatedAt,omitempty"`
	// Touched holds a short hash of the path of each file that the agent changed.
	Touched []uint32 `json:"touched,omitempty"`
}

// CommitResult is the session's new entry, or why there is none.
type CommitResult struct {
	Entry *Entry `json:"entry,omitempty"`
	Error *Error `json:"error,omitempty"`
}

// LeaseRequest takes a session's lease. With a Generation it renews that lease, or with Release gives it up.
type LeaseRequest struct {
	Session string `json:"session"`
	// Holder is the same in a retry, and differs between workers.
	Holder     string `json:"holder"`
	Generation int64  `json:"generation,omitempty"`
	Release    bool   `json:"release,omitempty"`
}

// Lease is the sole right to commit to a session. No generation is ever given out twice.
type Lease struct {
	Generation int64 `json:"generation"`
}

// Deletion removes a session's stored data. It is refused while the session is leased.
type Deletion struct {
	Session string `json:"session"`
}
