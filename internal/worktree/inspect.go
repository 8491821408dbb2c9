package worktree

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// RequireCaptured names the work in a repository that Capture leaves out, if there is any.
func (git Git) RequireCaptured(ctx context.Context, dir string) error {
	// Otherwise git status locks the index to refresh it.
	r := &repository{git: git, dir: dir, env: []string{"GIT_OPTIONAL_LOCKS=0"}}
	if _, stashed := r.try(ctx, "rev-parse", "--quiet", "--verify", "refs/stash"); stashed {
		return errors.New("stashes are not saved; commit them or apply them")
	}
	// Of the untracked paths, only a repository is listed as a folder. "S" marks a submodule with changes.
	for entry := range strings.SplitSeq(r.run(ctx, nil, "status", "--porcelain=v2", "--untracked-files=all", "--no-renames", "-z"), "\x00") {
		fields := strings.SplitN(entry, " ", 9)
		if name, untracked := strings.CutPrefix(entry, "? "); untracked && strings.HasSuffix(name, "/") {
			return fmt.Errorf("%s is a repository of its own, and is not saved; push it", name)
		} else if !untracked && len(fields) == 9 && strings.HasPrefix(fields[2], "S") {
			return fmt.Errorf("the work in the submodule %s is not saved; push it", fields[8])
		}
	}
	return r.err
}

// Origin returns owner/name if a repository's origin is on the given GitHub, and otherwise "".
func (git Git) Origin(ctx context.Context, dir, server string) string {
	address, _ := (&repository{git: git, dir: dir}).try(ctx, "config", "remote.origin.url")
	name, found := strings.CutPrefix(strings.TrimSuffix(address, ".git"), strings.TrimSuffix(server, "/")+"/")
	if !found || CheckRepository(name) != nil {
		return ""
	}
	return name
}

// CheckRepository refuses anything but owner/name.
func CheckRepository(name string) error {
	if !validRepository.MatchString(name) || strings.HasSuffix(name, "/..") || strings.HasSuffix(name, "/.") {
		return fmt.Errorf("%.200q is not a repository of the form owner/name", name)
	}
	return nil
}
