package fakehub

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
)

// Step is one thing that the model does. In a prompt it is written <<Verb Arg>>.
type Step struct{ Verb, Arg string }

var stepPattern = regexp.MustCompile(`(?s)<<(\w+) ?(.*?)>>`)

type chatRequest struct {
	Model    string
	Stream   bool
	Effort   string `json:"reasoning_effort"`
	Messages []message
}

type message struct {
	Role    string
	Content content
}

// content is a message's text, which arrives as a string or as a list of parts.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var parts []struct{ Text string }
	if json.Unmarshal(data, &parts) != nil {
		return json.Unmarshal(data, (*string)(c))
	}
	for _, part := range parts {
		*c += content(part.Text)
	}
	return nil
}

// turn splits a conversation at its newest prompt.
type turn struct {
	history []message
	prompt  string
	results []string // of the tools called since the prompt
}

func turnOf(messages []message) turn {
	var t turn
	for i, m := range messages {
		switch m.Role {
		case "user":
			t = turn{history: messages[:i], prompt: string(m.Content)}
		case "tool":
			t.results = append(t.results, string(m.Content))
		}
	}
	return t
}

func (t turn) recalls(text string) bool {
	return slices.ContainsFunc(t.history, func(m message) bool { return strings.Contains(string(m.Content), text) })
}

// nextSteps returns the model's next reply. A tool step ends a reply, so the number of tool results says how
// much of the script is done, and the hub needs no memory of a conversation.
func (h *Hub) nextSteps(t turn) []Step {
	var steps []Step
	for _, match := range stepPattern.FindAllStringSubmatch(t.prompt, -1) {
		steps = append(steps, Step{match[1], match[2]})
	}
	if steps == nil && h.opts.Improvise != nil {
		steps = h.opts.Improvise(t.prompt, t.results)
	}
	isTool := func(s Step) bool { return s.Verb == "tool" }
	for range t.results {
		steps = steps[slices.IndexFunc(steps, isTool)+1:]
	}
	switch end := slices.IndexFunc(steps, isTool); {
	case end >= 0:
		return steps[:end+1]
	case len(steps) > 0:
		return steps
	case len(t.results) > 0:
		return []Step{{"say", "Tool said: " + t.results[len(t.results)-1]}}
	default:
		return []Step{{"say", "Hello from fakehub."}}
	}
}

// Bash returns the step in which the model runs a command and waits for its end.
func Bash(command string) string {
	arguments, _ := json.Marshal(object{"command": command, "description": "Run it", "initial_wait": 120}) // Strings always encode.
	return "<<tool bash " + string(arguments) + ">>"
}
