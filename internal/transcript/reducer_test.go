package transcript_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/socket"
	"github.com/hangar-project/hangar/internal/transcript"
)

// story feeds a reducer, and a viewer that sees only its changes.
type story struct {
	transcript.Reducer
	viewer socket.View
	events int
}

func newStory() *story {
	s := &story{}
	s.OnChange = func(change protocol.Change) { s.viewer.Apply(&protocol.Update{Changes: []protocol.Change{change}}) }
	return s
}

func (s *story) tell(kind, data string) *story { return s.tellAs("", kind, data) }

func (s *story) tellAs(agent, kind, data string) *story {
	s.events++
	s.Apply(transcript.Event{Type: kind, ID: fmt.Sprint("e", s.events), AgentID: agent, Timestamp: "2026-06-01T00:00:00Z", Data: gjson.Parse(data)})
	return s
}

func (s *story) rows() []string {
	var rows []string
	for _, item := range s.Items() {
		rows = append(rows, fmt.Sprintf("%s %s %s", item.Kind, item.Status, item.Text))
	}
	return rows
}

func TestStreamedAndLoggedEventsGiveTheSameItems(t *testing.T) {
	const message = `{"messageId":"m","content":"Hello","reasoningText":"Hmm"}`
	live := newStory().
		tell("assistant.reasoning_delta", `{"reasoningId":"r","deltaContent":"Hmm"}`).
		tell("assistant.message_delta", `{"messageId":"m","deltaContent":"Hel"}`).
		tell("assistant.message_delta", `{"messageId":"m","deltaContent":"lo"}`)
	assert.Equal(t, []string{"reasoning done Hmm", "assistant running Hello"}, live.rows())
	live.tell("assistant.message", message).tell("assistant.reasoning", `{"reasoningId":"r","content":"Hmm"}`)

	want := []string{"reasoning done Hmm", "assistant done Hello"}
	assert.Equal(t, want, live.rows())
	assert.Empty(t, live.Unlogged())
	assert.Equal(t, want, newStory().tell("assistant.message", message).rows())
	assert.Equal(t, want, newStory().tell("assistant.reasoning", `{"reasoningId":"r","content":"Hmm"}`).tell("assistant.message", message).rows())
}

func TestAFinishedAnswerIsNotSentAgain(t *testing.T) {
	s := newStory().tell("assistant.message_delta", `{"messageId":"m","deltaContent":"Hello"}`)
	var changes []protocol.Change
	s.OnChange = func(change protocol.Change) { changes = append(changes, change) }
	s.tell("assistant.message", `{"messageId":"m","content":"Hello"}`)
	assert.Equal(t, []protocol.Change{{To: "m", End: protocol.ItemDone}}, changes)
}

func TestTextCutShortComesBackFromItsNote(t *testing.T) {
	live := newStory().tell("assistant.message_delta", `{"messageId":"m","deltaContent":"Half"}`).tell("abort", `{}`)
	require.Len(t, live.Unlogged(), 1)
	note := noteOf(live.Unlogged()[0])

	want := []string{"assistant interrupted Half"}
	assert.Equal(t, want, live.tell("session.info", note).rows())
	assert.Empty(t, live.Unlogged())
	assert.Equal(t, want, newStory().tell("abort", `{}`).tell("session.info", note).rows())
}

func TestTextThatNoLogHasIsNotTrimmed(t *testing.T) {
	s := newStory().tell("user.message", `{"content":"one"}`).
		tell("assistant.message_delta", `{"messageId":"m","deltaContent":"Half"}`).tell("assistant.turn_retry", `{}`).
		tell("user.message", `{"content":"two"}`)
	s.Trim(1)
	assert.Len(t, s.Unlogged(), 1)
	s.Logged(s.Unlogged())
	s.Trim(1)
	assert.Equal(t, []string{"user done two"}, s.rows())
}

