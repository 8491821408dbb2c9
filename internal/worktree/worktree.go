// Package worktree carries the work in a git repository that has not been pushed: local commits, changes
// and untracked files, but never ignored ones.
package worktree

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// Command is one run of git.
type Command struct {
	Dir  string
	Args []string
	// Env is added to the environment.
	Env    []string
	Stdin  io.Reader
	Stdout io.Writer
}

// Git runs git, and returns an error with git's own words if it fails. A repository can make git run any
// program, so a privileged worker passes one that runs as the repository's owner. Capture aside, this package
// touches a repository through nothing else.
type Git func(context.Context, Command) error

// Local runs the git on the PATH as this process's user, in the given environment.
func Local(environ []string) Git {
	return func(ctx context.Context, c Command) error {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, "git", c.Args...)
		cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Dir, c.Stdin, c.Stdout, &stderr
		cmd.Env = append(append([]string{}, environ...), c.Env...)
		if err := cmd.Run(); err != nil {
			return fmt.Errorf("git %s: %s: %w", c.Args[0], strings.TrimSpace(stderr.String()), err)
		}
		return nil
	}
}

// repository runs commands in one place, and keeps the first error.
type repository struct {
	git Git
	dir string
	env []string
	err error
}

func (r *repository) run(ctx context.Context, stdin io.Reader, args ...string) string {
	var out strings.Builder
	if r.err == nil {
		r.err = r.git(ctx, Command{Dir: r.dir, Args: args, Env: r.env, Stdin: stdin, Stdout: &out})
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// try runs a command whose failure is an answer.
func (r *repository) try(ctx context.Context, args ...string) (string, bool) {
	attempt := *r
	out := attempt.run(ctx, nil, args...)
	return out, attempt.err == nil
}

var validRepository = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]*/[A-Za-z0-9._-]+$`)

// Source is a repository on GitHub.
type Source struct {
	// Server is like https://github.com, and Repository like owner/name.
	Server, Repository string
	// Branch may be empty for the default, or one that was never pushed, which is then made.
	Branch string
}

// Clone clones into the folder name inside parent.
func (git Git) Clone(ctx context.Context, source Source, parent, name string) error {
	if err := CheckRepository(source.Repository); err != nil {
		return err
	}
	r := &repository{git: git, dir: parent, env: []string{"GIT_TERMINAL_PROMPT=0"}}
	if source.Branch != "" && !r.validBranch(ctx, source.Branch) {
		return fmt.Errorf("%q is not the name of a branch", source.Branch)
	}
	server := strings.TrimSuffix(source.Server, "/") + "/"
	r.run(ctx, nil, "clone", "--quiet", "--", server+source.Repository+".git", name)
	if r.err != nil || source.Branch == "" {
		return r.err
	}
	r.dir = filepath.Join(parent, name)
	if _, exists := r.try(ctx, "switch", "--quiet", source.Branch); !exists {
		r.run(ctx, nil, "switch", "--quiet", "--create", source.Branch)
	}
	return r.err
}

func (r *repository) validBranch(ctx context.Context, name string) bool {
	_, ok := r.try(ctx, "check-ref-format", "refs/heads/"+name)
	return ok && !strings.HasPrefix(name, "-")
}
