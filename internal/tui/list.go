package tui

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
)

// The fewest sessions to load at a time. Each result of a search costs a snippet, so a search loads fewer.
const (
	listWindow    = 512
	searchWindow  = 24
	glimpseWindow = 80
)

// list is a window on the sessions that match. Row 0 is "New Session", so session i is on row i+1.
type list struct {
	protocol.Listing
	sort    protocol.Sort
	project string
	// cursor is the selected row, and top the first on the screen.
	cursor, top int

	load job
	// stale means that the disk has changed since the load began. outdated means that the rows are wrong for
	// certain: the user has changed the query, or a session.
	stale, outdated bool
	// fromTop means that the next listing starts afresh, where others keep the selection.
	fromTop bool
	// glimpsed means that the rows are the first frame's, from before the disk was looked at.
	glimpsed bool
	err      error
}

func (l *list) at(row int) (protocol.Summary, bool) {
	if i := row - 1 - l.Offset; i >= 0 && i < len(l.Sessions) {
		return l.Sessions[i], true
	}
	return protocol.Summary{}, false
}

func (l *list) current() (protocol.Summary, bool) { return l.at(l.cursor) }

// settled reports whether the selected row is the one that the user means.
func (l *list) settled() bool {
	_, loaded := l.current()
	return !l.outdated && (loaded || l.cursor == 0 || l.err != nil)
}

func (l *list) move(by int) {
	l.cursor = clamp(l.cursor+by, 0, l.Total)
	// Someone who has begun to move about is not taken back to the top.
	l.fromTop = l.fromTop && !l.glimpsed
}

// reveal scrolls so that the cursor is among the rows on the screen.
func (l *list) reveal(rows int) {
	if rows > 0 {
		l.top = clamp(clamp(l.top, l.cursor-rows+1, l.cursor), 0, l.Total+1-rows)
	}
}

func (l *list) invalidate() {
	l.load.stop()
	l.outdated, l.glimpsed = true, false
}

func (l *list) restart() {
	l.invalidate()
	l.fromTop = true
}

// covers reports whether the rows from first to last have been loaded, as far as they exist.
func (l *list) covers(first, last int) bool {
	return max(first, 1) > l.Offset && min(last, l.Total) <= l.Offset+len(l.Sessions)
}

func (m *model) query() library.Query {
	return library.Query{
		Search: m.search.Value(), Sort: m.list.sort,
		Freshness: library.Known, Exclude: m.Exclude, Project: m.list.project,
	}
}

func (m *model) searching() bool { return strings.TrimSpace(m.search.Value()) != "" }

// glimpse fills the first frame. Keys that act on a session wait for the list that follows it.
func (m *model) glimpse() tea.Cmd {
	q := m.query()
	q.Freshness, q.Limit = library.Glimpse, glimpseWindow
	return m.list.load.start(m.ctx, func(ctx context.Context) finish {
		listing, _ := m.Library.List(ctx, q) // The next list reports any error.
		return func() tea.Cmd {
			m.list.Listing, m.list.glimpsed = listing, listing.Total > 0
			return nil
		}
	})
}

// loadList loads the window around the cursor, unless the one at hand will do.
func (m *model) loadList() tea.Cmd {
	l, rows := &m.list, m.listRows()
	// Loading ahead of the edge of the screen means that scrolling never waits.
	missing := l.err == nil && !l.covers(l.top-rows/2, l.top+rows+rows/2)
	if l.load.running() || !l.stale && !l.outdated && !missing {
		return nil
	}
	q := m.query()
	if q.Limit = max(listWindow, 4*rows); m.searching() {
		// Results take two lines each.
		q.Limit = max(searchWindow, 2*m.layout().list.height)
	}
	if l.fromTop {
		q.Limit /= 2
	} else {
		selected, _ := l.current()
		q.Offset, q.Around = max(0, l.cursor-1-q.Limit/2), selected.ID
	}
	l.stale = false
	return l.load.start(m.ctx, func(ctx context.Context) finish {
		listing, err := m.Library.List(ctx, q)
		return func() tea.Cmd {
			if l.err = err; err != nil {
				// Rows that do not answer the query must not be acted on.
				listing = protocol.Listing{}
			}
			l.show(listing, q.Around)
			return nil
		}
	})
}

// show takes a new window, and keeps the selection on its session and on its line of the screen.
func (l *list) show(listing protocol.Listing, around string) {
	selected, wasLoaded := l.current()
	i := slices.IndexFunc(listing.Sessions, func(s protocol.Summary) bool { return s.ID == selected.ID })
	switch {
	case l.fromTop, l.Total == 0:
		l.cursor, l.top = 1, 0
	case i >= 0:
		row := listing.Offset + i + 1
		if l.top > 0 {
			l.top += row - l.cursor
		}
		l.cursor = row
	case wasLoaded && selected.ID != around:
		// The cursor moved during the load, to a session of which this window does not tell.
		l.stale = true
		return
	}
	l.Listing, l.outdated, l.fromTop, l.glimpsed = listing, false, false, false
	l.move(0)
}

func (m *model) cycleSort() {
	// The first is the library's own order: the best match in a search, and otherwise the newest.
	sorts := []protocol.Sort{"", protocol.SortMessages, protocol.SortCheckpoints, protocol.SortFiles, protocol.SortProject, protocol.SortName}
	if m.searching() || m.list.sort == protocol.SortUpdated {
		sorts = slices.Insert(sorts, 1, protocol.SortUpdated)
	}
	m.list.sort = sorts[(slices.Index(sorts, m.list.sort)+1)%len(sorts)]
	m.list.restart()
}

// clamp prefers low when the bounds cross.
func clamp(n, low, high int) int { return max(low, min(n, high)) }
