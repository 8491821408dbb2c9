package tui

import (
	"hash/crc32"
	"regexp"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/hangar-project/hangar/internal/display"
)

// ink is the escape sequence of a style. A frame has hundreds of cells, and a lipgloss.Style would measure each
// of them again, and by one method of measuring only.
type ink string

const (
	plain   ink = ""
	bold    ink = "\x1b[1m"
	italic  ink = "\x1b[3m"
	reverse ink = "\x1b[7m"
)

func (i ink) on(text string) string {
	if i == plain || text == "" {
		return text
	}
	return string(i) + text + ansi.ResetStyle
}

// under lays i beneath text that has inks of its own.
func (i ink) under(text string) string {
	return i.on(strings.ReplaceAll(text, ansi.ResetStyle, ansi.ResetStyle+string(i)))
}

// theme is how to draw on one terminal.
type theme struct {
	blue, cyan, green, yellow, orange, red, magenta, teal ink
	dim, border, selected, match                          ink
	// method must be the renderer's own, or columns drift.
	method ansi.Method
}

// newTheme returns Tokyo Night, or its Day variant on a light background. Ordinary text keeps the terminal's own
// colour, so it is readable even if the terminal does not tell its background.
func newTheme(dark, colour bool, method ansi.Method) theme {
	if !colour {
		return theme{selected: reverse, match: bold + "\x1b[4m", method: method}
	}
	choose := lipgloss.LightDark(dark)
	fg := func(night, day string) ink {
		return ink(ansi.Style{}.ForegroundColor(choose(lipgloss.Color(day), lipgloss.Color(night))).String())
	}
	t := theme{
		blue: fg("#7aa2f7", "#2e7de9"), cyan: fg("#7dcfff", "#007197"), green: fg("#9ece6a", "#587539"),
		yellow: fg("#e0af68", "#8c6c3e"), orange: fg("#ff9e64", "#b15c00"), red: fg("#f7768e", "#f52a65"),
		magenta: fg("#bb9af7", "#9854f1"), teal: fg("#73daca", "#387068"),
		dim: fg("#737aa2", "#68709a"), border: fg("#3b4261", "#a8aecb"),
		selected: ink(ansi.Style{}.BackgroundColor(choose(lipgloss.Color("#c4c8da"), lipgloss.Color("#292e42"))).String()),
		method:   method,
	}
	t.match = t.orange + bold + "\x1b[4m"
	return t
}

// project gives each project a colour that is the same from run to run.
func (t theme) project(name string) ink {
	inks := []ink{t.blue, t.green, t.magenta, t.orange, t.cyan, t.yellow, t.teal, t.red}
	return inks[crc32.ChecksumIEEE([]byte(name))%uint32(len(inks))]
}

func (t theme) line(untrusted string) string { return t.steady(display.Line(untrusted)) }

func (t theme) text(untrusted string) string {
	return t.steady(strings.ReplaceAll(display.Text(untrusted), "\t", "    "))
}

var emojiModifier = regexp.MustCompile(`[\x{FE0F}\x{1F3FB}-\x{1F3FF}]|\x{200D}\p{So}`)

// steady reduces a composed emoji to its base. Terminals disagree on how wide those are, unless they say that
// they measure by grapheme.
func (t theme) steady(text string) string {
	if t.method == ansi.GraphemeWidth || !strings.ContainsFunc(text, func(r rune) bool { return r >= '\u200d' }) {
		return text
	}
	return emojiModifier.ReplaceAllString(text, "")
}

func (t theme) width(text string) int { return t.method.StringWidth(text) }

// cut shortens text to at most width cells.
func (t theme) cut(text string, width int) string {
	if width <= 0 {
		return ""
	}
	return t.method.Truncate(text, width, "…")
}

// fit makes text exactly width cells.
func (t theme) fit(text string, width int) string {
	has := t.width(text)
	if has > width {
		text = t.cut(text, width)
		has = t.width(text)
	}
	return text + strings.Repeat(" ", max(0, width-has))
}

// spread puts left and right at the ends of width cells. Left gives way, unless that would leave too little of it.
func (t theme) spread(left, right string, width int) string {
	room := width - t.width(right) - 1
	if right == "" || room < width/3 {
		return t.fit(left, width)
	}
	return t.fit(left, room) + " " + right
}

// wrap breaks safe text into lines of at most width cells.
func (t theme) wrap(text string, width int) []string {
	width = max(width, 2)
	// Wrap lets spaces and hyphens overhang, and what overhangs a pane is cut off.
	return strings.Split(t.method.Hardwrap(t.method.Wrap(text, width, ""), width, true), "\n")
}

// paragraph wraps untrusted text, in one ink.
func (t theme) paragraph(i ink, untrusted string, width int) []string {
	lines := t.wrap(t.text(untrusted), width)
	for n, line := range lines {
		lines[n] = i.on(line)
	}
	return lines
}
