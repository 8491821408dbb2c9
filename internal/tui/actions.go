package tui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/atotto/clipboard"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/protocol"
)

// namedInConfirmation is how many sessions the question before a delete names.
const namedInConfirmation = 8

// unless returns next, or if there is an error a finish that shows it.
func (m *model) unless(err error, next finish) finish {
	if err == nil {
		return next
	}
	return func() tea.Cmd {
		if errors.Is(err, context.Canceled) {
			m.say("Stopped.")
		} else {
			m.fail(err)
		}
		// What was typed ahead counted on success.
		m.held = nil
		return nil
	}
}

// targets are the chosen sessions, newest first, or else the selected one.
func (m *model) targets() []protocol.Summary {
	if session, ok := m.list.current(); ok && len(m.chosen) == 0 {
		return []protocol.Summary{session}
	}
	return slices.SortedFunc(maps.Values(m.chosen), func(a, b protocol.Summary) int {
		return cmp.Or(cmp.Compare(b.UpdatedAt, a.UpdatedAt), strings.Compare(a.ID, b.ID))
	})
}

func (m *model) toggleChosen(session protocol.Summary) {
	if _, ok := m.chosen[session.ID]; ok {
		delete(m.chosen, session.ID)
	} else {
		m.chosen[session.ID] = session
	}
}

func (m *model) chooseAll() tea.Cmd {
	q := m.query()
	return m.task.start(m.ctx, func(ctx context.Context) finish {
		listing, err := m.Library.List(ctx, q)
		return m.unless(err, func() tea.Cmd {
			for _, session := range listing.Sessions {
				m.chosen[session.ID] = session
			}
			return nil
		})
	})
}

// download brings a session onto this disk, if it is only on the server.
func (m *model) download(ctx context.Context, session protocol.Summary) error {
	if !session.Remote {
		return nil
	}
	if m.Pull == nil {
		return protocol.Errorf(protocol.CodeNotFound, "This session is only on the server. Get it with: hangar sync pull")
	}
	return m.Pull(ctx, session.ID)
}

// change runs an edit of some sessions, which returns the ids that it changed and the first failure.
// Those that failed stay chosen.
func (m *model) change(done string, count int, edit func(context.Context) (changed []string, failure error)) tea.Cmd {
	m.say("Working… Esc stops.")
	return m.task.start(m.ctx, func(ctx context.Context) finish {
		changed, failure := edit(ctx)
		if failure != nil && count > 1 {
			first, _, _ := strings.Cut(failure.Error(), "\n")
			failure = fmt.Errorf("%s %d of %d. %s", done, len(changed), count, first)
		}
		return func() tea.Cmd {
			for _, id := range changed {
				delete(m.chosen, id)
			}
			m.changed()
			m.list.invalidate()
			return m.unless(failure, func() tea.Cmd {
				m.dialog = nil
				m.say(done + " " + display.Count(len(changed), "session") + ".")
				return nil
			})()
		}
	})
}

// changeEach downloads and edits sessions one by one. A failure does not stop the others.
func (m *model) changeEach(done string, sessions []protocol.Summary, edit func(ctx context.Context, id string) error) tea.Cmd {
	return m.change(done, len(sessions), func(ctx context.Context) (changed []string, failure error) {
		for _, session := range sessions {
			err := ctx.Err()
			if err == nil {
				err = m.download(ctx, session)
			}
			if err == nil {
				err = edit(ctx, session.ID)
			}
			if failure = cmp.Or(failure, err); err == nil {
				changed = append(changed, session.ID)
			}
		}
		return changed, failure
	})
}

func (m *model) askName(session protocol.Summary) {
	m.dialog = &prompt{
		title: "Rename", text: "Copilot keeps a name that you give.", verb: "save",
		field: newInput("> ", display.Line(session.Title)),
		submit: func(name string) tea.Cmd {
			return m.changeEach("Renamed", []protocol.Summary{session}, func(ctx context.Context, id string) error {
				return m.Library.Rename(ctx, id, name)
			})
		},
	}
}

