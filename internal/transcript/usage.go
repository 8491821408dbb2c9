package transcript

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Usage adds up the model calls in the log, in all and for each of the given number of last turns.
func (l Log) Usage(ctx context.Context, turns int) (protocol.Usage, error) {
	usage := protocol.Usage{Turns: []protocol.TurnCost{}}
	for record, err := range l.Records(0) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return usage, err
		}
		switch e := record.Event; {
		case e.IsPrompt():
			prompt := fmt.Sprintf("%.100s", strings.TrimSpace(e.Str("content")))
			usage.Turns = append(usage.Turns[max(0, len(usage.Turns)+1-turns):], protocol.TurnCost{Prompt: prompt})
		case e.Type == "session.usage_record":
			addCall(&usage.Total, e)
			if last := len(usage.Turns) - 1; last >= 0 {
				addCall(&usage.Turns[last].Cost, e)
			}
		}
	}
	return usage, nil
}

func addCall(cost *protocol.Cost, e Event) {
	call := e.Data.Get("usage")
	cost.InputTokens += call.Get("inputTokens").Int()
	cost.OutputTokens += call.Get("outputTokens").Int()
	// Copilot charges for the call that a prompt starts, and not for those that the agent makes after a tool.
	if call.Get("initiator").Str == "user" && !call.Get("isByok").Bool() {
		cost.PremiumRequests += call.Get("cost").Float()
	}
}
