package tui

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// preview is the pane that tells of the selected session.
type preview struct {
	loaded
	id string
	// near holds the selected session and its neighbours, so that a step shows its preview in the same frame.
	near map[string]loaded
	load job
	// version counts the changes on disk.
	version int
	// expanded gives it the whole window.
	expanded bool
	// lines are the sections as last drawn, or nil.
	lines []string
	top   int
}

// loaded is a session's preview as of a version.
type loaded struct {
	protocol.Preview
	err  error
	asOf int
}

// loadPreview runs one load at a time, so a held arrow key skips the sessions that it passes.
func (m *model) loadPreview() tea.Cmd {
	p := &m.preview
	if session, _ := m.list.current(); session.ID != p.id {
		p.loaded, p.id, p.lines, p.top = p.near[session.ID], session.ID, nil, 0
	}
	if p.load.running() || m.viewer != nil || m.layout().preview.width == 0 {
		return nil
	}
	var wanted []string
	for _, step := range []int{0, 1, -1} {
		if session, ok := m.list.at(m.list.cursor + step); ok && !session.Remote {
			wanted = append(wanted, session.ID)
		}
	}
	maps.DeleteFunc(p.near, func(id string, _ loaded) bool { return !slices.Contains(wanted, id) })
	at := slices.IndexFunc(wanted, func(id string) bool {
		held, ok := p.near[id]
		return !ok || id == p.id && held.asOf != p.version
	})
	if at < 0 {
		return nil
	}
	id, version := wanted[at], p.version
	return p.load.start(m.ctx, func(ctx context.Context) finish {
		preview, err := m.Library.Preview(ctx, id)
		return func() tea.Cmd {
			if p.near[id] = (loaded{preview, err, version}); id == p.id {
				p.loaded, p.lines = p.near[id], nil
			}
			return nil
		}
	})
}

func (m *model) previewBox(box pane) []string {
	if box.width == 0 {
		return nil
	}
	p, width := &m.preview, box.inner().width-2
	var lines []string
	if session, ok := m.list.current(); ok {
		if p.lines == nil {
			p.lines = m.sections(width)
		}
		// The facts come from the list, so they are there before the rest has loaded.
		lines = append(m.facts(session, width), p.lines...)
	} else if m.list.cursor == 0 {
		lines = m.paragraph(m.dim, "Enter starts copilot in the current directory.", width)
	}
	shown, note := window(lines, &p.top, box.inner().height), ""
	if below := len(lines) - p.top - len(shown); below > 0 {
		note = fmt.Sprintf("↓ %d more", below)
		if !p.expanded {
			note += " · J/K scroll · tab expand"
		}
	}
	return m.box(box, (m.magenta + bold).on("Preview"), note, padded(shown))
}

func (m *model) facts(s protocol.Summary, width int) []string {
	lines := m.excerpt(bold, s.Title, width, 2)
	place := m.project(s.Project).on(m.line(s.Repository))
	if s.Branch != "" {
		place += m.dim.on("@") + m.line(s.Branch)
	}
	if place != "" && s.Cwd != "" && m.width(place+s.Cwd)+2 > width {
		lines, place = append(lines, place), ""
	}
	if place = strings.TrimSpace(place + "  " + m.dim.on(m.line(s.Cwd))); place != "" {
		lines = append(lines, place)
	}
	counts := m.dim.on(display.Count(s.Turns, "message") + " · " + display.Age(s.UpdatedAt, time.Now()))
	if sign, state, colour := m.status(s); state != "" {
		counts = sign + " " + colour.on(state) + "  " + counts
	}
	counts += m.tags(s.Tags)
	if id := m.dim.on(m.line(s.ID)); m.width(counts+id)+2 > width {
		lines = append(lines, counts, id)
	} else {
		lines = append(lines, counts+"  "+id)
	}
	if s.Remote {
		lines = append(append(lines, ""), m.paragraph(m.cyan, "This session is on the server. Opening it downloads it.", width)...)
	}
	return lines
}

