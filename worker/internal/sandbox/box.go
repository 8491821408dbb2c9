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
	"time"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/egress"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/worktree"
)

// Box is one user's share of a worker. Close it after use.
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
	// Provider is the operator's model provider as the user's runtime may know it, or nil.
	Provider *config.Provider

	tenant  Tenant
	env     []string
	gateway *gateway
	// helper is the environment with which git asks the gateway for the user's token.
	helper []string
	// workspaceHelper does the same for the owner's agent, but only inside Workspaces.
	workspaceHelper []string
	// member is nil on a personal server.
	member *member
}

// Tenant says whose a box is.
type Tenant struct {
	protocol.User
	// Account changes when the user has deleted their data.
	Account string
	// Token returns the user's GitHub token as it is now, or "".
	Token func() string
	// Mark labels the user's processes.
	Mark Mark
}

// Personal returns the box of a personal server's owner, who may do all that the server's own account may.
func Personal(c *config.Server, tenant Tenant, userHome, workDir string) (*Box, error) {
	b := &Box{
		Home: userHome, Start: workDir, Workspaces: filepath.Join(c.Data, "workspaces"),
		Copilot: home.Home{Dir: c.CopilotHome}, State: c.Cache, Egress: egress.Guard{AllowLocal: true},
		Provider: c.Provider, tenant: tenant, env: c.RuntimeEnv(),
	}
	if err := b.openGateway(c.GitHub.ServerURL); err != nil {
		return nil, err
	}
	b.workspaceHelper = b.gateway.helperIn(b.Workspaces, c.GitHub.ServerURL)
	return b, nil
}

// Close ends what the box keeps open. On a team that includes every process of the user's.
func (b *Box) Close() {
	b.gateway.close()
	if b.member != nil {
		b.Sweep()
		b.member.release()
	}
}

// Sweep kills the user's processes.
func (b *Box) Sweep() {
	b.tenant.Mark.Sweep(0)
	if b.member != nil {
		sweepUID(b.member.plan.UID)
	}
}

// Open opens one of the user's directories by its absolute path.
func (b *Box) Open(dir string) (home.Folder, error) {
	if b.member == nil {
		return home.OpenFolder(dir, ".")
	}
	name, err := filepath.Rel(b.Home, dir)
	if err != nil {
		return home.Folder{}, err
	}
	return home.OpenFolder(b.Home, name)
}

// OpenWorkspaces opens Workspaces, and makes it if it is missing.
func (b *Box) OpenWorkspaces() (home.Folder, error) {
	parent, name := filepath.Dir(b.Workspaces), filepath.Base(b.Workspaces)
	if b.member == nil {
		if err := os.MkdirAll(b.Workspaces, 0o700); err != nil {
			return home.Folder{}, err
		}
		return b.Open(b.Workspaces)
	}
	folder, err := b.Open(parent)
	if err != nil {
		return home.Folder{}, err
	}
	defer folder.Close()
	if err := folder.MakeAll(name); err != nil {
		return home.Folder{}, err
	}
	return b.Open(b.Workspaces)
}

// Command returns a command that runs as the user, in dir, with the user's environment and then env.
// Its git acts as the user on GitHub. Set its streams, and nothing else.
func (b *Box) Command(ctx context.Context, dir string, env []string, program string, args ...string) *exec.Cmd {
	argv, base := append([]string{program}, args...), b.env
	switch {
	case b.member == nil && b.tenant.Token() != "":
		base = slices.Concat(base, b.helper)
	case b.member != nil && canLaunch:
		argv, env, dir = b.member.plan.command(dir, argv), disarm(env), b.Home
	}
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Dir, command.Env = dir, slices.Concat(base, env, []string{b.tenant.Mark.Variable()})
	command.WaitDelay = time.Second // What it left running may hold its output open.
	return command
}

// Git is a worktree.Git that runs as the user.
func (b *Box) Git(ctx context.Context, c worktree.Command) error {
	var stderr clipped
	command := b.Command(ctx, c.Dir, c.Env, "git", c.Args...)
	command.Stdin, command.Stdout, command.Stderr = c.Stdin, c.Stdout, &stderr
	if err := command.Run(); err != nil {
		return fmt.Errorf("git %s: %s: %w", c.Args[0], strings.TrimSpace(stderr.kept.String()), err)
	}
	return nil
}

// clipped keeps the start of what is written to it, since a hook can write without end.
type clipped struct{ kept bytes.Buffer }

func (c *clipped) Write(data []byte) (int, error) {
	c.kept.Write(data[:min(len(data), 16<<10-c.kept.Len())])
	return len(data), nil
}

// Launch says how to start a program, for a caller that has to do the starting itself.
type Launch struct {
	Argv, Env []string
	// Mark is on this process and all that it starts.
	Mark Mark
	// MachineLogin says whether the runtime may look for a GitHub login of its own, such as gh's.
	MachineLogin bool
}

// Runtime says how to start the Copilot runtime as the user, in Home. The name tells this start from others.
func (b *Box) Runtime(program, name string) Launch {
	l := Launch{Argv: []string{program}, Mark: b.tenant.Mark.Child(name), MachineLogin: b.member == nil}
	l.Env = slices.Concat(b.env, []string{l.Mark.Variable()}, b.workspaceHelper)
	if b.member != nil && canLaunch {
		p := b.member.plan
		p.Tools = append(slices.Clone(p.Tools), packageOf(program))
		if strings.HasSuffix(program, ".js") {
			l.Argv = []string{"node", program}
		}
		l.Argv = p.command(b.Home, l.Argv)
	}
	return l
}

// Ended kills what a runtime left behind. A personal server's owner keeps what they detached, unless it crashed.
func (b *Box) Ended(l Launch, crashed bool) {
	if crashed || b.member != nil {
		l.Mark.Sweep(0)
	}
	// Outside a namespace, only its uid gives away a process that has shed its parent and its environment.
	if b.member != nil && !b.member.plan.PIDs {
		sweepUID(b.member.plan.UID)
	}
}

// Owns reports whether a process that holds one of the user's sessions is one of the box's.
// On a team nothing else reaches the home, and the number may be that of a PID namespace.
func (b *Box) Owns(pid int) bool { return b.member != nil || b.tenant.Mark.Has(pid) }

// Leaving reports whether a process that holds one of the user's sessions is about to let go, as the runtime of
// a worker that has just been killed is. On a team that ended before the box was made.
func (b *Box) Leaving(pid int) bool { return b.member == nil && leaving(pid) }
