package live

import (
	"context"
	"time"

	"github.com/hangar-project/hangar/worker/internal/workspace"
)

// place is where the session runs. The session's lock guards it.
type place struct {
	workspace.Place
	// asked is the directory that was wanted when it was found.
	asked string
	// provisional is set if it was found for a draft, with which it then goes.
	provisional bool
	// progress is what is being done to make it, and warning what in it is not saved.
	progress, warning string
}

// findPlace finds the session's working directory, which may mean cloning a repository.
func (s *Session) findPlace(ctx context.Context) error {
	s.mu.Lock()
	if err := s.follow(); err != nil || s.heldBy != "" {
		s.unlock()
		return err
	}
	request, draft := workspace.Request{ID: s.id, Recorded: s.disk.workspace, Chosen: s.chosen}, s.isDraft()
	s.unlock()
	request.Progress = func(text string) {
		s.mu.Lock()
		defer s.unlock()
		s.place.progress = text
	}
	found, err := s.pool.Workspaces.Prepare(ctx, request)

	s.mu.Lock()
	defer s.unlock()
	if s.place.progress = ""; err != nil {
		return err
	}
	if s.chosen.Repository == request.Chosen.Repository && s.chosen.Branch == request.Chosen.Branch {
		s.chosen.Repository, s.chosen.Branch = "", ""
	}
	s.place.Place, s.place.asked, s.place.provisional = found, request.Chosen.Cwd, draft
	s.options.Cwd = found.Dir
	return nil
}

// Directory returns the session's working directory, and makes it first if it is on another machine.
func (s *Session) Directory(ctx context.Context) (dir string, err error) {
	err = s.do(ctx, func(ctx context.Context) (err error) {
		if s.current() == nil {
			err = s.findPlace(ctx)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		dir = s.wanted().Cwd
		return err
	})
	return dir, err
}

// capture saves the workspace's unpushed work in the session's folder.
func (s *Session) capture(ctx context.Context, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	warning := s.pool.Workspaces.Capture(ctx, s.id)
	s.mu.Lock()
	defer s.unlock()
	s.place.warning = warning
}
