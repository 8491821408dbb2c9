package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"
)

// The two columns of the help. A line is a heading, or keys and what they do with a tab between.
const (
	helpLeft = `Sessions
enter	resume in its directory
n	new session
v →	view the transcript
r	rename
c	copy the id
P *	pin
t #	tag
x del	delete
space	select, for c P t x
a	select all that match

Transcript
/ n N	find, next, previous
[ ]	previous, next prompt
o	tool output and reasoning
q esc ←	back`
	helpRight = `Moving
↑↓ j k	up, down
ctrl+u/d	half a page
g G	top, bottom
J K	scroll the preview
tab	expand the preview
q ctrl+c	quit

Finding
/	search names and content
	repo: branch: tag: is:
p	filter by project
s	change the order
esc	clear

◐ working  ◆ waiting  ● live
✗ interrupted  ↓ on the server`
	helpColumn = 37
)

type help struct{ top, page int }

func (h *help) input(m *model, msg tea.Msg) tea.Cmd {
	if by := motion(keyOf(msg), h.page); by != 0 {
		h.top += by
	} else {
		m.dialog = nil
	}
	return nil
}

func (h *help) draw(t theme, room size) (string, []string) {
	column := func(text string) []string {
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			if keys, does, ok := strings.Cut(line, "\t"); ok {
				lines[i] = t.blue.on(t.fit(keys, 10)) + does
			} else {
				lines[i] = bold.on(line)
			}
		}
		return lines
	}
	lines, right := column(helpLeft), column(helpRight)
	if room.width < 2*helpColumn {
		lines = append(append(lines, ""), right...)
	} else {
		for i := range right {
			lines[i] = t.fit(lines[i], helpColumn+1) + right[i]
		}
	}
	h.page = room.height
	return "Help", window(lines, &h.top, room.height)
}

func (*help) hints() []string { return []string{"↑↓ scroll", "esc close"} }
