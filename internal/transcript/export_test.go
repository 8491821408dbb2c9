package transcript_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

func turnsLog(n int, answer, output string) string {
	quoted, _ := json.Marshal(output)
	var log strings.Builder
	for i := range n {
		fmt.Fprintln(&log, saying(fmt.Sprint("u", i), "user.message", fmt.Sprint("prompt ", i)))
		fmt.Fprintln(&log, logLine(fmt.Sprint("s", i), "tool.execution_start", fmt.Sprintf(`{"toolCallId":"c%d","toolName":"bash","arguments":{"command":"make"}}`, i)))
		fmt.Fprintln(&log, logLine(fmt.Sprint("d", i), "tool.execution_complete", fmt.Sprintf(`{"toolCallId":"c%d","success":true,"result":{"content":%s}}`, i, quoted)))
		fmt.Fprintln(&log, saying(fmt.Sprint("a", i), "assistant.message", answer))
	}
	return log.String()
}

func exported(t *testing.T, log string, e transcript.Export) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, logOf(log).Export(t.Context(), &out, e))
	return out.String()
}

func TestExportHasEveryItemOnceAndUnclipped(t *testing.T) {
	output := strings.Repeat("x", 2*protocol.MaxOutputBytes)
	log := turnsLog(50, "done", output) + saying("u0", "user.message", "prompt 0") + "\n"
	for tail, turns := range map[int]int{0: 50, 99: 50} {
		var document struct{ Items []protocol.Item }
		require.NoError(t, json.Unmarshal([]byte(exported(t, log, transcript.Export{Format: "json", Tail: tail})), &document))
		require.Len(t, document.Items, 3*turns)
		assert.Equal(t, output, document.Items[1].Text)
	}
}

func TestExportOfTheLastTurns(t *testing.T) {
	text := exported(t, turnsLog(50, "done", strings.Repeat("x", 30_000)), transcript.Export{Format: "md", Tail: 20})
	assert.Equal(t, 20, strings.Count(text, "## You"))
	assert.Contains(t, text, "prompt 30\n")
	assert.NotContains(t, text, "prompt 29\n")
}

func TestExportKeepsTextAsText(t *testing.T) {
	const hostile = "**bold** <script>alert(1)</script> [x](javascript:alert(2)) \x1b[2J\u009b\n\n<img src=x onerror=alert(3)>"
	log := turnsLog(1, hostile, "```\n</pre><b>")
	for _, format := range []string{"md", "json", "html"} {
		text := exported(t, log, transcript.Export{Format: format, Title: "</title>\x07"})
		assert.False(t, strings.ContainsAny(text, "\x1b\x07\u009b"), format)
	}
	page := exported(t, log, transcript.Export{Format: "html", Title: "</title><i>"})
	for _, markup := range []string{"<script", "<img", "<b>", "<i>", "javascript:"} {
		assert.NotContains(t, page, markup)
	}
	assert.Contains(t, page, "<strong>bold</strong> &lt;script&gt;alert(1)")
	assert.Contains(t, page, "&lt;img src=x")
	assert.Contains(t, exported(t, log, transcript.Export{Format: "md"}), "``````\n$ make\n```\n</pre><b>\n``````\n")
}

func TestPassagesHoldMessagesAndCommandsByTurn(t *testing.T) {
	log := logOf(turnsLog(2, "done", "tool output"))
	var got []string
	for passage, err := range transcript.Passages(log.Records(0), transcript.Place{}) {
		require.NoError(t, err)
		page, err := log.From(passage.Turn, 1)
		require.NoError(t, err)
		got = append(got, page.Items[0].ID+" "+passage.Text)
	}
	assert.Equal(t, []string{"u0 prompt 0\nmake\ndone\n", "u1 prompt 1\nmake\ndone\n"}, got)
}
