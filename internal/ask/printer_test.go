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
