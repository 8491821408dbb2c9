// Package sandbox is what surrounds one user on a worker: their folders, their processes and their way out.
//
// The worker may be root, and an agent controls all that is in its Box. So the worker starts a user's programs
// only through Command, and touches their files only through Open and Copilot.
package sandbox

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/egress"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/worktree"
)

// Box is one user's share of a worker.
type Box struct {
	// Home is what ~ means, and Start is where a new session works unless its user chooses otherwise.
	Home, Start string
	// Workspaces holds the clones that the server makes. OpenWorkspaces makes it.
	Workspaces string
	// Copilot is the user's Copilot home.
	Copilot home.Home
	// State is for what the worker keeps about the user, such as the index. On a team, no agent reaches it.
	State string
	// Egress guards every address that the user supplies.
	Egress egress.Guard

	env   []string
	token func() string
}

// Personal returns the box of a personal server's owner, who may do all that the server's own account may.
func Personal(c *config.Server, userHome, workDir string, token func() string) *Box {
	return &Box{
		Home: userHome, Start: workDir, Workspaces: filepath.Join(c.Data, "workspaces"),
		Copilot: home.Home{Dir: c.CopilotHome}, State: c.Cache, Egress: egress.Guard{AllowLocal: true},
		env: c.RuntimeEnv(), token: token,
	}
}

// Open opens one of the user's directories by its absolute path.
func (b *Box) Open(dir string) (home.Folder, error) { return home.OpenFolder(dir, ".") }

// OpenWorkspaces opens Workspaces, and makes it if it is missing.
func (b *Box) OpenWorkspaces() (home.Folder, error) {
	if err := os.MkdirAll(b.Workspaces, 0o700); err != nil {
		return home.Folder{}, err
	}
	return b.Open(b.Workspaces)
}

// Command returns a command that runs as the user, in dir, with the user's environment and then env.
// Its git and gh act as the user on GitHub. Set its streams, and nothing else.
func (b *Box) Command(ctx context.Context, dir string, env []string, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env = dir, slices.Concat(b.env, env)
	return command
}

// Git is a worktree.Git that runs as the user.
func (b *Box) Git(ctx context.Context, c worktree.Command) error {
	var stderr bytes.Buffer
	command := b.Command(ctx, c.Dir, c.Env, "git", c.Args...)
	command.Stdin, command.Stdout, command.Stderr = c.Stdin, c.Stdout, &stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("git %s: %s: %w", c.Args[0], strings.TrimSpace(stderr.String()), err)
	}
	return nil
}
