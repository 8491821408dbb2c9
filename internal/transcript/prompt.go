package transcript

import (
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

// IsPrompt reports whether an item is the prompt that was sent no earlier than the given Unix millisecond. The log
// leaves out the id of a fleet's prompt, to which it adds a heading, and of any prompt on the full CLI.
func IsPrompt(item protocol.Item, prompt protocol.Prompt, sent int64) bool {
	if item.PromptID != "" {
		return item.PromptID == prompt.ID
	}
	return item.Kind == protocol.KindUser && item.At >= sent &&
		strings.TrimSpace(strings.TrimPrefix(item.Text, "Fleet deployed: ")) == strings.TrimSpace(prompt.Text)
}
