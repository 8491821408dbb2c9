package tui

import (
	"fmt"
	"strings"
	"time"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/protocol"
)

// The widths of a row at which it gains a column.
const (
	projectFrom = 44
	countFrom   = 70
	branchFrom  = 100
)

// rowHeight is 2 when there are snippets to show, and room for them.
func (m *model) rowHeight() int {
	if len(m.list.Sessions) > 0 && m.list.Sessions[0].Match != nil && m.layout().list.inner().height >= 6 {
		return 2
	}
	return 1
}

func (m *model) listRows() int { return max(1, m.layout().list.inner().height/m.rowHeight()) }

func (m *model) listLines(width int) []string {
	l, now, tall := &m.list, time.Now(), m.rowHeight() == 2
	projectWidth := 0
	if width >= projectFrom {
		for _, s := range l.Sessions {
			projectWidth = max(projectWidth, m.width(s.Project))
		}
		projectWidth = min(projectWidth, width/5+2)
	}
	var lines []string
	for row := l.top; row < l.top+m.listRows() && row <= l.Total; row++ {
		first, second := m.dim.on("  …"), ""
		if row == 0 {
			first = (m.green + bold).on("+ New Session")
		} else if s, ok := l.at(row); ok {
			first, second = m.sessionRow(s, width-1, projectWidth, now), "  "+m.snippet(s.Match)
		}
		lines = append(lines, m.row(first, row == l.cursor, width))
		if tall {
			lines = append(lines, m.row(second, row == l.cursor && row > 0, width))
		}
	}
	if l.Total == 0 {
		lines = append(append(lines, ""), m.emptyList(width)...)
	}
	return lines
}

// row draws a line of a menu. The bar shows the selection where colours cannot.
func (t theme) row(text string, selected bool, width int) string {
	if selected {
		return t.selected.under(t.blue.on("▌") + t.fit(text, width-1))
	}
	return " " + text
}

func (m *model) emptyList(width int) []string {
	text := "No sessions yet. Press n to start one."
	switch {
	case m.list.err != nil:
		return m.paragraph(m.red, m.list.err.Error(), width)
	case m.list.outdated:
		text = "Loading…"
	case m.list.Indexing > 0:
		text = "Nothing so far. Sessions are still being indexed."
	case m.searching() || m.list.project != "":
		text = "No sessions match. Esc clears the search."
	}
	return m.paragraph(m.dim, " "+text, width)
}

func (m *model) sessionRow(s protocol.Summary, width, projectWidth int, now time.Time) string {
	sign, state, colour := m.status(s)
	if _, chosen := m.chosen[s.ID]; chosen {
		sign = (m.magenta + bold).on("✓")
	}
	left := sign + " "
	if projectWidth > 0 {
		left += m.project(s.Project).on(m.fit(m.line(s.Project), projectWidth)) + " "
	}
	if s.Pinned {
		left += m.yellow.on("★ ")
	}
	left += m.line(s.Title) + m.tags(s.Tags)

	right := m.dim.on(fmt.Sprintf("%8s", display.Age(s.UpdatedAt, now)))
	if state != "" {
		right = colour.on(fmt.Sprintf("%8s", state))
	}
	// A state longer than an age takes its room from the count.
	if width >= countFrom {
		right = m.dim.on(fmt.Sprintf("%*s", 19-m.width(right), m.count(s)+" ")) + right
	}
	if width >= branchFrom {
		right = m.dim.on(m.fit(m.line(s.Branch), 16)) + right
	}
	return m.spread(left, right, width-1)
}

// count is the figure that the list is sorted by.
func (m *model) count(s protocol.Summary) string {
	switch m.list.sort {
	case protocol.SortCheckpoints:
		return fmt.Sprint(s.Checkpoints, " ckpt")
	case protocol.SortFiles:
		return display.Count(s.Files, "file")
	}
	return fmt.Sprint(s.Turns, " msg")
}

// status gives each state a sign and a word of its own, so that none depends on colour.
func (t theme) status(s protocol.Summary) (sign, state string, colour ink) {
	state = t.line(string(s.Status))
	switch {
	case s.Status == protocol.StatusWorking:
		sign, colour = "◐", t.blue
	case s.Status == protocol.StatusWaiting:
		sign, colour = "◆", t.yellow+bold
	case s.Status == protocol.StatusLive:
		sign, colour = "●", t.green
	case s.Status == protocol.StatusInterrupted:
		sign, colour = "✗", t.red
	case s.Remote:
		sign, state, colour = "↓", "", t.cyan
	default:
		sign, state, colour = "·", "", t.project(s.Project)
	}
	return colour.on(sign), state, colour
}

func (t theme) tags(tags []string) string {
	if len(tags) == 0 {
		return ""
	}
	return t.teal.on(" #" + t.line(strings.Join(tags, " #")))
}

func (t theme) snippet(match *protocol.Match) string {
	if match == nil {
		return ""
	}
	var text strings.Builder
	for i, part := range match.Snippet {
		text.WriteString([]ink{t.dim, t.match}[i%2].on(strings.ReplaceAll(t.text(part), "\n", " ")))
	}
	return text.String()
}
