package tui

import (
	"strings"

	"charm.land/lipgloss/v2"
)

// The smallest windows that have room for each feature.
const (
	sideBySideWidth = 100
	stackedHeight   = 18
	borderWidth     = 30
	borderHeight    = 6
	headerHeight    = 5
)

type size struct{ width, height int }

// pane is a part of the screen. The zero pane is hidden.
type pane struct {
	x, y int
	size
}

func (p pane) holds(x, y int) bool {
	return x >= p.x && x < p.x+p.width && y >= p.y && y < p.y+p.height
}

func (p pane) bordered() bool { return p.width >= borderWidth && p.height >= borderHeight }

// inner is the pane without its border.
func (p pane) inner() pane {
	if !p.bordered() {
		return p
	}
	return pane{p.x + 1, p.y + 1, size{p.width - 2, p.height - 2}}
}

// layout divides the screen. The body is all but the header and the footer, and the others share it.
type layout struct{ body, list, preview pane }

func (m *model) layout() layout {
	body := pane{size: size{m.screen.width, max(1, m.screen.height-1)}}
	if m.screen.height >= headerHeight {
		body.y, body.height = 1, body.height-1
	}
	l := layout{body: body, list: body}
	switch {
	case m.preview.expanded:
		l.list, l.preview = pane{}, body
	case body.width >= sideBySideWidth:
		l.list.width = body.width * 56 / 100
		l.preview = pane{l.list.width, body.y, size{body.width - l.list.width, body.height}}
	case body.height >= stackedHeight:
		l.list.height = (body.height + 2) / 2
		l.preview = pane{0, body.y + l.list.height, size{body.width, body.height - l.list.height}}
	}
	return l
}

// box draws lines so that they fill a pane exactly. The title and the note sit in its border, if it has one.
func (t theme) box(p pane, title, note string, lines []string) []string {
	inner, edge := p.inner(), lipgloss.RoundedBorder()
	left, right := t.border.on(edge.Left), t.border.on(edge.Right)
	if !p.bordered() {
		left, right = "", ""
	}
	drawn := make([]string, inner.height)
	for i := range drawn {
		if i < len(lines) {
			drawn[i] = lines[i]
		}
		drawn[i] = left + t.fit(drawn[i], inner.width) + right
	}
	if !p.bordered() {
		return drawn
	}
	rule := func(label string) (string, string) {
		if label != "" {
			label = " " + t.cut(label, inner.width-4) + " "
		}
		return label, strings.Repeat(edge.Top, max(0, inner.width-1-t.width(label)))
	}
	title, afterTitle := rule(title)
	note, beforeNote := rule(t.dim.on(note))
	top := t.border.on(edge.TopLeft+edge.Top) + title + t.border.on(afterTitle+edge.TopRight)
	bottom := t.border.on(edge.BottomLeft+beforeNote) + note + t.border.on(edge.Bottom+edge.BottomRight)
	return append(append([]string{top}, drawn...), bottom)
}

// padded moves lines off the left border.
func padded(lines []string) []string {
	moved := make([]string, len(lines))
	for i, line := range lines {
		moved[i] = " " + line
	}
	return moved
}

// window returns height lines from *top, which it first brings within bounds.
func window[T any](lines []T, top *int, height int) []T {
	*top = clamp(*top, 0, len(lines)-height)
	return lines[*top:min(len(lines), *top+max(0, height))]
}
