package ask

import (
	"io"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hangar-project/hangar/internal/protocol"
)

func TestAnAnswerThatBrokeOffIsPrintedOnceWhenItComesBackFromTheLog(t *testing.T) {
	p := printer{answer: io.Discard, shown: map[string]string{}}
	p.show([]protocol.Item{{ID: "streamed", Kind: protocol.KindAssistant, Text: "Hal"}})
	p.show([]protocol.Item{
		{ID: "note", Kind: protocol.KindAssistant, Text: "Half", Status: protocol.ItemInterrupted},
		{ID: "again", Kind: protocol.KindAssistant, Text: "Half and more"},
	})
	assert.Equal(t, "Half\n\nHalf and more", p.text.String())
}

func TestTwoAnswersThatBrokeOffAlikeAreEachPrintedOnce(t *testing.T) {
	p := printer{answer: io.Discard, shown: map[string]string{}}
	first := protocol.Item{ID: "note 1", Kind: protocol.KindAssistant, Text: "Half", Status: protocol.ItemInterrupted}
	second := protocol.Item{ID: "note 2", Kind: protocol.KindAssistant, Text: "Half and more", Status: protocol.ItemInterrupted}
	p.show([]protocol.Item{{ID: "streamed 1", Kind: protocol.KindAssistant, Text: "Half"}})
	p.show([]protocol.Item{first, {ID: "streamed 2", Kind: protocol.KindAssistant, Text: "Ha"}})
	p.show([]protocol.Item{first, second})
	assert.Equal(t, "Half\n\nHalf and more", p.text.String())
}
