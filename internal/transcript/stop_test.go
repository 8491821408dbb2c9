package transcript_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

func noteOf(item protocol.Item) string {
	return `{"message":` + strconv.Quote(transcript.Note(item)) + `}`
}

func TestAStopLooksTheSameAfterAReloadWhereverItFalls(t *testing.T) {
	type event struct{ kind, data string }
	answer := []event{
		{"assistant.reasoning_delta", `{"reasoningId":"r","deltaContent":"Hm"}`},
		{"assistant.reasoning_delta", `{"reasoningId":"r","deltaContent":"m"}`},
		{"assistant.message_delta", `{"messageId":"m","deltaContent":"Hel"}`},
		{"assistant.message_delta", `{"messageId":"m","deltaContent":"lo"}`},
		{"assistant.message", `{"messageId":"m","content":"Hello","reasoningText":"Hmm"}`},
	}
	// The log does not say whether the model had finished thinking.
	rows := func(s *story) string {
		return strings.ReplaceAll(strings.Join(s.rows(), "\n"), "reasoning interrupted", "reasoning done")
	}
	for sent := range len(answer) + 1 {
		for before := range sent + 1 {
			t.Run(fmt.Sprintf("%d of %d events came first", before, sent), func(t *testing.T) {
				live, log := newStory(), newStory()
				for _, e := range slices.Concat(answer[:before], []event{{"abort", `{}`}}, answer[before:sent], []event{{"assistant.turn_end", `{}`}}) {
					live.tell(e.kind, e.data)
					if !strings.HasSuffix(e.kind, "_delta") {
						log.tell(e.kind, e.data)
					}
				}
				for _, item := range live.Unlogged() {
					live.tell("session.info", noteOf(item))
					log.tell("session.info", noteOf(item))
				}
				assert.NotEmpty(t, rows(live))
				assert.Equal(t, rows(log), rows(live))
				assert.Equal(t, live.Items(), live.viewer.Items)
			})
		}
	}
}

func TestTheTurnAfterAStopStreamsAndKeepsTheNotice(t *testing.T) {
	s := newStory().tell("abort", `{}`).tell("assistant.turn_start", `{}`).tell("assistant.message", `{"messageId":"m","content":"One"}`).
		tell("assistant.message_delta", `{"messageId":"n","deltaContent":"Two"}`)
	assert.Equal(t, []string{"notice done Stopped.", "assistant done One", "assistant running Two"}, s.rows())
}

func TestStoppedReasoningIsNotTakenForTheNextTurns(t *testing.T) {
	s := newStory().tell("assistant.reasoning_delta", `{"reasoningId":"r","deltaContent":"Old"}`).tell("abort", `{}`).
		tell("assistant.turn_start", `{}`).tell("assistant.message", `{"messageId":"m","reasoningText":"New"}`)
	assert.Equal(t, []string{"reasoning interrupted Old", "reasoning done New"}, s.rows())
}

func TestTextRestoredAfterAStopStandsForItThroughEveryCrash(t *testing.T) {
	item := newStory().tell("assistant.message_delta", `{"messageId":"m","deltaContent":"Half"}`).Unlogged()[0]
	for range 2 {
		s := newStory().tell("abort", `{}`)
		s.Restore(item)
		assert.Equal(t, []string{"assistant interrupted Half"}, s.rows())
		if assert.Len(t, s.Unlogged(), 1) {
			item = s.Unlogged()[0]
		}
	}
}
