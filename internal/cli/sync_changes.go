package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/replica"
	"github.com/hangar-project/hangar/internal/worktree"
)

// captureChanges saves the unpushed work of each working directory in its newest session, or in the
// sessions that were named.
func (a *App) captureChanges(ctx context.Context, run replica.Run) error {
	lib, err := a.Library()
	if err != nil {
		return err
	}
	defer lib.Close()
	listing, err := lib.List(ctx, library.Query{Sort: protocol.SortUpdated, Freshness: library.Complete, IgnorePins: true})
	if err != nil {
		return err
	}
	git, seen := worktree.Local(a.Environ()), map[string]bool{}
	var failures []error
	for _, s := range listing.Sessions {
		wanted := slices.Contains(run.IDs, s.ID) || run.IDs == nil && !seen[s.Cwd]
		// Without a repository on GitHub there would be nothing to restore the work onto.
		if !wanted || s.Remote || s.Repository == "" || !filepath.IsAbs(s.Cwd) || run.Exclude != nil && run.Exclude(s) {
			continue
		}
		if seen[s.Cwd] = true; !git.IsRepository(ctx, s.Cwd) {
			continue
		}
		session, err := lib.Home().Open(s.ID)
		if err == nil {
			err = errors.Join(git.Capture(ctx, s.Cwd, false, session), session.Close())
		}
		if err != nil {
			failures = append(failures, fmt.Errorf("%q: %w", s.Cwd, err))
		}
	}
	return errors.Join(failures...)
}
