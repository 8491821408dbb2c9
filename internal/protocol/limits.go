// Package protocol holds the JSON that crosses a network, and the limits that both sides enforce.
// The browser's TypeScript types are generated from it.
package protocol

const (
	// MaxPromptChars is the longest typed message, in Unicode code points.
	MaxPromptChars = 10_000
	// MaxQueuedPrompts bounds the follow-ups that wait for one session's turn to end.
	MaxQueuedPrompts = 20
	// PromptsPerMinute bounds the prompts on one socket.
	PromptsPerMinute = 30
	// RequestsPerMinute bounds all other requests on one socket.
	RequestsPerMinute = 1200
	// MaxSocketRequestBytes is the largest message that a client may send on a socket.
	MaxSocketRequestBytes = 1 << 20
	// MaxJSONDepth is the deepest nesting of a request.
	MaxJSONDepth = 32
	// MaxSyncBodyBytes is the largest request or reply of the sync API, so that Lambda can carry it.
	MaxSyncBodyBytes = 4 << 20
	// MaxOutputBytes is how much of a tool's output or diff an item carries. OpOutput returns more.
	MaxOutputBytes = 16 << 10
	// MaxShownBytes is how much OpOutput returns. More would stall the socket and the page. An export has it all.
	MaxShownBytes = 2 << 20

	// ApprovalCountdownSeconds is how long an approval waits while it is on a screen.
	ApprovalCountdownSeconds = 30
	// ApprovalUnattendedSeconds is how long it waits while nobody sees it, or after it was touched.
	ApprovalUnattendedSeconds = 3600
	// SeenIntervalSeconds is how often a client repeats OpSeen while an approval is on its screen.
	SeenIntervalSeconds = 2
	// PingIntervalSeconds is how often a client sends OpPing, to notice a half-open socket.
	PingIntervalSeconds = 10
)

// CheckShape refuses JSON that is nested too deep, or that would take far more memory than its text: each "0,"
// in a list becomes a whole struct. A text that is larger than any of sync's may hold more values in proportion.
func CheckShape(raw []byte) error {
	const bytesPerValue = 256
	depth, values, quoted := 0, 0, false
	for i := 0; i < len(raw) && depth <= MaxJSONDepth; i++ {
		switch c := raw[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\':
			i++
		case quoted:
		case c == ',':
			values++
		case c == '[' || c == '{':
			depth, values = depth+1, values+1
		case c == ']' || c == '}':
			depth--
		}
	}
	if depth > MaxJSONDepth {
		return Errorf(CodeInvalid, "The request's JSON is nested more than %d deep.", MaxJSONDepth)
	}
	if limit := max(MaxJSONValues, len(raw)/bytesPerValue); values > limit {
		return Errorf(CodeLimit, "The request's JSON holds more than %d values. Split it.", limit)
	}
	return nil
}
