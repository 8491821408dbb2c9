package workspace

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/worktree"
)

const (
	cloneTime = 30 * time.Minute
	// unfinished is where a workspace is built, so that none is ever found half made.
	unfinished = ".unfinished"
)

// plan describes a workspace.
type plan struct {
	// repository is empty for one that starts with no files.
	repository, branch string
	// inside is the working directory within it.
	inside string
	// anew asks for the branch as it is on GitHub, without the work that the session carries.
	anew bool
}

// make returns the session's workspace, and builds it unless it is there and holds the session's latest work.
func (m *Manager) make(ctx context.Context, request Request, p plan) (Place, error) {
	id := request.ID
	r, work := m.read(id), m.work(id)
	place, name, branch := Place{Repository: p.repository}, r.Name, r.Branch
	// A new chat's choice comes again with its first prompt, and must not clone again.
	if p.anew && p.branch != r.Branch || name == "" || r.Repository != p.repository || work != "" && work != r.Work || !m.exists(m.root(id, name)) {
		name, branch = scratchName, p.branch
		if p.repository != "" {
			name = path.Base(p.repository)
			request.Progress("Cloning " + p.repository + "…")
		}
		aside, err := m.build(ctx, id, name, p, r)
		if err != nil {
			m.Log.Warn("a workspace could not be made", "session", id, "error", err)
			return place, protocol.Errorf(protocol.CodeNoDirectory,
				"This session's workspace could not be made: %s. Try again, or choose another directory or repository.", strings.TrimSuffix(home.OneLine(err.Error()), "."))
		}
		if aside != "" {
			place.Remark = "This session has a new workspace. The files of the one before are in " + aside + "."
		}
	}
	if place.Dir = filepath.Join(m.root(id, name), p.inside); !m.exists(place.Dir) {
		place.Dir = m.root(id, name)
	}
	return place, m.update(id, func(r *record) {
		r.Name, r.Repository, r.Branch = name, p.repository, branch
		r.Work, r.Saved, r.Kept = m.work(id), false, r.Kept || place.Remark != ""
		m.moveTo(r, request.Recorded, place.Dir)
	})
}

// build makes a workspace. If an earlier one may hold the only copy of something, it returns where that is now.
func (m *Manager) build(ctx context.Context, id, name string, p plan, before record) (aside string, err error) {
	if p.repository != "" {
		if err := worktree.CheckRepository(p.repository); err != nil {
			return "", err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, cloneTime)
	defer cancel()
	all, err := m.Box.OpenWorkspaces()
	if err != nil {
		return "", err
	}
	defer all.Close()
	m.makeRoom()
	building := path.Join(id, unfinished)
	if err := errors.Join(all.RemoveAll(building), all.MakeAll(id)); err != nil {
		return "", err
	}
	defer func() { _ = all.RemoveAll(building) }() // The next attempt removes it otherwise.
	if err := m.fill(ctx, id, p); err != nil {
		return "", err
	}
	if aside, err = m.clear(all, id, name, before); err != nil {
		return "", err
	}
	return aside, all.Rename(building, path.Join(id, name))
}

func (m *Manager) fill(ctx context.Context, id string, p plan) (err error) {
	git, parent := worktree.Git(m.Box.Git), m.root(id, "")
	if p.repository == "" {
		err = git(ctx, worktree.Command{Dir: parent, Args: []string{"init", "--quiet", "--initial-branch=main", unfinished}})
	} else {
		err = git.Clone(ctx, worktree.Source{Server: m.GitHub, Repository: p.repository, Branch: p.branch}, parent, unfinished)
	}
	work := m.work(id)
	if err != nil || work == "" {
		return err
	}
	session, err := m.Box.Copilot.Open(id)
	if err != nil {
		return err
	}
	defer session.Close()
	if p.anew {
		// The next capture would take its place.
		return session.Rename(protocol.ChangesFile, strings.Replace(protocol.ChangesFile, ".", ".before-"+work[:8]+".", 1))
	}
	if _, err := git.Restore(ctx, m.root(id, unfinished), session); err != nil {
		return fmt.Errorf("its unpushed work could not be restored: %w", err)
	}
	return nil
}

// clear makes way for a new workspace.
func (m *Manager) clear(all home.Folder, id, name string, before record) (aside string, err error) {
	if before.Name != "" && before.Saved && before.Work == "" && !before.Kept {
		if err := all.RemoveAll(path.Join(id, before.Name)); err != nil {
			return "", err
		}
	}
	if _, err := all.Lstat(path.Join(id, name)); !errors.Is(err, fs.ErrNotExist) {
		aside = name + "-before-" + strings.ToLower(rand.Text()[:6])
		return m.root(id, aside), all.Rename(path.Join(id, name), path.Join(id, aside))
	}
	// A new chat's first workspace is made ahead of time, and is empty when its user then picks a repository.
	if names, _ := all.Names(path.Join(id, before.Name)); before.Name != "" && len(names) > 1 {
		return m.root(id, before.Name), nil
	}
	return "", nil
}

// work identifies the unpushed work that a session carries, or is "" if there is none.
func (m *Manager) work(id string) string {
	session, err := m.Box.Copilot.Open(id)
	if err != nil {
		return ""
	}
	defer session.Close()
	if line := worktree.Saved(session); len(line) > 0 {
		return frame.Hash(line)
	}
	return ""
}
