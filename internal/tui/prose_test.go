package tui

import (
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hangar-project/hangar/internal/protocol"
)

func TestWrappingLosesNothingAndFitsTheWidth(t *testing.T) {
	pieces := []string{"a", "word", "long-hyphen-ated", strings.Repeat("x", 30), " ", "  ", "\n", "\t", "-", "数据", "🚀", "e\u0301", "❤️", "\x1b[31m", "\u202e", "\x9b"}
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "text"), "")
		method := rapid.SampledFrom([]ansi.Method{ansi.WcWidth, ansi.GraphemeWidth}).Draw(t, "method")
		s := style{theme: newTheme(true, true, method), columns: rapid.IntRange(8, 60).Draw(t, "columns")}
		var shown strings.Builder
		for _, l := range s.lines([]protocol.Item{{Kind: protocol.KindAssistant, Text: text}}) {
			require.LessOrEqual(t, s.width(strings.TrimRight(l.margin+l.text, " ")), s.columns)
			require.True(t, strings.HasPrefix(l.rest, l.text), "matches would be marked in the wrong place")
			require.False(t, strings.ContainsFunc(l.text, unicode.IsControl))
			shown.WriteString(l.text)
		}
		require.Equal(t, strings.Join(strings.Fields(s.text(text)), ""), strings.Join(strings.Fields(shown.String()), ""))
	})
}

func TestAPhraseIsFoundAcrossAWrap(t *testing.T) {
	s := style{theme: newTheme(true, false, ansi.WcWidth), columns: 12}
	lines := s.lines([]protocol.Item{{Kind: protocol.KindAssistant, Text: "the quick brown fox"}})
	require.Equal(t, "the quick", lines[1].text)
	require.Equal(t, [][]int{{4, 9}}, newNeedle("Quick Brown").within(lines[1]))
}
