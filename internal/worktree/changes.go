package worktree

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// MaxBytes is the most unpushed work that a session carries, after git's compression.
const MaxBytes = 32 << 20

const version = 1

// ErrTooLarge means that the work was not saved, so its folder is the only copy.
var ErrTooLarge = fmt.Errorf("the unpushed work is larger than %d MiB and is not saved; push it, or ignore large files in .gitignore", MaxBytes>>20)

// header is the first line of protocol.ChangesFile. A git pack of the objects that no remote has follows.
type header struct {
	Version int `json:"version"`
	// Head is empty before the first commit, and Branch when the head is detached.
	Head   string `json:"head,omitempty"`
	Branch string `json:"branch,omitempty"`
	// Work is a commit on top of Head that holds the files as they are.
	Work string `json:"work"`
	// Branches are the other local branches with unpushed commits.
	Branches map[string]string `json:"branches,omitempty"`
	// Workspace is set for the work of a server's workspace, of which this may be the only copy.
	Workspace bool `json:"workspace,omitempty"`
}

// IsRepository reports whether dir is in a repository's working tree.
func (git Git) IsRepository(ctx context.Context, dir string) bool {
	inside, _ := (&repository{git: git, dir: dir}).try(ctx, "rev-parse", "--is-inside-work-tree")
	return inside == "true"
}

// Capture saves the unpushed work of the repository around dir in a session's folder, from where it syncs.
// For a server's workspace that includes branches that are not checked out. It changes no file, branch or index of
// the repository, and leaves the session alone if the work is as it was. The caller has to run as the repository's owner.
func (git Git) Capture(ctx context.Context, dir string, workspace bool, session *home.Session) error {
	r := &repository{git: git, dir: dir}
	h := header{Version: version, Workspace: workspace, Branches: map[string]string{}}
	h.Head, _ = r.try(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	h.Branch, _ = r.try(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	remotes := "refs/remotes"
	if workspace {
		remotes += "/origin" // The next clone will know no other.
	}
	unpushed := r.run(ctx, nil, "rev-list", "--ignore-missing", "HEAD", "--branches", "--not", "--glob="+remotes)
	wanted := ""
	for line := range strings.Lines(r.run(ctx, nil, "for-each-ref", "--format=%(objectname) %(refname:lstrip=2)", "refs/heads")) {
		commit, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if workspace && name != h.Branch && strings.Contains(unpushed, commit) {
			h.Branches[name], wanted = commit, wanted+commit+"\n"
		}
	}
	pushed := r.run(ctx, nil, "for-each-ref", "--format=^%(objectname)", remotes)
	dirty := r.commitWork(ctx, &h, session.ID)
	if r.err != nil {
		return r.err
	}
	clean := !dirty && wanted == "" && (h.Head == "" || !strings.Contains(unpushed, h.Head))
	var before header
	saved := Saved(session)
	switch servers := json.Unmarshal(saved, &before) == nil && before.Workspace && !workspace; {
	case servers && clean:
		return nil
	case servers:
		return errors.New("the session holds unpushed work from the server, which this would replace; have the agent push that, and pull the session")
	case clean:
		return session.RemoveAll(protocol.ChangesFile)
	}
	line, err := json.Marshal(h)
	if line = append(line, '\n'); err != nil || bytes.Equal(saved, line) {
		return err
	}
	return session.ReplaceWith(protocol.ChangesFile, func(w io.Writer) error {
		if _, err := w.Write(line); err != nil {
			return err
		}
		pack := &bounded{w: w, room: MaxBytes}
		err := git(ctx, Command{
			Dir: dir, Args: []string{"pack-objects", "--quiet", "--revs", "--thin", "--stdout"},
			Stdin: strings.NewReader(h.Work + "\n" + wanted + pushed + "\n"), Stdout: pack,
		})
		if pack.room < 0 {
			return ErrTooLarge
		}
		return err
	})
}

// commitWork sets h.Work, through an index of its own, and reports whether the files differ from the head.
// The commit has a fixed author and time, so the same files give the same commit.
func (r *repository) commitWork(ctx context.Context, h *header, session string) (dirty bool) {
	index := r.run(ctx, nil, "rev-parse", "--path-format=absolute", "--git-path", "hangar-index-"+session)
	staged, ok := r.stagedTree(ctx, index+"-staged")
	if !ok {
		staged = h.Head // There is a merge with conflicts.
	}
	r.useIndex(index)
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		r.env = append(r.env, role+"NAME=Hangar", role+"EMAIL=hangar@localhost", role+"DATE=@1 +0000")
	}
	// A merge keeps what the index knows from last time, so unchanged files are not read again.
	r.run(ctx, nil, "read-tree", "--reset", "-i", staged)
	r.run(ctx, nil, "add", "--all")
	tree := r.run(ctx, nil, "write-tree")
	commit, base := []string{"commit-tree", "--no-gpg-sign", "-m", "Unpushed work", tree}, ""
	if h.Head != "" {
		commit, base = append(commit, "-p", h.Head), r.run(ctx, nil, "rev-parse", h.Head+"^{tree}")
	}
	h.Work = r.run(ctx, nil, commit...)
	return tree != base
}

// stagedTree writes the tree of the repository's index, from a copy: git locks the index that it reads, which
// would get in the way of its user, and for good if git were killed.
func (r *repository) stagedTree(ctx context.Context, scratch string) (tree string, ok bool) {
	original := r.run(ctx, nil, "rev-parse", "--path-format=absolute", "--git-path", "index")
	if r.err != nil {
		return "", false
	}
	defer os.Remove(scratch)
	staged, err := os.ReadFile(original)
	if err == nil {
		r.err = os.WriteFile(scratch, staged, 0o600)
	} else if !errors.Is(err, fs.ErrNotExist) {
		r.err = err
	}
	r.useIndex(scratch)
	return r.try(ctx, "write-tree")
}

// useIndex has git work on an index that is Hangar's alone. A lock on it was left by a capture that was killed.
func (r *repository) useIndex(path string) {
	if r.err == nil {
		_ = os.Remove(path + ".lock") // Git reports one that stays.
		r.env = []string{"GIT_INDEX_FILE=" + path}
	}
}

// Saved returns a line that identifies the work that a session carries, or nil if it carries none.
func Saved(session *home.Session) []byte {
	file, err := session.Open(protocol.ChangesFile)
	if err != nil {
		return nil
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, 1<<20)).ReadBytes('\n') // Restore reports a damaged one.
	return line
}

type bounded struct {
	w    io.Writer
	room int
}

func (b *bounded) Write(data []byte) (int, error) {
	if b.room -= len(data); b.room < 0 {
		return 0, ErrTooLarge
	}
	return b.w.Write(data)
}
