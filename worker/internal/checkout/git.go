// Package checkout reads the directory that a session works in: which files it has, and what has changed.
package checkout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

const (
	gitTimeout = 30 * time.Second
	// maxListBytes bounds a list of files from git.
	maxListBytes = 16 << 20
)

// repository runs git as the user. Looking must run no program that the repository names, which would
// get round the approvals, and take no lock that the agent's own git would trip over.
type repository struct {
	box     *sandbox.Box
	dir     string
	options []string
}

func at(box *sandbox.Box, dir string) *repository {
	return &repository{box: box, dir: dir, options: []string{
		"--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull,
	}}
}

// around returns the repository that a directory is in, at its top.
func around(ctx context.Context, box *sandbox.Box, dir string) (*repository, error) {
	dir, err := box.Resolve(dir)
	if err != nil {
		return nil, err
	}
	r := at(box, dir)
	top, err := r.line(ctx, "rev-parse", "--show-toplevel")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		return nil, protocol.Errorf(protocol.CodeNotFound, "%s is not in a git repository, so there is nothing to compare it with.", dir)
	}
	if err == nil {
		r.dir, err = box.Resolve(top)
	}
	if err != nil {
		return nil, err
	}
	return r, r.disarmFilters(ctx)
}

// disarmFilters turns off the filters that the repository defines. The user's own, such as Git LFS, stay.
func (r *repository) disarmFilters(ctx context.Context) error {
	fields, _, err := r.list(ctx, "config", "--list", "--show-scope", "--name-only", "-z")
	for pair := range slices.Chunk(fields, 2) {
		if scope, name := pair[0], pair[len(pair)-1]; strings.HasPrefix(name, "filter.") && scope != "global" && scope != "system" {
			// Unlike -c, this takes a name that contains an equals sign.
			r.options = append(r.options, "--config-env="+name+"=HANGAR_EMPTY")
		}
	}
	return err
}

// capped keeps the start of a program's output, and ends the program when there is more.
type capped struct {
	kept  bytes.Buffer
	room  int
	full  bool
	abort func()
}

func (c *capped) Write(p []byte) (int, error) {
	n, _ := c.kept.Write(p[:min(len(p), c.room)])
	if c.room -= n; n < len(p) {
		c.full = true
		c.abort()
	}
	return len(p), nil
}

// run returns up to limit bytes of git's output, also beside an error, and whether there was more.
func (r *repository) run(ctx context.Context, limit int, args ...string) (out string, clipped bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, gitTimeout)
	defer cancel()
	stdout, stderr := &capped{room: limit, abort: cancel}, &capped{room: 1 << 10, abort: func() {}}
	command := r.box.Command(ctx, r.dir, []string{"LC_ALL=C", "HANGAR_EMPTY=", "GIT_ALLOW_PROTOCOL="}, "git", slices.Concat(r.options, args)...)
	command.Stdout, command.Stderr = stdout, stderr
	switch err = command.Run(); {
	case err == nil || stdout.full:
		err = nil
	case errors.Is(err, exec.ErrNotFound):
		err = protocol.Errorf(protocol.CodeUnavailable, "git is not installed on the server.")
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = protocol.Errorf(protocol.CodeUnavailable, "git took more than %v in %s.", gitTimeout, r.dir)
	default:
		err = fmt.Errorf("git %s: %s: %w", args[0], strings.TrimSpace(stderr.kept.String()), err)
	}
	return stdout.kept.String(), stdout.full, err
}

func (r *repository) line(ctx context.Context, args ...string) (string, error) {
	out, _, err := r.run(ctx, 8<<10, args...)
	return strings.TrimSuffix(out, "\n"), err
}

// list returns the whole fields of output that is separated by NUL.
func (r *repository) list(ctx context.Context, args ...string) (fields []string, clipped bool, err error) {
	out, clipped, err := r.run(ctx, maxListBytes, args...)
	fields = strings.Split(out, "\x00")
	return fields[:len(fields)-1], clipped, err
}
