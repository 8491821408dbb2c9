package tui

import (
	"math"
	"slices"

	tea "charm.land/bubbletea/v2"
)

const (
	// maxHeld bounds the input that waits. More is dropped.
	maxHeld = 1024
	// wheelLines is how far one notch of the wheel scrolls.
	wheelLines = 3
	// farthest is a distance past either end of anything.
	farthest = math.MaxInt32 / 2
)

func keyOf(msg tea.Msg) string {
	if key, ok := msg.(tea.KeyPressMsg); ok {
		return key.String()
	}
	return ""
}

// receive queues a key or a paste, except for the keys that must work when the picker is busy.
func (m *model) receive(msg tea.Msg) tea.Cmd {
	if paste, ok := msg.(tea.PasteMsg); ok {
		msg = tea.PasteMsg{Content: m.line(paste.Content)}
	}
	switch key := keyOf(msg); {
	case key == "ctrl+c":
		m.held, m.launch = nil, nil
		return tea.Quit
	case key == "ctrl+z":
		return tea.Suspend
	case key == "esc" && m.task.running():
		// The task still reports, since it may have done a part of its work.
		m.task.cancel()
		m.held = nil
	case len(m.held) < maxHeld:
		m.held = append(m.held, msg)
	}
	return nil
}

// ready reports whether input can be acted on. Someone who types faster than the list loads means the session
// that is about to be selected, not the one that still is.
func (m *model) ready(msg tea.Msg) bool {
	if m.task.running() || m.launch != nil {
		return false
	}
	key := keyOf(msg)
	switch {
	case m.dialog != nil || m.viewer != nil || m.list.settled():
		return true
	case m.search.Focused():
		return !movesWhileTyping(key)
	}
	movable := m.list.glimpsed || !m.list.outdated
	return key == "/" || key == "q" || key == "?" || key == "esc" || movable && motion(key, 2) != 0
}

func (m *model) input(msg tea.Msg) tea.Cmd {
	m.notice = notice{}
	switch {
	case m.dialog != nil:
		return m.dialog.input(m, msg)
	case m.viewer != nil:
		return m.viewerInput(msg)
	case m.search.Focused():
		m.searchInput(msg)
		return nil
	}
	return m.listKey(keyOf(msg))
}

// motion returns how far a key moves through anything that scrolls, or 0.
func motion(key string, page int) int {
	page = max(page, 2)
	return map[string]int{
		"down": 1, "j": 1, "ctrl+n": 1, "up": -1, "k": -1, "ctrl+p": -1,
		"ctrl+d": page / 2, "ctrl+u": -page / 2, "pgdown": page, "ctrl+f": page, "pgup": -page, "ctrl+b": -page,
		"G": farthest, "end": farthest, "g": -farthest, "home": -farthest,
	}[key]
}

// movesWhileTyping reports whether a key is a motion that is of no use in typing.
func movesWhileTyping(key string) bool {
	return slices.Contains([]string{"down", "up", "ctrl+n", "ctrl+p", "pgdown", "pgup"}, key)
}

func (m *model) listKey(key string) tea.Cmd {
	if by := motion(key, m.listRows()); by != 0 {
		if m.preview.expanded {
			m.preview.top += by
		} else {
			m.list.move(by)
		}
		return nil
	}
	switch key {
	case "q":
		return tea.Quit
	case "esc":
		m.clear()
	case "?":
		m.dialog = &help{}
	case "/":
		m.preview.expanded = false
		m.search.Focus()
	case "tab":
		m.preview.expanded, m.preview.lines = !m.preview.expanded, nil
	case "J", "shift+down":
		m.preview.top += wheelLines
	case "K", "shift+up":
		m.preview.top -= wheelLines
	case "s":
		m.cycleSort()
	case "p":
		return m.chooseProject()
	case "a":
		return m.chooseAll()
	case "n":
		return m.startNew()
	case "enter":
		if m.list.cursor == 0 {
			return m.startNew()
		}
	}
	return m.sessionKey(key)
}

// sessionKey handles the keys that need a session. Some act on all that are chosen, if any are.
func (m *model) sessionKey(key string) tea.Cmd {
	if targets := m.targets(); len(targets) > 0 {
		switch key {
		case "c":
			return m.copyIDs(targets)
		case "x", "delete":
			m.askDelete(targets)
		case "P", "*":
			return m.togglePin(targets)
		case "t", "#":
			m.askTags(targets)
		}
	}
	session, ok := m.list.current()
	if !ok {
		return nil
	}
	switch key {
	case "enter":
		return m.resume(session)
	case "v", "right", "l":
		return m.openViewer(session)
	case "r":
		m.askName(session)
	case "space":
		m.toggleChosen(session)
		m.list.move(1)
	}
	return nil
}

func (m *model) searchInput(msg tea.Msg) {
	before := m.search.Value()
	switch key := keyOf(msg); {
	case key == "esc":
		m.search.Blur()
		m.clearSearch()
	case key == "enter", key == "tab", key == "backspace" && before == "":
		m.search.Blur()
	case movesWhileTyping(key):
		m.list.move(motion(key, m.listRows()))
	default:
		if m.search, _ = m.search.Update(msg); m.search.Value() != before {
			m.list.restart()
		}
	}
}

// clear undoes the innermost thing that narrows the view.
func (m *model) clear() {
	switch {
	case m.preview.expanded:
		m.preview.expanded, m.preview.lines = false, nil
	case len(m.chosen) > 0:
		clear(m.chosen)
	default:
		m.list.project = ""
		m.clearSearch()
	}
}

// clearSearch stays on the session that is shown as found, even if the search's last keys have no results yet.
func (m *model) clearSearch() {
	m.search.Reset()
	m.list.invalidate()
	_, found := m.list.current()
	m.list.fromTop = !found
}

func (m *model) wheel(msg tea.MouseWheelMsg) {
	by := map[tea.MouseButton]int{tea.MouseWheelDown: 1, tea.MouseWheelUp: -1}[msg.Button]
	switch {
	case m.dialog != nil:
	case m.viewer != nil:
		m.viewer.scroll(by * wheelLines)
	case m.layout().list.holds(msg.X, msg.Y):
		m.list.move(by)
	default:
		m.preview.top += by * wheelLines
	}
}

func (m *model) click(msg tea.MouseClickMsg) {
	rows := m.layout().list.inner()
	if m.dialog == nil && m.viewer == nil && msg.Button == tea.MouseLeft && rows.holds(msg.X, msg.Y) {
		m.list.move(m.list.top + (msg.Y-rows.y)/m.rowHeight() - m.list.cursor)
	}
}
