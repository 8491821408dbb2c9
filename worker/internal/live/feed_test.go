package live

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/hangar-project/hangar/internal/socket"
	"github.com/hangar-project/hangar/internal/transcript"
)

func TestAViewerEndsUpWithTheTranscriptHoweverItReads(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &Session{reducer: &transcript.Reducer{}}
		s.feed.restart()
		s.reducer.OnChange = s.onChange
		var view socket.View
		viewer := s.Watch("")
		read := func(*rapid.T) {
			if update, _ := viewer.Update(); update != nil {
				view.Apply(update)
			}
			require.True(t, slices.Equal(s.reducer.Items(), view.Items))
		}
		t.Repeat(map[string]func(*rapid.T){
			"read": read,
			"event": func(t *rapid.T) {
				// A few large ones push the viewer's cursor out of the feed.
				text := strings.Repeat("x", rapid.SampledFrom([]int{1, 2, 3, 4, 5, 6, 7, feedBytes / 2}).Draw(t, "size"))
				data := fmt.Sprintf(`{"messageId":"m%d","deltaContent":"%s","content":"%[2]s"}`, rapid.IntRange(0, 2).Draw(t, "id"), text)
				kind := rapid.SampledFrom([]string{"assistant.message_delta", "assistant.message"}).Draw(t, "kind")
				s.apply(transcript.Event{Type: kind, Data: gjson.Parse(data)})
			},
			"reconnect": func(*rapid.T) {
				viewer.Close()
				viewer = s.Watch(view.Cursor)
			},
		})
		read(t)
		require.LessOrEqual(t, s.feed.bytes, 2*feedBytes)
	})
}
