package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/hangar-project/hangar/internal/home"
)

// Touch says that the agent is about to work, so that the workspace is not saved until the next Capture.
func (m *Manager) Touch(id string) error {
	if !m.read(id).Saved {
		return nil
	}
	return m.update(id, func(r *record) { r.Saved, r.Used = false, time.Now() })
}

// Capture saves the unpushed work with the session, if it runs in a workspace that the server made.
// It returns what the user should be told if something is not saved. That workspace is then never evicted.
func (m *Manager) Capture(ctx context.Context, id string) (warning string) {
	r := m.read(id)
	if r.Name == "" || m.owner(r.Dir) != id {
		return ""
	}
	defer m.makeRoom()
	origin, err := m.Box.Capture(ctx, id, m.root(id, r.Name), m.GitHub)
	// The agent may have published it, and the saved work then builds on what was pushed.
	r.Repository = cmp.Or(r.Repository, origin)
	saved := err == nil
	err = errors.Join(err, m.update(id, func(now *record) {
		now.Repository, now.Work, now.Saved, now.Used = r.Repository, m.work(id), saved, time.Now()
	}))
	if err == nil {
		return ""
	}
	return fmt.Sprintf("Some of this workspace is only on this worker's disk: %v.", err)
}

// Superseded reports whether a session has come to carry other work than its workspace holds. Its folder has to
// stay then: one that was evicted counts as carrying the same.
func (m *Manager) Superseded(id string) bool {
	r := m.read(id)
	session, err := m.Box.Copilot.Open(id)
	if err != nil {
		return !errors.Is(err, home.ErrNotFound)
	}
	defer session.Close()
	return r.Name != "" && r.Work != m.work(id) && m.exists(m.root(id, r.Name))
}

// Remove discards the workspace of a session that is gone.
func (m *Manager) Remove(id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.read(id)
	if r.Name != "" && !r.Kept {
		m.discard(id)
	}
	_ = os.Remove(m.recordPath(id)) // Most sessions have none.
}

func (m *Manager) discard(id string) {
	all, err := m.Box.OpenWorkspaces()
	if err == nil {
		// The rename takes it away at once, so that what is left of it is never mistaken for changes.
		doomed := ".deleted-" + id
		err = errors.Join(all.RemoveAll(doomed), all.Rename(id, doomed), all.RemoveAll(doomed), all.Close())
	}
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		m.Log.Warn("a workspace could not be removed", "session", id, "error", err)
	}
}

// makeRoom evicts saved, idle workspaces while the disk is short of space, the longest unused first.
func (m *Manager) makeRoom() {
	if !m.Crowded() {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	var ids []string
	records := map[string]record{}
	for _, id := range m.Sessions() {
		if r := m.read(id); r.Saved && !r.Kept && !m.Superseded(id) && m.exists(m.root(id, r.Name)) {
			ids, records[id] = append(ids, id), r
		}
	}
	slices.SortFunc(ids, func(a, b string) int { return records[a].Used.Compare(records[b].Used) })
	for _, id := range ids {
		if m.InUse(id) {
			continue
		}
		m.Log.Info("a saved workspace was evicted", "session", id)
		if m.discard(id); !m.Crowded() {
			return
		}
	}
}
