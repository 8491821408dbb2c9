package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
)

// The columns of a table.
const (
	columnID = iota
	columnProject
	columnTitle
	columnRepository
	columnMessages
	columnUpdated
	columns
)

const (
	gap = "  "
	// A title may be a whole prompt.
	widestColumn    = 80
	narrowestColumn = 11
)

// table prints sessions in columns that line up, also with wide characters.
type table struct {
	// width is the terminal's, or 0 for no limit.
	width int
	// snippets puts a line under each match of a search. Scripts get one line for each session.
	snippets, bold bool
	now            time.Time
}

func (t table) write(w io.Writer, sessions []protocol.Summary) {
	if len(sessions) == 0 {
		return
	}
	rows := [][columns]string{{"ID", "PROJECT", "TITLE", "REPO/BRANCH", "MSGS", "UPDATED"}}
	for _, s := range sessions {
		rows = append(rows, t.row(s))
	}
	widths := t.widths(rows)
	for i, row := range rows {
		for column, cell := range row[:columnUpdated] {
			cell = ansi.Truncate(cell, widths[column], "…")
			if padding := strings.Repeat(" ", widths[column]-ansi.StringWidth(cell)); column == columnMessages {
				fmt.Fprint(w, padding, cell, gap)
			} else {
				fmt.Fprint(w, cell, padding, gap)
			}
		}
		fmt.Fprintln(w, row[columnUpdated])
		if i > 0 && t.snippets && sessions[i-1].Match != nil {
			fmt.Fprintln(w, t.snippet(sessions[i-1].Match.Snippet, widths[columnID]))
		}
	}
}

func (t table) row(s protocol.Summary) [columns]string {
	title, repository := display.Line(s.Title), s.Repository
	if library.Live(s.Status) {
		title = "[live] " + title
	} else if s.Remote {
		title = "[remote] " + title
	}
	if s.Branch != "" {
		repository += "@" + s.Branch
	}
	return [columns]string{shortID(s.ID), display.Line(s.Project), title, display.Line(repository), strconv.Itoa(s.Turns), display.Age(s.UpdatedAt, t.now)}
}

// shortID keeps the first group of a UUID. Other ids tend to differ only at their ends.
func shortID(id string) string {
	if len(id) == 36 && strings.IndexByte(id, '-') == 8 && strings.Count(id, "-") == 4 {
		return id[:8]
	}
	return id
}

// widths narrows the widest columns of text until the table fits. An id is never cut.
func (t table) widths(rows [][columns]string) (widths [columns]int) {
	for _, row := range rows {
		for column, cell := range row {
			widths[column] = max(widths[column], ansi.StringWidth(cell))
		}
	}
	total := len(gap) * (columns - 1)
	for column := range widths {
		if column != columnID {
			widths[column] = min(widths[column], widestColumn)
		}
		total += widths[column]
	}
	for ; t.width > 0 && total > t.width; total-- {
		// The title says most, so it stays twice as wide as the others.
		widest, most := -1, 0
		for column, weight := range [...]int{columnProject: 2, columnTitle: 1, columnRepository: 2} {
			if widths[column] > narrowestColumn && widths[column]*weight > most {
				widest, most = column, widths[column]*weight
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	return widths
}

func (t table) snippet(parts []string, indent int) string {
	var line strings.Builder
	line.WriteString(strings.Repeat(" ", indent) + gap)
	for i, part := range parts {
		if part = display.Text(part); i%2 == 1 && t.bold {
			part = "\x1b[1m" + part + "\x1b[m"
		}
		line.WriteString(part)
	}
	if t.width == 0 {
		return line.String()
	}
	return ansi.Truncate(line.String(), t.width, "…")
}
