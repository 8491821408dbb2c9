package rig

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"uuid"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
)

// Patience bounds every wait. It is long because it only ever runs out on a test that is failing anyway.
const Patience = 2 * time.Minute

// Hub starts a stand-in for GitHub that lasts as long as the test.
func Hub(t T) *fakehub.Hub {
	t.Helper()
	hub, err := fakehub.Start(fakehub.Options{})
	require.NoError(t, err)
	t.Cleanup(hub.Close)
	return hub
}

// Machine is a scratch computer: its own folders, and an environment that takes only PATH from the real one.
type Machine struct {
	Hub *fakehub.Hub
	// Home is the user's home, CopilotHome is .copilot in it, and DataDir is where Hangar keeps its data.
	Home, CopilotHome, DataDir string
	// Work is an empty project folder, where commands run.
	Work string

	t   T
	env map[string]string
}

// NewMachine returns a machine on which alice is signed in to hub, through GH_TOKEN.
func NewMachine(t T, hub *fakehub.Hub) *Machine {
	t.Helper()
	// The runtime records real paths, and the temp folder is behind a link on macOS.
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	m := &Machine{
		Hub:         hub,
		Home:        home,
		CopilotHome: filepath.Join(home, ".copilot"),
		DataDir:     filepath.Join(home, "hangar-data"),
		Work:        filepath.Join(home, "project"),
		t:           t,
		env:         map[string]string{},
	}
	bin := filepath.Join(home, "bin")
	for _, dir := range []string{m.CopilotHome, m.Work, bin} {
		require.NoError(t, os.Mkdir(dir, 0o700))
	}
	require.NoError(t, os.Symlink(CLI(t), filepath.Join(bin, executable("copilot"))))

	m.Setenv(hub.Env()...)
	m.Setenv(
		"PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"),
		"LANG=C.UTF-8",
		"HOME="+home,
		"XDG_CONFIG_HOME="+filepath.Join(home, ".config"),
		"XDG_CACHE_HOME="+filepath.Join(home, ".cache"),
		"XDG_DATA_HOME="+filepath.Join(home, ".local", "share"),
		"XDG_STATE_HOME="+filepath.Join(home, ".local", "state"),
		"COPILOT_HOME="+m.CopilotHome,
		"COPILOT_CLI_PATH="+Runtime(t),
		"COPILOT_AUTO_UPDATE=false",
		"HANGAR_DATA_DIR="+m.DataDir,
		"GH_TOKEN=gho_alice",
		// The full CLI, whoever starts it, also calls api.github.com, which no variable redirects. As its proxy, the hub refuses.
		"HTTPS_PROXY="+hub.URL,
		"NO_PROXY=127.0.0.1,localhost",
	)
	return m
}

// Setenv sets variables, given as NAME=value, for what starts from now on. An empty value unsets one.
func (m *Machine) Setenv(variables ...string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		m.env[name] = value
		if value == "" {
			delete(m.env, name)
		}
	}
}

// Getenv is os.Getenv on the machine.
func (m *Machine) Getenv(name string) string { return m.env[name] }

// Environ is os.Environ on the machine.
func (m *Machine) Environ() []string {
	environ := make([]string, 0, len(m.env))
	for name, value := range m.env {
		environ = append(environ, name+"="+value)
	}
	slices.Sort(environ)
	return environ
}

// SessionDir returns the folder of a session.
func (m *Machine) SessionDir(id string) string {
	return filepath.Join(m.CopilotHome, "session-state", id)
}

// Command prepares a program to run on the machine. It is killed when the test ends.
func (m *Machine) Command(program string, args ...string) *exec.Cmd {
	return m.command(m.t.Context(), program, args...)
}

func (m *Machine) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = m.Work, m.Environ()
	cmd.WaitDelay = time.Second // a child that outlives the program may hold its output open
	return cmd
}

// Result is how a program ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Run runs a program to its end, whatever its exit code.
func (m *Machine) Run(program string, args ...string) Result {
	m.t.Helper()
	ctx, cancel := context.WithTimeout(m.t.Context(), Patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := m.command(ctx, program, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	require.NoError(m.t, ctx.Err(), "%s did not end:\n%s%s", cmd, &stdout, &stderr)
	if _, exited := errors.AsType[*exec.ExitError](err); !exited && !errors.Is(err, exec.ErrWaitDelay) {
		require.NoError(m.t, err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: cmd.ProcessState.ExitCode()}
}

// Output runs a program that must succeed, and returns its stdout without the space around it.
func (m *Machine) Output(program string, args ...string) string {
	m.t.Helper()
	result := m.Run(program, args...)
	require.Zero(m.t, result.Code, "%s %q failed:\n%s%s", program, args, result.Stdout, result.Stderr)
	return strings.TrimSpace(result.Stdout)
}

// Hangar runs the hangar binary.
func (m *Machine) Hangar(args ...string) Result {
	m.t.Helper()
	return m.Run(Hangar(m.t), args...)
}

// Prompt has the real CLI run one turn in a new session, with every tool allowed.
func (m *Machine) Prompt(prompt string) (session, answer string) {
	m.t.Helper()
	session = uuid.NewV4().String()
	return session, m.Output(CLI(m.t), "--allow-all", "--silent", "--session-id="+session, "--prompt", prompt)
}

// Resume has the real CLI run one more turn in a session, and returns the answer.
func (m *Machine) Resume(session, prompt string) string {
	m.t.Helper()
	return m.Output(CLI(m.t), "--allow-all", "--silent", "--resume="+session, "--prompt", prompt)
}
