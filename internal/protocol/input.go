package protocol

// The requests that help to write a prompt and to review its result, each with its arguments and result.
const (
	// OpUpload: UploadArgs, Upload. It applies the limits before any byte is sent.
	OpUpload Op = "upload"
	// OpAttachment: AttachmentArgs, Download.
	OpAttachment Op = "attachment"
	// OpFiles: FilesArgs, Files.
	OpFiles Op = "files"
	// OpIssues: IssuesArgs, Issues.
	OpIssues Op = "issues"
	// OpChanges: ChangesArgs, ChangedFiles.
	OpChanges Op = "changes"
	// OpDiff: DiffArgs, Diff.
	OpDiff Op = "diff"
)

const (
	// MaxUploadBytes bounds one upload: a file, or all the files of a folder.
	MaxUploadBytes = 10 << 20
	// MaxUploads bounds the uploads of one prompt.
	MaxUploads = 5
	// MaxReferences bounds its issues and pull requests.
	MaxReferences = 20
	// MaxFolderFiles bounds the files of an uploaded folder.
	MaxFolderFiles = 1000
)

// AttachmentKind says what is attached.
type AttachmentKind string

// The kinds of attachment.
const (
	AttachedFile   AttachmentKind = "file"
	AttachedImage  AttachmentKind = "image"
	AttachedFolder AttachmentKind = "folder"
	AttachedIssue  AttachmentKind = "issue"
	AttachedPull   AttachmentKind = "pr"
)

// Attachment is something that goes with a prompt.
type Attachment struct {
	Kind AttachmentKind `json:"kind"`
	// Name is a file's or folder's name, or an issue's title.
	Name string `json:"name"`
	// Upload is the id of an upload. A file that was attached in a terminal has none.
	Upload string `json:"upload,omitempty"`
	// These describe an issue or a pull request.
	URL    string `json:"url,omitempty"`
	Number int64  `json:"number,omitempty"`
	State  string `json:"state,omitempty"`
}

// UploadArgs announces a file, or a folder's files. The paths in a folder all start with its name.
type UploadArgs struct {
	Files []UploadFile `json:"files"`
}

// UploadFile is one file of an upload. Its path has forward slashes.
type UploadFile struct {
	Path string `json:"path"`
	Size int64  `json:"size"`
}

// Upload says where the bytes go: one POST to Path on the worker, soon, with the files one after another.
// When that has answered 204, Attachment may be part of a prompt.
type Upload struct {
	Path       string     `json:"path"`
	Attachment Attachment `json:"attachment"`
	// Skipped lists the paths in a folder that are of no allowed type. Their bytes are left out.
	Skipped []string `json:"skipped,omitempty"`
}

// AttachmentArgs names an uploaded file of a session.
type AttachmentArgs struct {
	Session    string     `json:"session"`
	Attachment Attachment `json:"attachment"`
}

// Where names a directory. If this worker does not have it, the session's workspace is brought here and used.
type Where struct {
	Dir     string `json:"dir"`
	Session string `json:"session,omitempty"`
}

// FilesArgs asks for the paths in a directory that best match what the user typed.
type FilesArgs struct {
	Where
	Query string `json:"query"`
}

// Files are relative paths, best first. A folder's ends in a slash.
type Files struct {
	Paths []string `json:"paths"`
	// Stale is set while the directory is being read again. Asking again may give other paths.
	Stale bool `json:"stale,omitempty"`
	// Partial is set when the directory has too many files to search them all.
	Partial bool `json:"partial,omitempty"`
}

// IssuesArgs searches for issues and pull requests. A number is also looked up in Repository.
type IssuesArgs struct {
	Query      string `json:"query"`
	Repository string `json:"repository,omitempty"`
}

// Issues are the results of a search.
type Issues struct {
	Issues []Issue `json:"issues"`
}

// Issue is an issue or a pull request.
type Issue struct {
	Repository string     `json:"repository"`
	Attachment Attachment `json:"attachment"`
}

// ChangesArgs asks how the repository around a directory differs from where its branch left the default
// one or, with Uncommitted, from its last commit.
type ChangesArgs struct {
	Where
	Uncommitted bool `json:"uncommitted,omitempty"`
}

// ChangedFiles lists the files that differ, by path.
type ChangedFiles struct {
	// Base is the git object that they were compared with.
	Base string `json:"base"`
	// Trunk names the default branch, if there are commits that it does not have.
	Trunk string        `json:"trunk,omitempty"`
	Files []ChangedFile `json:"files"`
	// More counts the files that are not listed.
	More int `json:"more,omitempty"`
}

// FileStatus says what happened to a file.
type FileStatus string

// The statuses of a changed file.
const (
	FileModified  FileStatus = "modified"
	FileAdded     FileStatus = "added"
	FileDeleted   FileStatus = "deleted"
	FileRenamed   FileStatus = "renamed"
	FileUntracked FileStatus = "untracked"
)

// ChangedFile is one of ChangedFiles. Its paths start at the top of the repository.
type ChangedFile struct {
	Path   string     `json:"path"`
	From   string     `json:"from,omitempty"`
	Status FileStatus `json:"status"`
	// Lines are not counted in a binary or untracked file.
	Added   int `json:"added,omitempty"`
	Removed int `json:"removed,omitempty"`
}

// DiffArgs asks for the diff of one of ChangedFiles.
type DiffArgs struct {
	Where
	Base string      `json:"base"`
	File ChangedFile `json:"file"`
}

// Diff is git's unified diff of one file.
type Diff struct {
	Text    string `json:"text"`
	Clipped bool   `json:"clipped,omitempty"`
}