func (m *model) askDelete(sessions []protocol.Summary) {
	lines := []string{"This cannot be undone."}
	for _, session := range sessions[:min(len(sessions), namedInConfirmation)] {
		lines = append(lines, m.cut(m.line(session.Title), m.screen.width-8))
	}
	if more := len(sessions) - namedInConfirmation; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	m.dialog = &confirm{
		title: "Delete " + display.Count(len(sessions), "session") + "?", text: strings.Join(lines, "\n  "), verb: "delete",
		yes: func() tea.Cmd {
			return m.change("Deleted", len(sessions), func(ctx context.Context) ([]string, error) {
				var here []string
				var remote error
				for _, session := range sessions {
					if !session.Remote {
						here = append(here, session.ID)
					} else if remote == nil {
						remote = protocol.Errorf(protocol.CodeInvalid, "%q is only on the server. Delete it in the browser.", session.Title)
					}
				}
				deleted, err := m.Library.DeleteAll(ctx, here)
				return deleted, cmp.Or(err, remote)
			})
		},
	}
}

// togglePin pins the sessions, or unpins them if all are pinned.
func (m *model) togglePin(sessions []protocol.Summary) tea.Cmd {
	pin, done := slices.ContainsFunc(sessions, func(s protocol.Summary) bool { return !s.Pinned }), "Unpinned"
	if pin {
		done = "Pinned"
	}
	return m.changeEach(done, sessions, func(ctx context.Context, id string) error {
		return m.Library.Mark(ctx, protocol.MarkArgs{Session: id, Pinned: &pin})
	})
}

// askTags edits the tags that all the sessions share. Any others that a session has stay.
func (m *model) askTags(sessions []protocol.Summary) {
	shared := slices.Clone(sessions[0].Tags)
	for _, session := range sessions {
		shared = slices.DeleteFunc(shared, func(tag string) bool { return !slices.Contains(session.Tags, tag) })
	}
	m.dialog = &prompt{
		title: "Tag " + display.Count(len(sessions), "session"), text: "Separate tags with spaces or commas.", verb: "save",
		field: newInput("> ", display.Line(strings.Join(shared, " "))),
		submit: func(typed string) tea.Cmd {
			return m.changeEach("Tagged", sessions, func(ctx context.Context, id string) error {
				// Read afresh, since a tag may have been added elsewhere while the session was chosen.
				tags, err := m.tagsOf(id)
				if err != nil {
					return err
				}
				tags = slices.DeleteFunc(tags, func(tag string) bool { return slices.Contains(shared, tag) })
				tags = append(tags, strings.Fields(strings.ReplaceAll(typed, ",", " "))...)
				return m.Library.Mark(ctx, protocol.MarkArgs{Session: id, Tags: &tags})
			})
		},
	}
}

func (m *model) tagsOf(id string) ([]string, error) {
	session, err := m.Library.Home().Open(id)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	marks, err := session.Marks()
	return marks.TagNames(), err
}

// copyIDs asks both the terminal and the system, since neither tells whether the other worked.
func (m *model) copyIDs(sessions []protocol.Summary) tea.Cmd {
	ids := make([]string, len(sessions))
	for i, session := range sessions {
		ids[i] = session.ID
	}
	text := strings.Join(ids, "\n")
	if m.say("Copied " + text); len(ids) > 1 {
		m.say("Copied " + display.Count(len(ids), "id") + ".")
	}
	if m.env.Getenv("SSH_CONNECTION") != "" || m.env.Getenv("SSH_TTY") != "" {
		// The system's clipboard is that of the wrong machine.
		return tea.SetClipboard(text)
	}
	return tea.Batch(tea.SetClipboard(text), func() tea.Msg {
		_ = clipboard.WriteAll(text) // It fails where there is no clipboard program, and the terminal remains.
		return nil
	})
}
