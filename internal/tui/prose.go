package tui

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// line is one line of a transcript.
type line struct {
	// margin is drawn already, and text is to be drawn in ink.
	margin, text string
	ink          ink
	// rest runs from the start of text to the end of its paragraph, so that a phrase is found across a wrap.
	rest string
	// prompt is set on the first line of what the user said.
	prompt bool
	// item is the item's id, on its first line, if the item is shown in every style.
	item string
}

// style is all that decides how a transcript is broken into lines.
type style struct {
	theme
	columns int
	// detail shows tool output and reasoning.
	detail bool
}

func (t theme) speaker(kind protocol.ItemKind) (sign string, text ink) {
	switch kind {
	case protocol.KindUser:
		return (t.blue + bold).on("❯ "), t.blue + bold
	case protocol.KindAssistant:
		return t.magenta.on("● "), plain
	case protocol.KindError:
		return t.red.on("! "), t.red
	}
	return "  ", t.dim + italic
}

// block is a run of an item's text that is drawn alike.
type block struct {
	sign, text string
	ink        ink
	markup     markup
}

type markup int

const (
	none markup = iota
	markdown
	diff
)

// blocks returns the text of an item that is shown.
func (s style) blocks(item protocol.Item) []block {
	if item.Kind == protocol.KindReasoning && !s.detail {
		return nil
	}
	if item.Tool == nil {
		b := block{text: transcript.WithAttachments(item)}
		if b.sign, b.ink = s.speaker(item.Kind); item.Kind == protocol.KindAssistant {
			b.markup = markdown
		}
		return []block{b}
	}
	tool := item.Tool
	call := block{sign: s.green.on("✓ "), ink: s.dim, text: tool.Name + "  " + cmp.Or(tool.Command, tool.Path, tool.Title, tool.Arguments)}
	switch {
	case item.Status == protocol.ItemRunning:
		call.sign = s.blue.on("◐ ")
	case tool.ExitCode != nil && *tool.ExitCode != 0:
		call.sign, call.text = s.red.on("✗ "), fmt.Sprintf("%s  (exit %d)", call.text, *tool.ExitCode)
	case item.Status != protocol.ItemDone:
		call.sign, call.text = s.red.on("✗ "), fmt.Sprintf("%s  (%s)", call.text, item.Status)
	}
	if !s.detail {
		return []block{call}
	}
	blocks := []block{call, {sign: "  ", text: item.Text}, {sign: "  ", text: tool.Diff, markup: diff}}
	if tool.Clipped {
		blocks = append(blocks, block{sign: "  ", ink: s.dim + italic, text: "Shortened. hangar show prints all of it."})
	}
	return blocks
}

func (s style) lines(items []protocol.Item) (lines []line) {
	for i, item := range items {
		indent := ""
		if item.Parent != "" {
			indent = s.border.on("  │ ")
		}
		var drawn []line
		for _, b := range s.blocks(item) {
			drawn = s.appendBlock(drawn, indent, b)
		}
		if len(drawn) == 0 {
			continue
		}
		drawn[0].prompt = item.Kind == protocol.KindUser && item.Parent == ""
		if item.Kind != protocol.KindReasoning {
			drawn[0].item = item.ID
		}
		// Calls that follow each other stay together.
		if i == 0 || item.Tool == nil || items[i-1].Tool == nil || s.detail {
			lines = append(lines, line{})
		}
		lines = append(lines, drawn...)
	}
	return lines
}

func (s style) appendBlock(lines []line, indent string, b block) []line {
	sign, fenced := b.sign, false
	room := s.columns - s.width(indent) - 2
	for paragraph := range strings.Lines(strings.Trim(s.text(b.text), "\n")) {
		rest, colour := strings.TrimRight(paragraph, " \n"), b.ink
		switch {
		case b.markup == markdown && strings.HasPrefix(strings.TrimSpace(rest), "```"):
			fenced, colour = !fenced, s.dim
		case fenced:
			colour = s.teal
		case b.markup == markdown && strings.HasPrefix(rest, "#"):
			colour = s.cyan + bold
		case b.markup == diff && strings.HasPrefix(rest, "+"):
			colour = s.green
		case b.markup == diff && strings.HasPrefix(rest, "-"):
			colour = s.red
		}
		for _, text := range s.wrap(rest, room) {
			rest = rest[max(0, strings.Index(rest, text)):]
			lines = append(lines, line{margin: indent + sign, text: text, ink: colour, rest: rest})
			rest, sign = strings.TrimPrefix(rest, text), "  "
		}
	}
	return lines
}

// needle is what to find in a transcript, in any case.
type needle struct {
	text    string
	pattern *regexp.Regexp
}

func newNeedle(safe string) *needle {
	if safe == "" {
		return nil
	}
	return &needle{safe, regexp.MustCompile("(?i)" + regexp.QuoteMeta(safe))}
}

// within returns the matches that start on a line.
func (n *needle) within(l line) (spans [][]int) {
	if n == nil {
		return nil
	}
	for _, span := range n.pattern.FindAllStringIndex(l.rest[:min(len(l.rest), len(l.text)+2*len(n.text))], -1) {
		if span[0] < len(l.text) {
			spans = append(spans, []int{span[0], min(span[1], len(l.text))})
		}
	}
	return spans
}

// mayBeIn is a test that is far cheaper than breaking items into lines.
func (n *needle) mayBeIn(s style, items []protocol.Item) bool {
	lower := strings.ToLower(n.text)
	for _, item := range items {
		for _, b := range s.blocks(item) {
			if strings.Contains(strings.ToLower(s.text(b.text)), lower) {
				return true
			}
		}
	}
	return false
}

func (l line) draw(n *needle, match ink) string {
	var drawn strings.Builder
	drawn.WriteString(l.margin)
	at := 0
	for _, span := range n.within(l) {
		drawn.WriteString(l.ink.on(l.text[at:span[0]]) + match.on(l.text[span[0]:span[1]]))
		at = span[1]
	}
	return drawn.String() + l.ink.on(l.text[at:])
}