func TestAToolThatStartsJustAfterAStopDoesNotRunForEver(t *testing.T) {
	s := newStory().tell("abort", `{}`).tell("tool.execution_start", `{"toolCallId":"t","toolName":"bash"}`).tell("assistant.turn_end", `{}`)
	assert.Equal(t, "tool interrupted ", s.rows()[1])
	s.tell("user.message", `{"content":"Go on"}`).tell("tool.execution_start", `{"toolCallId":"u","toolName":"task"}`).tell("assistant.turn_end", `{}`)
	assert.Equal(t, "tool running ", s.rows()[3])
}

func TestWhatCrossesAStopLeavesTheTurnOver(t *testing.T) {
	s := newStory().tell("user.message", `{"content":"Go"}`).tell("abort", `{}`).
		tell("assistant.message", `{"messageId":"m","toolRequests":[{"toolCallId":"t"}]}`).
		tell("tool.execution_start", `{"toolCallId":"t","toolName":"bash"}`).
		tell("tool.execution_complete", `{"toolCallId":"t"}`)
	assert.True(t, s.Progress().Over())
	assert.False(t, s.tell("user.message", `{"content":"Go on"}`).Progress().Over())
}

func TestLongOutputKeepsItsStartAndItsEnd(t *testing.T) {
	output := "start" + strings.Repeat("é", protocol.MaxOutputBytes) + "end"
	item := newStory().
		tell("tool.execution_start", `{"toolCallId":"t","toolName":"bash","arguments":{"command":"make"}}`).
		tell("tool.execution_complete", `{"toolCallId":"t","success":true,"result":{"content":"`+output+`"}}`).Items()[0]
	assert.True(t, item.Tool.Clipped)
	assert.True(t, utf8.ValidString(item.Text))
	assert.Regexp(t, `(?s)^start.*bytes not shown.*end$`, item.Text)
	assert.Less(t, len(item.Text), protocol.MaxOutputBytes+100)
}

func TestASubAgentsItemsBelongToItsToolCall(t *testing.T) {
	s := newStory().
		tell("tool.execution_start", `{"toolCallId":"t","toolName":"task"}`).
		tellAs("a", "subagent.started", `{"toolCallId":"t"}`).
		tellAs("a", "user.message", `{"content":"look around"}`).
		tellAs("a", "assistant.message", `{"messageId":"m","content":"Found it"}`)
	assert.Equal(t, []string{"tool running ", "assistant done Found it"}, s.rows())
	assert.Equal(t, "t", s.Items()[1].Parent)
}

func TestChangesRebuildTheTranscriptWhateverTheOrderOfEvents(t *testing.T) {
	kinds := []string{
		"user.message", "assistant.turn_start", "assistant.reasoning_delta", "assistant.reasoning", "assistant.message_delta", "assistant.message",
		"tool.execution_start", "tool.execution_partial_result", "tool.execution_complete", "permission.completed", "subagent.started",
		"assistant.turn_retry", "abort", "session.error", "session.info", "session.resume", "future.thing",
	}
	rapid.Check(t, func(t *rapid.T) {
		s := newStory()
		for range rapid.IntRange(1, 60).Draw(t, "events") {
			data := fmt.Sprintf(`{"messageId":%[1]q,"reasoningId":%[1]q,"toolCallId":%[1]q,"content":%[2]q,"deltaContent":%[2]q,"partialOutput":%[2]q,"reasoningText":%[2]q}`,
				rapid.SampledFrom([]string{"", "a", "b", "c"}).Draw(t, "id"), rapid.StringMatching(`[xy]{0,3}`).Draw(t, "text"))
			s.tellAs(rapid.SampledFrom([]string{"", "", "sub"}).Draw(t, "agent"), rapid.SampledFrom(kinds).Draw(t, "kind"), data)
		}
		require.Equal(t, s.Items(), append([]protocol.Item{}, s.viewer.Items...))
	})
}