// sections draws what has been loaded. Each is brief, so that all have a place, unless the pane is expanded.
func (m *model) sections(width int) []string {
	p, lines := &m.preview, []string{}
	messages, each, entries := 4, 3, 6
	if p.expanded {
		messages, each, entries = 24, 12, 200
	}
	add := func(title string, body []string) {
		if len(body) > 0 {
			lines = append(append(lines, "", (m.cyan+bold).on(title)), body...)
		}
	}
	list := func(title string, count int, draw func(i int) []string) {
		var body []string
		for i := range min(count, entries) {
			body = append(body, draw(i)...)
		}
		if count > entries {
			body = append(body, m.dim.on(fmt.Sprintf("and %d more", count-entries)))
		}
		add(fmt.Sprintf("%s (%d)", title, count), body)
	}
	// The list is about to lose a session that has gone.
	if p.err != nil && !errors.Is(p.err, home.ErrNotFound) {
		add("Error", m.paragraph(m.red, p.err.Error(), width))
	}
	add("Generated summary", m.excerpt(plain, p.Generated, width, each))
	add("Recent turns", m.recentTurns(width, messages, each))
	add("Plan", m.planLines(width, entries))
	list("Checkpoints", len(p.Checkpoints), func(i int) []string {
		c := p.Checkpoints[len(p.Checkpoints)-1-i]
		title := m.yellow.on(fmt.Sprint(c.Number, ". ")) + m.line(c.Title)
		return append([]string{title}, m.excerpt(m.dim, c.Overview, width, each/3)...)
	})
	list("Touched files", len(p.Files), func(i int) []string {
		path := m.line(p.Files[i])
		if inside, ok := strings.CutPrefix(path, p.Summary.Cwd+"/"); ok && p.Summary.Cwd != "" {
			path = inside
		}
		// A path's end says the most.
		if over := m.width(path) - width; over > 0 {
			path = m.method.TruncateLeft(path, over+1, "…")
		}
		return []string{path}
	})
	list("Refs", len(p.Refs), func(i int) []string {
		return []string{m.dim.on(m.line(p.Refs[i].Kind)) + " " + m.line(p.Refs[i].Value)}
	})
	return lines
}

func (m *model) recentTurns(width, messages, each int) (lines []string) {
	items := slices.DeleteFunc(slices.Clone(m.preview.Recent), func(item protocol.Item) bool {
		return item.Kind != protocol.KindUser && item.Kind != protocol.KindAssistant && item.Kind != protocol.KindError
	})
	for _, item := range items[max(0, len(items)-messages):] {
		sign, colour := m.speaker(item.Kind)
		for _, line := range m.excerpt(colour, item.Text, width-2, each) {
			lines, sign = append(lines, sign+line), "  "
		}
	}
	return lines
}

func (m *model) planLines(width, limit int) (lines []string) {
	for line := range strings.Lines(m.preview.Plan) {
		if len(lines) >= limit {
			return append(lines, m.dim.on("…"))
		}
		colour := plain
		switch line = strings.TrimSpace(line); {
		case strings.EqualFold(line, "# Plan"):
			continue // the section is called that already
		case strings.HasPrefix(line, "#"):
			line, colour = strings.TrimLeft(line, "# "), bold
		case strings.HasPrefix(line, "- [x]"), strings.HasPrefix(line, "- [X]"):
			line, colour = "✓"+line[5:], m.dim
		case strings.HasPrefix(line, "- [ ]"):
			line = "○" + line[5:]
		}
		lines = append(lines, m.excerpt(colour, line, width, max(1, limit/20))...)
	}
	return lines
}

// excerpt draws the start of untrusted text as one paragraph of at most limit lines, whatever its size.
func (t theme) excerpt(i ink, untrusted string, width, limit int) []string {
	const bytesPerCell = 8
	text := t.line(untrusted[:clamp(width*limit*bytesPerCell, 0, len(untrusted))])
	if text == "" {
		return nil
	}
	lines := t.wrap(text, width)
	if len(lines) > limit {
		lines[limit-1] = t.cut(lines[limit-1]+" "+lines[limit], width-1)
		lines[limit-1] = strings.TrimSuffix(lines[limit-1], "…") + "…"
		lines = lines[:limit]
	}
	for n, line := range lines {
		lines[n] = i.on(line)
	}
	return lines
}
