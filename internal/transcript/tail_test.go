package transcript_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// withOutput is a turn whose tool gave an output, which is the inside of a JSON string.
func withOutput(escaped string) transcript.Log {
	return logOf(strings.Join([]string{
		saying("a", "user.message", "run it"),
		logLine("b", "tool.execution_start", `{"toolCallId":"c","toolName":"bash","arguments":{"command":"make"}}`),
		logLine("d", "tool.execution_complete", `{"toolCallId":"c","result":{"content":"`+escaped+`"},"success":true}`),
		saying("e", "assistant.message", "done"), "",
	}, "\n"))
}

func tailItems(t require.TestingT, log transcript.Log) []protocol.Item {
	records, _, err := log.Tail(10)
	require.NoError(t, err)
	var r transcript.Reducer
	for _, record := range records {
		r.Apply(record.Event)
	}
	return r.Items()
}

func TestALongOutputKeepsItsEndsAndCountsTheRest(t *testing.T) {
	units := rapid.SampledFrom([]string{"a", "é", "回", `\n`, `\\`, `\"`, `\\u0041`, `\u001b`, `\u56de`, `\ud83d\ude00`, `\ud83d`})
	rapid.Check(t, func(t *rapid.T) {
		pattern := strings.Join(rapid.SliceOfN(units, 1, 5).Draw(t, "pattern"), "")
		escaped := "start" + strings.Repeat(pattern, rapid.IntRange(140_000, 200_000).Draw(t, "bytes")/len(pattern)) + "end"
		var text string
		require.NoError(t, json.Unmarshal([]byte(`"`+escaped+`"`), &text))
		const half = protocol.MaxOutputBytes / 2
		head, tail := strings.ToValidUTF8(text[:half], ""), strings.ToValidUTF8(text[len(text)-half:], "")
		want := fmt.Sprintf("%s\n… %d bytes not shown …\n%s", head, len(text)-len(head)-len(tail), tail)

		log := withOutput(escaped)
		require.Equal(t, want, tailItems(t, log)[1].Text)
		page, err := log.From(transcript.Place{Event: "a"}, 10)
		require.NoError(t, err)
		require.Equal(t, want, page.Items[1].Text)

		var exported strings.Builder
		require.NoError(t, log.Export(t.Context(), &exported, transcript.Export{Format: "json"}))
		var document struct{ Items []protocol.Item }
		require.NoError(t, json.Unmarshal([]byte(exported.String()), &document))
		require.Equal(t, text, document.Items[1].Text)
	})
}

func TestAHugeOutputIsInMemoryOnce(t *testing.T) {
	log := withOutput(strings.Repeat(`a line\n`, 3<<20))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	items := tailItems(t, log)
	runtime.ReadMemStats(&after)
	assert.Len(t, items, 3)
	assert.Less(t, float64(after.TotalAlloc-before.TotalAlloc), 1.3*float64(log.Size()))

	shown, err := log.ToolItem("c")
	require.NoError(t, err)
	assert.True(t, shown.Tool.Clipped)
	assert.InDelta(t, protocol.MaxShownBytes, len(shown.Text), 100)
}

func TestPagingBackCrossesLinesAndDamageOfAnyLength(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var text strings.Builder
		var want, got []string
		for i, kilobytes := range rapid.SliceOfN(rapid.SampledFrom([]int{0, 0, 0, 2, 70, 200}), 1, 10).Draw(t, "sizes") {
			id := fmt.Sprint("e", i)
			line := saying(id, "user.message", strings.Repeat(strings.Repeat("x", 1022)+"\n", kilobytes))
			if rapid.Bool().Draw(t, "raw newlines") {
				line = strings.ReplaceAll(line, `\n`, "\n")
			}
			text.WriteString(line + rapid.SampledFrom([]string{"\n", "\n", ""}).Draw(t, "ending"))
			want = append(want, id)
		}
		log := logOf(text.String())
		last, err := log.Last()
		require.NoError(t, err)
		require.Equal(t, want[len(want)-1], last.ID)
		for more := true; more; {
			records, start, err := log.Tail(3)
			require.NoError(t, err)
			var ids []string
			for _, record := range records {
				ids = append(ids, record.Event.ID)
			}
			got, log, more = append(ids, got...), transcript.NewLog(log, start.Offset), start.Event != ""
		}
		require.Equal(t, want, got)
	})
}
