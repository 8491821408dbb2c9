package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/worktree"
)

// CaptureCommand is the hidden command of this program that calls Capture with its arguments.
const CaptureCommand = "capture"

// Capture saves the unpushed work of the workspace at root with its session. The error names what is not saved.
// origin is the workspace's owner/name, if it has one on the given GitHub.
func (b *Box) Capture(ctx context.Context, id, root, github string) (origin string, err error) {
	if b.member == nil || !canLaunch {
		return capture(ctx, b.Git, b.Copilot, id, root, github)
	}
	// Git runs some fifteen times, and entering the sandbox costs several times as much as each run.
	var stdout, stderr clipped
	// It gives up by itself just before it would be killed, so that it can remove what it has half written.
	limit := time.Duration(math.MaxInt64)
	if deadline, ok := ctx.Deadline(); ok {
		limit = time.Until(deadline) - time.Second
	}
	command := b.Command(ctx, root, nil, b.member.plan.Self, CaptureCommand, b.Copilot.Dir, id, root, github, limit.String())
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil {
		return "", fmt.Errorf("%s: %w", strings.TrimSpace(stderr.kept.String()), err)
	}
	origin, problem, _ := strings.Cut(stdout.kept.String(), "\n")
	if worktree.CheckRepository(origin) != nil {
		origin = "" // The agent can make its own processes say anything.
	}
	if problem != "" {
		err = errors.New(problem)
	}
	return origin, err
}

// Capture is the side of Box.Capture that runs inside the sandbox. It writes a line with the origin, then any error.
func Capture(ctx context.Context, args, environ []string, out io.Writer) error {
	limit, err := time.ParseDuration(args[len(args)-1])
	if err != nil || len(args) != 5 {
		return errOwnUse
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	origin, problem := capture(ctx, worktree.Local(environ), home.Home{Dir: args[0]}, args[1], args[2], args[3])
	if _, err := fmt.Fprintln(out, origin); err != nil || problem == nil {
		return err
	}
	_, err = fmt.Fprint(out, problem)
	return err
}

func capture(ctx context.Context, git worktree.Git, copilot home.Home, id, root, github string) (origin string, err error) {
	session, err := copilot.Open(id)
	if err == nil {
		err = errors.Join(git.Capture(ctx, root, true, session), session.Close())
	}
	if err == nil {
		err = git.RequireCaptured(ctx, root)
	}
	return git.Origin(ctx, root, github), err
}
