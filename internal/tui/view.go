package tui

import (
	"cmp"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/hangar-project/hangar/internal/display"
)

func (m *model) View() tea.View {
	view := tea.View{AltScreen: true, MouseMode: tea.MouseModeCellMotion}
	if m.screen.width == 0 {
		return view
	}
	l := m.layout()
	var lines []string
	if l.body.y > 0 {
		lines = append(lines, m.header())
	}
	lines = append(lines, m.body(l)...)
	// What is at the foot covers the body, so that nothing moves when it comes and goes.
	foot := m.footer()
	foot = foot[:min(len(foot), m.screen.height)]
	if m.dialog != nil {
		foot = append(m.dialogLines(m.screen.height-len(foot)), foot...)
	}
	if m.screen.height > 1 || m.dialog != nil {
		lines = append(lines[:m.screen.height-len(foot)], foot...)
	}
	view.Content = strings.Join(lines, "\n")
	return view
}

func (m *model) header() string {
	left := (m.magenta + bold).on(" hangar") + "  "
	if m.viewer != nil {
		return m.fit(left+m.dim.on(m.line(m.viewer.session.ID)), m.screen.width)
	}
	left += display.Count(m.list.Total, "session")
	if m.list.project != "" {
		left += " in " + m.project(m.list.project).on(m.line(m.list.project))
	}
	if len(m.chosen) > 0 {
		left += (m.magenta + bold).on(fmt.Sprintf("  %d selected", len(m.chosen)))
	}
	if m.list.Indexing > 0 {
		left += m.yellow.on(fmt.Sprintf("  indexing, %d to go", m.list.Indexing))
	}
	order := "updated"
	if m.searching() {
		order = "best match"
	}
	return m.spread(left, m.dim.on("sort: ")+m.cyan.on(cmp.Or(string(m.list.sort), order))+" ", m.screen.width)
}

func (m *model) body(l layout) []string {
	if m.viewer != nil {
		return m.viewerBox(l.body)
	}
	position := ""
	if m.list.cursor > 0 && m.list.Total > 0 {
		position = fmt.Sprintf("%d/%d", m.list.cursor, m.list.Total)
	}
	lines := m.box(l.list, (m.blue + bold).on("Sessions"), position, m.listLines(l.list.inner().width))
	preview := m.previewBox(l.preview)
	if l.preview.x == 0 {
		return append(lines, preview...)
	}
	for i := range lines {
		lines[i] += preview[i]
	}
	return lines
}

func (m *model) footer() []string {
	width := m.screen.width - 1
	var line string
	switch {
	case m.notice.failed:
		return padded(m.paragraph(m.red+bold, "Error: "+m.notice.text, width))
	case m.notice.text != "":
		line = m.green.on(m.line(m.notice.text))
	case m.dialog != nil:
		line = m.hints(width, m.dialog.hints()...)
	case m.viewer != nil:
		line = m.viewerFooter(width)
	case m.search.Focused():
		hints := m.hints(width/2, "enter done", "↑↓ move", "esc clear")
		line = m.spread(m.inputLine(&m.search, width-m.width(hints)-1), hints, width)
	case m.searching():
		line = m.cut(m.orange.on("/ "+m.line(m.search.Value())), width/2) + "  "
		line += m.hints(width-m.width(line), "enter resume", "v view match", "esc clear", "? help")
	case len(m.chosen) > 0:
		line = m.hints(width, "space select", "x delete", "P pin", "t tag", "c copy ids", "esc clear", "? help")
	case m.preview.expanded:
		line = m.hints(width, "↑↓ scroll", "tab back", "enter resume", "v view", "? help")
	default:
		line = m.hints(width, "enter resume", "/ search", "n new", "v view", "p project", "s sort", "q quit",
			"r rename", "x delete", "c copy id", "P pin", "t tag", "space select", "? help")
	}
	return []string{" " + m.cut(line, width)}
}

// hints draws as many as fit of some hints, each a key and what it does. The last one always stays.
func (t theme) hints(width int, hints ...string) string {
	draw := func(hint string) string {
		key, does, _ := strings.Cut(hint, " ")
		return (t.blue + bold).on(key) + " " + t.dim.on(does)
	}
	line, last := "", hints[len(hints)-1]
	width -= t.width(last)
	for _, hint := range hints[:len(hints)-1] {
		if width -= t.width(hint) + 2; width < 0 {
			break
		}
		line += draw(hint) + "  "
	}
	return line + draw(last)
}
