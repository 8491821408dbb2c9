package protocol

// The requests about a session's questions, plan, history and cost, each with its arguments and result.
const (
	// OpReply: ReplyArgs. The first reply wins; a later one gets CodeConflict.
	OpReply Op = "reply"
	// OpPlan: SessionArgs, Plan.
	OpPlan Op = "plan"
	// OpSavePlan: SavePlanArgs, the saved Plan. CodeConflict means that the plan has changed meanwhile.
	OpSavePlan Op = "savePlan"
	// OpCompact: SessionArgs. It starts summarising the conversation, and the session works until that ends.
	OpCompact Op = "compact"
	// OpRewind: RewindArgs.
	OpRewind Op = "rewind"
	// OpFork: TargetArgs naming the first user item to leave out, or none; SessionArgs naming the copy.
	OpFork Op = "fork"
	// OpUsage: SessionArgs, Usage.
	OpUsage Op = "usage"
	// OpQuota: no arguments, Quota. CodeNoModel means that the model is not Copilot's.
	OpQuota Op = "quota"
)

// MaxPlanBytes is the largest plan that can be saved.
const MaxPlanBytes = 256 << 10

// QuestionKind says how a question is answered.
type QuestionKind string

// The kinds of question.
const (
	// QuestionText takes one of its choices, or the user's own words if it is freeform.
	QuestionText QuestionKind = "text"
	// QuestionForm comes from an MCP server, and takes values for its fields.
	QuestionForm QuestionKind = "form"
	// QuestionPlan takes the mode in which to carry the plan out, or else words that ask for changes.
	QuestionPlan QuestionKind = "plan"
)

// Question is something that the agent needs to know. It waits until it is answered or the turn is stopped.
type Question struct {
	ID       string       `json:"id"`
	Kind     QuestionKind `json:"kind"`
	Text     string       `json:"text"`
	Choices  []string     `json:"choices,omitempty"`
	Freeform bool         `json:"freeform,omitempty"`
	// Source names the MCP server that asks, and URL the page that it wants the user to visit.
	Source string  `json:"source,omitempty"`
	URL    string  `json:"url,omitempty"`
	Fields []Field `json:"fields,omitempty"`
}

// Field is one value of a form.
type Field struct {
	Name        string `json:"name"`
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	// Type is JSON Schema's: string, number, integer, boolean, or array for any number of the choices.
	Type     string   `json:"type"`
	Required bool     `json:"required,omitempty"`
	Choices  []Choice `json:"choices,omitempty"`
	Default  []string `json:"default,omitempty"`
}

// Choice is a value that a field offers.
type Choice struct {
	Value string `json:"value"`
	Title string `json:"title"`
}

// Reply answers a question.
type Reply struct {
	// Declined is set when the user will not answer.
	Declined bool   `json:"declined,omitempty"`
	Text     string `json:"text,omitempty"`
	// Values holds a form's fields as text. A boolean is true if it has any value.
	Values map[string][]string `json:"values,omitempty"`
	// Mode approves a plan.
	Mode Mode `json:"mode,omitempty"`
}

// ReplyArgs answers a question.
type ReplyArgs struct {
	Session string `json:"session"`
	ID      string `json:"id"`
	Reply   Reply  `json:"reply"`
}

// Plan is a session's plan.md. Revision changes with the text, and is empty when there is no plan.
type Plan struct {
	Text     string `json:"text"`
	Revision string `json:"revision"`
}

// SavePlanArgs replaces the plan, if it still has the revision that the editor started from.
type SavePlanArgs struct {
	Session string `json:"session"`
	Plan    Plan   `json:"plan"`
}

// RewindArgs removes a user item and all that follows it. With Files, the agent's edits since are undone.
type RewindArgs struct {
	Session string `json:"session"`
	ID      string `json:"id"`
	Files   bool   `json:"files,omitempty"`
}

// Window is how full the model's context is, in tokens.
type Window struct {
	Used  int64 `json:"used"`
	Limit int64 `json:"limit"`
}

// Cost is what some calls to a model took.
type Cost struct {
	InputTokens     int64   `json:"inputTokens"`
	OutputTokens    int64   `json:"outputTokens"`
	PremiumRequests float64 `json:"premiumRequests"`
}

// TurnCost is one turn's cost, with the start of its prompt.
type TurnCost struct {
	Prompt string `json:"prompt"`
	Cost   Cost   `json:"cost"`
}

// Usage is a whole session's cost, and that of its last turns, oldest first.
type Usage struct {
	Total Cost       `json:"total"`
	Turns []TurnCost `json:"turns"`
}

// Quota is the user's allowance of premium requests.
type Quota struct {
	Used      int64 `json:"used"`
	Allowance int64 `json:"allowance"`
	Unlimited bool  `json:"unlimited,omitempty"`
	// ResetsOn is a date such as 2027-02-01.
	ResetsOn string `json:"resetsOn,omitempty"`
}
