package rig

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"
)

// Process is a program that runs in the background until the test ends.
type Process struct {
	t      T
	cmd    *exec.Cmd
	exited chan struct{}
	output output
	// family is the process and its descendants, as they were when it was told to end.
	family []*process.Process
}

// Start starts a program on the machine.
func (m *Machine) Start(program string, args ...string) *Process {
	m.t.Helper()
	// The test's context ends before its cleanups run, which would kill what Stop is about to ask nicely.
	return start(m.t, m.command(context.WithoutCancel(m.t.Context()), program, args...))
}

func start(t T, cmd *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, cmd: cmd, exited: make(chan struct{})}
	p.output.grew = make(chan struct{})
	cmd.Stdout, cmd.Stderr = &p.output, &p.output
	// A program that got Ctrl-C as well as Stop's signal would take the two for an order to quit at once.
	_, catchesCtrlC := t.(*Scope)
	if catchesCtrlC || slices.Contains(cmd.Args, "--team") || slices.Contains(cmd.Env, "HANGAR_TEAM=true") {
		leaveProcessGroup(cmd)
	}
	require.NoError(t, cmd.Start())
	go func() {
		_ = cmd.Wait() // end reports the exit code
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.Stop()
		p.killOrphans()
		if strings.Contains(p.Output(), "WARNING: DATA RACE") {
			t.Errorf("%s has a data race", cmd)
		}
		if t.Failed() {
			t.Logf("%s printed:\n%s", cmd, p.Output())
		}
	})
	return p
}

// Pid returns the process's id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Output returns what the process has printed so far, on stdout and stderr.
func (p *Process) Output() string {
	text, _ := p.output.read()
	return text
}

// Await waits until the output matches pattern, and returns the match followed by its groups.
func (p *Process) Await(pattern string) []string {
	p.t.Helper()
	re, timeout := regexp.MustCompile(pattern), time.After(Patience)
	for exited := false; ; {
		text, grew := p.output.read()
		if match := re.FindStringSubmatch(text); match != nil {
			return match
		}
		require.False(p.t, exited, "%s ended without printing %s", p.cmd, pattern)
		select {
		case <-grew:
		case <-p.exited:
			exited = true
		case <-p.t.Context().Done():
			p.t.FailNow() // Ctrl-C
		case <-timeout:
			require.FailNow(p.t, "timed out", "%s never printed %s", p.cmd, pattern)
		}
	}
}

// Exited is closed once the process has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Kill is kill -9. The process's children get no signal.
func (p *Process) Kill() { p.end(os.Kill) }

// Stop sends SIGTERM and returns the exit code.
func (p *Process) Stop() int { return p.end(syscall.SIGTERM) }

func (p *Process) end(signal os.Signal) int {
	p.family = append(p.family, p.Tree()...)
	if p.cmd.Process.Signal(signal) != nil {
		_ = p.cmd.Process.Kill() // it has ended already, or this is Windows
	}
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Errorf("%s ignored %s", p.cmd, signal)
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
	return p.cmd.ProcessState.ExitCode()
}

// output is a buffer that can be waited on.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
	grew chan struct{}
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	close(o.grew)
	o.grew = make(chan struct{})
	return o.text.Write(data)
}

func (o *output) read() (text string, grew <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String(), o.grew
}
