package tui

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/hangar-project/hangar/internal/protocol"
)

// The most room that the menu of projects takes.
const (
	menuRows  = 14
	menuWidth = 48
)

// projects is the menu that narrows the list to one project.
type projects struct {
	// all starts with the group without a name, which stands for every project.
	all, shown  []protocol.Group
	filter      textinput.Model
	cursor, top int
}

func (m *model) chooseProject() tea.Cmd {
	q := m.query()
	return m.task.start(m.ctx, func(ctx context.Context) finish {
		groups, err := m.Library.Projects(ctx, q)
		return m.unless(err, func() tea.Cmd {
			all := append([]protocol.Group{{}}, groups...)
			menu := &projects{all: all, shown: all, filter: newInput("/ ", "")}
			menu.filter.Blur()
			menu.cursor = max(0, slices.IndexFunc(all, func(g protocol.Group) bool { return g.Name == q.Project }))
			m.dialog = menu
			return nil
		})
	})
}

func (p *projects) input(m *model, msg tea.Msg) tea.Cmd {
	switch key, typing := keyOf(msg), p.filter.Focused(); {
	case key == "esc", !typing && (key == "q" || key == "p"):
		m.dialog = nil
	case key == "enter" && len(p.shown) > 0:
		m.dialog, m.list.project = nil, p.shown[p.cursor].Name
		m.list.restart()
	case !typing && key == "/":
		p.filter.Focus()
	case !typing, movesWhileTyping(key):
		p.cursor = clamp(p.cursor+motion(key, menuRows), 0, len(p.shown)-1)
	default:
		p.filter, _ = p.filter.Update(msg)
		typed := strings.ToLower(p.filter.Value())
		p.cursor, p.shown = 0, slices.DeleteFunc(slices.Clone(p.all), func(g protocol.Group) bool {
			return !strings.Contains(strings.ToLower(g.Name), typed)
		})
	}
	return nil
}

func (p *projects) draw(t theme, room size) (string, []string) {
	var lines []string
	if p.filter.Focused() {
		lines = append(lines, t.inputLine(&p.filter, room.width))
	}
	rows, width := min(menuRows, room.height-len(lines)), min(menuWidth, room.width)
	p.top = clamp(p.top, p.cursor-rows+1, p.cursor)
	for i, g := range window(p.shown, &p.top, rows) {
		text := "All projects"
		if g.Name != "" {
			text = t.spread(t.project(g.Name).on(t.line(g.Name)), t.dim.on(strconv.Itoa(g.Count)), width-2)
		}
		lines = append(lines, t.row(text, p.top+i == p.cursor, width))
	}
	if len(p.shown) == 0 && rows > 0 {
		lines = append(lines, t.dim.on("No projects match."))
	}
	return "Filter by project", lines
}

func (*projects) hints() []string { return []string{"enter choose", "/ find", "esc cancel"} }
