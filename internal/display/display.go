// Package display makes values fit to be shown in a terminal.
package display

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// Text returns text that can neither command a terminal nor reorder what is around it. Escape sequences,
// control characters and bidirectional controls are dropped. Newlines and tabs stay.
func Text(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && (printable(r) != r || r == utf8.RuneError) }) {
		return text
	}
	var safe strings.Builder
	safe.Grow(len(text))
	for line := range strings.Lines(strings.ToValidUTF8(text, "\uFFFD")) {
		line, ended := strings.CutSuffix(line, "\n")
		// Line by line, so that a sequence which is never closed hides no more than that.
		if strings.Contains(line, "\x1b") {
			line = ansi.Strip(line)
		}
		safe.WriteString(strings.Map(printable, line))
		if ended {
			safe.WriteByte('\n')
		}
	}
	return safe.String()
}

func printable(r rune) rune {
	switch {
	case r == '\t', r >= ' ' && r <= '~':
		return r
	case unicode.In(r, unicode.Zl, unicode.Zp):
		return ' '
	case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
		return -1
	}
	return r
}

// Line is Text on one line, with single spaces between its words.
func Line(text string) string { return strings.Join(strings.Fields(Text(text)), " ") }

// Count is a number with its noun, such as "1 session" or "2 sessions".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Age says in at most 8 characters how long before now a time in Unix milliseconds was.
func Age(at int64, now time.Time) string {
	const day = 24 * time.Hour
	switch age := now.Sub(time.UnixMilli(at)); {
	case at <= 0:
		return "-"
	case age < time.Minute:
		return "just now"
	case age < time.Hour:
		return fmt.Sprintf("%dm ago", age/time.Minute)
	case age < day:
		return fmt.Sprintf("%dh ago", age/time.Hour)
	case age < 60*day:
		return fmt.Sprintf("%dd ago", age/day)
	case age < 730*day:
		return fmt.Sprintf("%dmo ago", age/(30*day))
	default:
		return fmt.Sprintf("%dy ago", age/(365*day))
	}
}
