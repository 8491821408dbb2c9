package protocol

// The requests about what the agent is set up with.
const (
	// OpReloadSetup: no arguments, no result. The worker fetches the Setup now, and not only with the next prompt.
	OpReloadSetup Op = "reloadSetup"
	// OpInventory: DirectoriesArgs naming a working directory, Inventory.
	OpInventory Op = "inventory"
	// OpPromptFiles: DirectoriesArgs naming a working directory, PromptFiles.
	OpPromptFiles Op = "promptFiles"
	// OpServerStatus: SessionArgs, ServerStatuses.
	OpServerStatus Op = "serverStatus"
	// OpTestServer: TestArgs, ServerStatus. It connects to the server afresh.
	OpTestServer Op = "testServer"
	// OpTestWebhook: TestArgs, WebhookReply. It makes a real request.
	OpTestWebhook Op = "testWebhook"
	// OpGrants: no arguments, Grants.
	OpGrants Op = "grants"
	// OpRevoke: the Grant to take back, of which only the ID counts.
	OpRevoke Op = "revoke"
)

// Inventory is what an agent finds when it works in a directory, apart from the entries of the Setup.
type Inventory struct {
	// Root is the directory's repository, or else the directory.
	Root  string  `json:"root"`
	Found []Found `json:"found"`
	// Problems name the files and entries that could not be read.
	Problems []Problem `json:"problems"`
}

// Found is one thing in an Inventory.
type Found struct {
	Switch
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Source is home, repository, plugin, built-in, or another of the runtime's words.
	Source string `json:"source"`
	Path   string `json:"path,omitempty"`
	// Blocked says why it is not used, whatever its switch says.
	Blocked string `json:"blocked,omitempty"`
}

// Problem is something that is wrong with a file.
type Problem struct {
	Part    Part   `json:"part"`
	Message string `json:"message"`
}

// PromptFiles are the prompt files that are switched on.
type PromptFiles struct {
	Files []PromptFile `json:"files"`
}

// PromptFile is a saved prompt. Text is without its front matter.
type PromptFile struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Source      string `json:"source"`
	Path        string `json:"path"`
	Text        string `json:"text"`
}

// ServerStatuses are a session's MCP servers, by name. It has none while the runtime does not hold it.
type ServerStatuses struct {
	Servers map[string]ServerStatus `json:"servers"`
}

// ServerStatus is the state of the connection to an MCP server.
type ServerStatus struct {
	// Status is the runtime's: pending, connected, failed, needs-auth, disabled and others.
	Status string `json:"status"`
	Error  string `json:"error,omitempty"`
	// Tools is set by a test.
	Tools []string `json:"tools,omitempty"`
}

// TestArgs names a saved server or webhook.
type TestArgs struct {
	Name string `json:"name"`
	// Path is the working directory for a server, and Arguments are for a webhook.
	Path      string         `json:"path,omitempty"`
	Arguments map[string]any `json:"arguments,omitempty"`
}

// WebhookReply is what a webhook answered.
type WebhookReply struct {
	Status int    `json:"status"`
	Body   string `json:"body"`
}

// Grants lists what the user has allowed for the rest of a session.
type Grants struct {
	Grants []Grant `json:"grants"`
}

// Grant is one "allow for this session".
type Grant struct {
	ID string `json:"id"`
	// Kind is the Approval's, and Subject the command, path, address or tool.
	Kind    string `json:"kind,omitempty"`
	Subject string `json:"subject,omitempty"`
	// Title is the session's.
	Title string `json:"title,omitempty"`
}
