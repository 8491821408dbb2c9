package tui

import (
	"context"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/hangar-project/hangar/internal/protocol"
)

func (m *model) viewerInput(msg tea.Msg) tea.Cmd {
	v, key := m.viewer, keyOf(msg)
	if v.find.Focused() {
		return m.findInput(msg)
	}
	switch key {
	case "q", "esc", "left", "h", "v":
		v.load.stop()
		m.viewer = nil
	case "?":
		m.dialog = &help{}
	case "enter":
		return m.resume(v.session)
	case "c":
		return m.copyIDs([]protocol.Summary{v.session})
	case "o":
		v.restyle(m.viewerStyle(!v.style.detail))
	case "/":
		v.find.Reset()
		v.find.Focus()
	case "n":
		return m.findNext(forwards, false)
	case "N":
		return m.findNext(backwards, false)
	case "]":
		return m.nextPrompt(forwards)
	case "[":
		return m.nextPrompt(backwards)
	case "g", "home":
		return m.jump(forwards)
	case "G", "end":
		return m.jump(backwards)
	case "space":
		v.scroll(v.height)
	default:
		if by := motion(key, v.height); by != 0 {
			v.scroll(by)
		}
	}
	return nil
}

func (m *model) findInput(msg tea.Msg) tea.Cmd {
	v := m.viewer
	switch key := keyOf(msg); {
	case key == "esc", key == "backspace" && v.find.Value() == "":
		v.find.Blur()
		v.needle = nil
	case key == "enter":
		v.find.Blur()
		// From the end, where the viewer opens, everything is behind.
		if v.following {
			return m.findNext(backwards, false)
		}
		return m.findNext(forwards, false)
	default:
		v.find, _ = v.find.Update(msg)
		v.needle, v.hit = newNeedle(m.line(v.find.Value())), -1
	}
	return nil
}

// seek shows the first wanted page from a place on. It then calls arrive, or miss if there is none.
func (m *model) seek(place string, way direction, g goal, arrive func(), miss finish) tea.Cmd {
	v, s := m.viewer, m.viewer.style
	return m.task.start(m.ctx, func(ctx context.Context) finish {
		p, err := readPage(m.Library.Home(), v.session.ID, s, func(r reader) (protocol.Page, error) { return r.seek(ctx, place, way, g) })
		return m.unless(err, func() tea.Cmd {
			if m.notice = (notice{}); len(p.Items) == 0 {
				return miss()
			}
			current := v.style // the window may have changed meanwhile
			v.style = s
			v.show(p, way)
			v.restyle(current)
			arrive()
			return nil
		})
	})
}

// jump goes to the start of the log, or going backwards to its end.
func (m *model) jump(way direction) tea.Cmd {
	return m.seek("", way, goal{wanted: func(items []protocol.Item) bool { return len(items) > 0 }}, func() {}, func() tea.Cmd { return nil })
}

// next returns the first line after from that passes a test, or -1.
func (v *viewer) next(from int, way direction, test func(line) bool) int {
	for i := from + int(way); i >= 0 && i < len(v.lines); i += int(way) {
		if test(v.lines[i]) {
			return i
		}
	}
	return -1
}

// entry is the line just outside those held, from which to walk through all of them.
func (v *viewer) entry(way direction) int {
	if way == forwards {
		return -1
	}
	return len(v.lines)
}

func (v *viewer) matches(l line) bool { return len(v.needle.within(l)) > 0 }

func isPrompt(l line) bool { return l.prompt }

// findNext goes to the next match: among the lines held, then on through the log, and then from its other end.
func (m *model) findNext(way direction, wrapped bool) tea.Cmd {
	v, s, n := m.viewer, m.viewer.style, m.viewer.needle
	if n == nil {
		return nil
	}
	place := ""
	if !wrapped {
		from := v.hit
		if from < v.top || from >= v.top+v.height {
			if from = v.top - 1; way == backwards {
				from = min(len(v.lines), v.top+v.height)
			}
		}
		if hit := v.next(from, way, v.matches); hit >= 0 {
			v.hit = hit
			v.centre()
			return nil
		}
		place = v.edge(way)
	}
	wrapped = place == ""
	wanted := func(items []protocol.Item) bool {
		return n.mayBeIn(s, items) && slices.ContainsFunc(s.lines(items), func(l line) bool { return len(n.within(l)) > 0 })
	}
	m.say("Searching… Esc stops.")
	return m.seek(place, way, goal{cluesOf(n.text), wanted}, func() {
		v.hit = v.next(v.entry(way), way, v.matches)
		if v.centre(); wrapped {
			m.say("Went on from the other end.")
		}
	}, func() tea.Cmd {
		if !wrapped {
			return m.findNext(way, true)
		}
		if m.say("No match."); !s.detail {
			m.say("No match. Press o to include tool output and reasoning.")
		}
		return nil
	})
}

func (m *model) nextPrompt(way direction) tea.Cmd {
	v := m.viewer
	if at := v.next(v.top, way, isPrompt); at >= 0 {
		v.top, v.following = at, false
		return nil
	}
	if v.edge(way) == "" {
		return nil
	}
	wanted := func(items []protocol.Item) bool {
		return slices.ContainsFunc(items, func(item protocol.Item) bool { return item.Kind == protocol.KindUser && item.Parent == "" })
	}
	return m.seek(v.edge(way), way, goal{wanted: wanted}, func() { v.top = max(0, v.next(v.entry(way), way, isPrompt)) }, func() tea.Cmd { return nil })
}

func (m *model) viewerBox(box pane) []string {
	v := m.viewer
	var lines []string
	for i := v.top; i < min(len(v.lines), v.top+v.height); i++ {
		match := m.match
		if i == v.hit {
			match += reverse
		}
		lines = append(lines, v.lines[i].draw(v.needle, match))
	}
	if len(v.lines) == 0 {
		lines = []string{m.dim.on("This session has no messages.")}
	}
	return m.box(box, (m.blue + bold).on(m.line(v.session.Title)), v.position(), padded(lines))
}

// position goes by bytes outside the pages held, and by lines within them.
func (v *viewer) position() string {
	switch {
	case v.top >= v.bottom() && v.edge(forwards) == "":
		return "end"
	case v.top == 0 && v.edge(backwards) == "":
		return "start"
	}
	from, to := v.pages[0].from, v.pages[len(v.pages)-1].to
	return fmt.Sprintf("%.0f%%", 100*(from+(to-from)*float64(v.top)/float64(max(1, len(v.lines)))))
}

func (m *model) viewerFooter(width int) string {
	if m.viewer.find.Focused() {
		return m.inputLine(&m.viewer.find, width)
	}
	return m.hints(width, "q back", "/ find", "n/N next/previous", "[/] prompts", "o tool output", "enter resume", "g/G start/end", "? help")
}
