package tui

import (
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
)

// dialog is a sheet at the foot of the screen, which takes all input while it is open.
type dialog interface {
	input(m *model, msg tea.Msg) tea.Cmd
	// draw returns a title, and lines that fit in room.
	draw(t theme, room size) (title string, lines []string)
	hints() []string
}

// dialogLines draws the open dialog in at most height lines.
func (m *model) dialogLines(height int) []string {
	box := pane{size: size{m.screen.width, height}}
	room := size{box.inner().width - 2, box.inner().height}
	if !box.bordered() {
		room.height--
	}
	title, lines := m.dialog.draw(m.theme, size{room.width, max(1, room.height)})
	title, lines = (m.yellow + bold).on(title), padded(lines)
	if box.bordered() {
		box.height = max(borderHeight, len(lines)+2)
		return m.box(box, title, "", lines)
	}
	if room.height > 0 {
		lines = append([]string{title}, lines...)
	}
	box.height = min(height, len(lines))
	return m.box(box, title, "", lines)
}

// confirm asks before something that cannot be undone. Only y agrees, so a repeated Enter does no harm.
type confirm struct {
	title, text string
	// verb says what y does.
	verb string
	yes  func() tea.Cmd
}

func (c *confirm) input(m *model, msg tea.Msg) tea.Cmd {
	switch keyOf(msg) {
	case "y", "Y":
		m.dialog = nil
		return c.yes()
	case "n", "N", "q", "esc":
		m.dialog = nil
	}
	return nil
}

func (c *confirm) draw(t theme, room size) (string, []string) {
	lines := t.paragraph(plain, c.text, room.width)
	return c.title, lines[:min(len(lines), room.height)]
}

func (c *confirm) hints() []string { return []string{"y " + c.verb, "n cancel"} }

// prompt asks for a line of text. It stays open until submit has succeeded, so an error loses nothing typed.
type prompt struct {
	title, text string
	// verb says what Enter does.
	verb   string
	field  textinput.Model
	submit func(value string) tea.Cmd
}

func (p *prompt) input(m *model, msg tea.Msg) tea.Cmd {
	switch keyOf(msg) {
	case "enter":
		return p.submit(p.field.Value())
	case "esc":
		m.dialog = nil
	default:
		p.field, _ = p.field.Update(msg)
	}
	return nil
}

func (p *prompt) draw(t theme, room size) (string, []string) {
	lines := append(t.paragraph(t.dim, p.text, room.width), "")
	return p.title, append(lines[:min(len(lines), room.height-1)], t.inputLine(&p.field, room.width))
}

func (p *prompt) hints() []string { return []string{"enter " + p.verb, "ctrl+u erase", "esc cancel"} }
