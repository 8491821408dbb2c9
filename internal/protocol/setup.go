package protocol

// The limits of a Setup.
const (
	// MaxSetupBytes bounds a whole Setup, which the worker gets with every renewal.
	MaxSetupBytes = 256 << 10
	// MaxInstructionChars is the longest text of extra instructions.
	MaxInstructionChars = 10_000
	// MaxToolSeconds is the longest timeout of an MCP server or a webhook.
	MaxToolSeconds = 600
	// WebhookSeconds is the timeout of a webhook that names none.
	WebhookSeconds = 30
	// MaxWebhookReplyBytes is how much of a webhook's reply is read.
	MaxWebhookReplyBytes = 64 << 10
)

// GitHubServer is the name of the built-in GitHub MCP server.
const GitHubServer = "github-mcp-server"

// Setup is what a user has given their agent or taken from it. GET /api/setup returns it without the values
// of its secrets, and a worker gets it whole.
type Setup struct {
	// Revision goes up with every change.
	Revision  int         `json:"revision"`
	Servers   []MCPServer `json:"servers,omitempty"`
	Webhooks  []Webhook   `json:"webhooks,omitempty"`
	Providers []Provider  `json:"providers,omitempty"`
	// Instructions are added to the system message.
	Instructions string `json:"instructions,omitempty"`
	// Off lists the switches that the user has turned off. All others are on.
	Off []Switch `json:"off,omitempty"`
	// Trusted lists the repositories, by directory, whose own hooks and servers may run.
	Trusted []string `json:"trusted,omitempty"`
}

// Part is a kind of thing that an agent is made of.
type Part string

// The parts. The user's own entries are servers, webhooks and providers.
const (
	PartServer       Part = "server"
	PartWebhook      Part = "webhook"
	PartProvider     Part = "provider"
	PartAgent        Part = "agent"
	PartSkill        Part = "skill"
	PartPrompt       Part = "prompt"
	PartInstructions Part = "instructions"
	PartTool         Part = "tool"
)

// Switch names one thing. An agent, skill, prompt or instruction file goes by its path, and the rest by name.
type Switch struct {
	Part Part   `json:"part"`
	ID   string `json:"id"`
}

// Secret is a header, a variable or a key. Only a worker is ever sent its Value.
type Secret struct {
	Name  string `json:"name,omitempty"`
	Value string `json:"value,omitempty"`
	// Saved tells a browser that there is a value. In a change, it keeps that value unless Value is set.
	Saved bool `json:"saved,omitempty"`
}

// MCPServer is a server that gives the agent tools.
type MCPServer struct {
	Name string `json:"name"`
	// Type is http or sse, with a URL and Headers, or stdio, with a Command and Env.
	Type    string   `json:"type"`
	URL     string   `json:"url,omitempty"`
	Headers []Secret `json:"headers,omitempty"`
	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitempty"`
	Env     []Secret `json:"env,omitempty"`
	// Tools are those that the agent may use. Empty means all.
	Tools []string `json:"tools,omitempty"`
	// Timeout bounds one call, in seconds. Zero leaves it to the runtime.
	Timeout int `json:"timeout,omitempty"`
}

// Webhook is a tool that makes one HTTP request.
type Webhook struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	URL         string `json:"url"`
	// Method is GET, with the arguments in the query, or POST, with them as a JSON object.
	Method       string      `json:"method"`
	Headers      []Secret    `json:"headers,omitempty"`
	Parameters   []Parameter `json:"parameters,omitempty"`
	SkipApproval bool        `json:"skipApproval,omitempty"`
	// Timeout is in seconds.
	Timeout int `json:"timeout,omitempty"`
}

// Parameter is one argument of a webhook.
type Parameter struct {
	Name string `json:"name"`
	// Type is string, number, integer or boolean.
	Type        string `json:"type"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required,omitempty"`
}

// Provider is a source of models that the user has a key for. Its models' ids are Name/model.
type Provider struct {
	Name string `json:"name"`
	// Type is openai, azure or anthropic.
	Type   string   `json:"type"`
	URL    string   `json:"url"`
	Key    Secret   `json:"key"`
	Models []string `json:"models"`
	// Responses chooses OpenAI's Responses API over Chat Completions.
	Responses bool `json:"responses,omitempty"`
	// APIVersion is Azure's.
	APIVersion string `json:"apiVersion,omitempty"`
}

// SetupChange is the body of PATCH /api/setup, which returns the Setup. It names only what changes, so that
// two devices do not undo each other.
type SetupChange struct {
	// Remove takes an entry out. With a new entry of the same part, that one takes its place and its secrets.
	Remove   *Switch    `json:"remove,omitempty"`
	Server   *MCPServer `json:"server,omitempty"`
	Webhook  *Webhook   `json:"webhook,omitempty"`
	Provider *Provider  `json:"provider,omitempty"`

	Instructions *string `json:"instructions,omitempty"`
	On           *Switch `json:"on,omitempty"`
	Off          *Switch `json:"off,omitempty"`
	Trust        string  `json:"trust,omitempty"`
	Distrust     string  `json:"distrust,omitempty"`
}
