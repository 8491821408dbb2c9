package worktree

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

var validObject = regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`)

// Restore puts the work that a session carries into a fresh clone, and reports whether there was any.
// Staged changes come back unstaged. It refuses a repository that has unpushed work of its own.
func (git Git) Restore(ctx context.Context, dir string, session *home.Session) (bool, error) {
	file, err := session.Open(protocol.ChangesFile)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer file.Close()
	r, pack := &repository{git: git, dir: dir}, bufio.NewReaderSize(io.LimitReader(file, 2*MaxBytes), 1<<20)
	var h header
	if line, _ := pack.ReadSlice('\n'); json.Unmarshal(line, &h) != nil || !r.valid(ctx, h) {
		return false, fmt.Errorf("%s of session %s is damaged or of another version", protocol.ChangesFile, session.ID)
	}
	own := r.run(ctx, nil, "status", "--porcelain", "--untracked-files=normal") +
		r.run(ctx, nil, "rev-list", "--max-count=1", "--ignore-missing", "HEAD", "--branches", "--not", "--remotes")
	if own != "" {
		return false, fmt.Errorf("%s has unpushed work of its own; push it, or use a fresh clone", dir)
	}
	r.run(ctx, pack, "index-pack", "--stdin", "--fix-thin")
	r.run(ctx, nil, "checkout", "--quiet", "--detach", h.Work)
	for name, commit := range h.Branches {
		r.run(ctx, nil, "update-ref", "refs/heads/"+name, commit)
	}
	if h.Branch != "" {
		r.run(ctx, nil, "symbolic-ref", "HEAD", "refs/heads/"+h.Branch)
	}
	if h.Head != "" {
		r.run(ctx, nil, "reset", "--quiet", "--mixed", h.Head)
	} else {
		r.run(ctx, nil, "read-tree", "--empty")
	}
	return r.err == nil, r.err
}

func (r *repository) valid(ctx context.Context, h header) bool {
	for name, commit := range h.Branches {
		if !validObject.MatchString(commit) || !r.validBranch(ctx, name) {
			return false
		}
	}
	return h.Version == version && validObject.MatchString(h.Work) && (h.Head == "" || validObject.MatchString(h.Head)) &&
		(h.Branch == "" || r.validBranch(ctx, h.Branch))
}
