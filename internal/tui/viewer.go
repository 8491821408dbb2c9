package tui

import (
	"context"
	"slices"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"github.com/hangar-project/hangar/internal/protocol"
)

// viewer shows a transcript of any length. It holds only the pages that are on the screen or near it.
type viewer struct {
	session protocol.Summary
	style   style
	// pages follow each other in the log. There is always one. lines are all of theirs.
	pages []page
	lines []line
	// top is the first line on the screen, which has height of them.
	top, height int
	// following keeps the end in view as the session grows.
	following bool

	load job
	// stale means that the log may have grown. broken means that reading on failed, and waits for the user.
	stale, broken bool

	find   textinput.Model
	needle *needle
	// hit is the line of the current match, or -1.
	hit int
}

func (m *model) viewerStyle(detail bool) style {
	return style{theme: m.theme, columns: m.layout().body.inner().width - 2, detail: detail}
}

// openViewer opens at the turn that a search matched, or else at the end.
func (m *model) openViewer(session protocol.Summary) tea.Cmd {
	v := &viewer{session: session, style: m.viewerStyle(false), find: newInput("/ ", ""), hit: -1}
	v.find.Blur()
	place, way := "", backwards
	if match := session.Match; match != nil && match.From != "" {
		if place, way = match.From, forwards; len(match.Snippet) > 1 {
			v.needle = newNeedle(m.line(match.Snippet[1]))
		}
	}
	m.announce(session)
	return m.task.start(m.ctx, func(ctx context.Context) finish {
		if err := m.download(ctx, session); err != nil {
			return m.unless(err, nil)
		}
		p, err := readPage(m.Library.Home(), session.ID, v.style, func(r reader) (protocol.Page, error) { return r.beside(place, way) })
		return m.unless(err, func() tea.Cmd {
			m.viewer, m.notice, v.session.Remote = v, notice{}, false
			v.height = m.layout().body.inner().height
			v.show(p, way)
			v.restyle(m.viewerStyle(false))
			if v.hit = v.next(-1, forwards, v.matches); v.hit >= v.height {
				v.centre()
			}
			return nil
		})
	})
}

// show replaces all pages with one, entered going the given way.
func (v *viewer) show(p page, way direction) {
	v.load.stop()
	v.pages, v.lines, v.top, v.hit, v.broken = []page{p}, p.lines, 0, -1, false
	if v.following = way == backwards && p.After == ""; v.following {
		v.top = v.bottom()
	}
}

func (v *viewer) bottom() int { return max(0, len(v.lines)-v.height) }

// edge is the place from which to read on. It is empty at the ends of the log.
func (v *viewer) edge(way direction) string {
	if way == forwards {
		return v.pages[len(v.pages)-1].After
	}
	return v.pages[0].Before
}

func (v *viewer) scroll(by int) {
	v.top, v.broken = clamp(v.top+by, 0, max(v.top, v.bottom())), false
	v.following = by > 0 && v.top >= v.bottom() && v.edge(forwards) == ""
}

func (v *viewer) centre() { v.top, v.following = max(0, v.hit-v.height/3), false }

// restyle breaks the pages into lines again, and stays at about the same place.
func (v *viewer) restyle(s style) {
	if s == v.style {
		return
	}
	v.load.stop()
	anchor := ""
	if at := v.next(min(v.top+2, len(v.lines)), backwards, func(l line) bool { return l.item != "" }); at >= 0 {
		anchor = v.lines[at].item
	}
	for i, p := range v.pages {
		v.pages[i].lines = s.lines(p.Items)
	}
	v.style, v.hit = s, -1
	v.join(0)
	v.top = max(0, v.next(-1, forwards, func(l line) bool { return l.item == anchor }))
}

// join gathers the lines of the pages, of which shift have been put before those that were there.
func (v *viewer) join(shift int) {
	v.lines = nil
	for _, p := range v.pages {
		v.lines = append(v.lines, p.lines...)
	}
	if v.top += shift; v.hit >= 0 {
		v.hit = max(-1, v.hit+shift)
	}
}

// add puts a page at one end, and drops those at the other that are far from the screen.
func (v *viewer) add(p page, way direction) {
	far := 4 * v.height
	if way == backwards {
		v.pages = slices.Insert(v.pages, 0, p)
		v.join(len(p.lines))
	} else {
		v.pages = append(v.pages, p)
		v.join(0)
	}
	for way == forwards && len(v.pages) > 1 && v.top-len(v.pages[0].lines) > far {
		dropped := len(v.pages[0].lines)
		v.pages = slices.Delete(v.pages, 0, 1)
		v.join(-dropped)
	}
	for last := len(v.pages) - 1; way == backwards && last > 0 && len(v.lines)-len(v.pages[last].lines)-v.top > far; last-- {
		v.pages = slices.Delete(v.pages, last, last+1)
		v.join(0)
	}
}

// fillViewer reads on where the screen is near the edge of what is held, and takes in what a live session adds.
func (m *model) fillViewer() tea.Cmd {
	v := m.viewer
	if v == nil {
		return nil
	}
	if v.height = m.layout().body.inner().height; v.following {
		v.top = v.bottom()
	} else if v.edge(forwards) == "" {
		v.top = min(v.top, v.bottom())
	}
	switch last := len(v.pages) - 1; {
	case v.load.running() || v.broken || m.task.running():
	case v.edge(forwards) != "" && v.bottom()-v.top < 2*v.height:
		return m.readOn(v.edge(forwards), forwards, func(p page) { v.add(p, forwards) })
	case v.edge(backwards) != "" && v.top < 2*v.height:
		return m.readOn(v.edge(backwards), backwards, func(p page) { v.add(p, backwards) })
	case v.edge(forwards) == "" && v.stale:
		v.stale = false
		return m.readOn(v.pages[last].Before, forwards, func(p page) {
			v.pages[last] = p
			v.join(0)
		})
	}
	return nil
}

func (m *model) readOn(place string, way direction, take func(page)) tea.Cmd {
	v, id, s := m.viewer, m.viewer.session.ID, m.viewer.style
	return v.load.start(m.ctx, func(context.Context) finish {
		p, err := readPage(m.Library.Home(), id, s, func(r reader) (protocol.Page, error) { return r.beside(place, way) })
		return func() tea.Cmd {
			if v.broken = err != nil; v.broken {
				m.fail(err)
			} else {
				take(p)
			}
			return nil
		}
	})
}
