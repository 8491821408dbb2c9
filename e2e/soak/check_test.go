//go:build linux

package soak

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hangar-project/hangar/internal/protocol"
)

type items = []protocol.Item

func prompt(id string) protocol.Item { return protocol.Item{Kind: protocol.KindUser, PromptID: id} }

func answer(text string) protocol.Item {
	return protocol.Item{Kind: protocol.KindAssistant, Text: text}
}

func TestAViewerHasToShowTheWholeLogOrItsEnd(t *testing.T) {
	log := items{prompt("1"), answer("one"), prompt("2"), answer("two")}
	assert.NoError(t, sameTranscript(protocol.Page{Items: log}, log))
	assert.NoError(t, sameTranscript(protocol.Page{Items: log[2:], Before: "more"}, log))
	running := answer("two")
	running.Status = protocol.ItemRunning
	for name, shown := range map[string]protocol.Page{
		"no start":      {Items: log[2:]},
		"no end":        {Items: log[:2], Before: "more"},
		"nothing":       {Before: "more"},
		"a short text":  {Items: items{log[2], answer("tw")}, Before: "more"},
		"still running": {Items: items{log[2], running}, Before: "more"},
		"a repeat":      {Items: append(log[:4:4], log[3])},
	} {
		assert.Error(t, sameTranscript(shown, log), name)
	}
}

func TestEachAcknowledgedPromptHasToRunOnceAndInOrder(t *testing.T) {
	counted := func(output string) protocol.Item {
		return protocol.Item{Kind: protocol.KindTool, Text: output, Tool: &protocol.Tool{}}
	}
	acknowledged := []string{"1", "2"}
	assert.NoError(t, ranOnce(acknowledged, items{prompt("1"), counted("runs=1\n"), prompt("continue"), prompt("2")}))
	assert.ErrorContains(t, ranOnce(acknowledged, items{prompt("1")}), "2 is lost")
	assert.ErrorContains(t, ranOnce(acknowledged, items{prompt("2"), prompt("1")}), "order")
	assert.ErrorContains(t, ranOnce(acknowledged, items{prompt("1"), prompt("2"), prompt("1")}), "1 ran twice")
	assert.ErrorContains(t, ranOnce(acknowledged, items{prompt("1"), counted("runs=2\n"), prompt("2")}), "ran twice")
}

func TestWordsThatWereShownHaveToStayAndBeTheModels(t *testing.T) {
	c := newChat()
	c.expect("tag a b c")
	c.read(items{answer("tag a b ")})
	c.read(items{answer("tag a ")})
	assert.NoError(t, c.holds(items{answer("tag a b c")}))
	assert.ErrorContains(t, c.holds(items{answer("tag a ")}), "lost words")

	c.read(items{answer("tag a c")})
	assert.ErrorContains(t, c.holds(items{answer("tag a b c")}), "never said")
}

func TestTwoEventsAfterOneMeanTwoWriters(t *testing.T) {
	const log = `{"type":"user.message","id":"1"}
{"type":"session.usage_record","id":"2","parentId":"1"}
{"type":"assistant.message","id":"torn","parentId":"1","data":{"cont
{"type":"assistant.message","id":"3","parentId":"1"}
{"type":"user.message","id":"4","parentId":"3"}
{"type":"user.message","id":"4","parentId":"3"}
`
	assert.NoError(t, oneWriter([]byte(log)))
	assert.ErrorContains(t, oneWriter([]byte(log+`{"type":"session.resume","id":"5","parentId":"3"}`)), "4 and 5")
}

func TestGrowthOfAnyKindIsALeak(t *testing.T) {
	first := footprint{processes: 8, goroutines: 40, files: 30}
	assert.NoError(t, footprint{5, 44, 32}.within(first, 12))
	for _, grown := range []footprint{{9, 40, 30}, {8, 70, 30}, {8, 40, 45}} {
		assert.ErrorContains(t, grown.within(first, 12), "leak")
	}
}
