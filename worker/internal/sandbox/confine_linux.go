package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	canLaunch      = true
	lowestPriority = 19
)

// waitFor is the start of a command line that runs the rest and waits for it. A shell does that in a small
// fraction of this program's memory. As a namespace's first process it also collects the orphans.
func waitFor(argv []string) []string {
	return append([]string{"/bin/sh", "-c", `trap : INT TERM; "$@"; exit`, "hangar-sandbox"}, argv...)
}

// Confine replaces this process with a program, confined. The arguments are a plan, the program and its own.
// It returns only if it fails.
func Confine(args, environ []string) error {
	var p plan
	if len(args) < 2 || json.Unmarshal([]byte(args[0]), &p) != nil {
		return errOwnUse
	}
	// Namespaces and most of what follows belong to a thread, which has to be the one that calls exec.
	runtime.LockOSThread()
	if err := leaveWorker(); err != nil {
		return fmt.Errorf("leaving the worker's terminal and process group: %w", err)
	}
	if p.PIDs && os.Getpid() != 1 {
		// Only a child enters the new namespace, so this program runs once more, as that child.
		if err := unix.Unshare(unix.CLONE_NEWPID); err != nil {
			return fmt.Errorf("making a PID namespace: %w", err)
		}
		argv := waitFor(p.command(p.Dir, args[1:]))
		return syscall.Exec(argv[0], argv, environ)
	}
	for _, step := range []func() error{p.mount, p.limit, p.dropPrivileges, p.restrict} {
		if err := step(); err != nil {
			return err
		}
	}
	return p.exec(args[1:], rearm(environ))
}

// leaveWorker starts a session only where it has to. Many kernels share the processor out by session first,
// and a priority counts only within one.
func leaveWorker() error {
	terminal, err := os.Open("/dev/tty")
	if errors.Is(err, unix.ENXIO) {
		return unix.Setpgid(0, 0)
	}
	// With the worker's terminal as its own, an agent could type into the operator's shell.
	_ = terminal.Close() // If it did not open, there may still be one.
	_, err = unix.Setsid()
	return err
}

func (p plan) limit() error {
	// When the machine runs out of memory, the kernel should choose an agent's process and not the worker.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("500"), 0) // Some kernels lack it.
	// The worker streams to everyone, so it has to come before all agents together when the processor is short.
	if err := unix.Setpriority(unix.PRIO_PROCESS, 0, lowestPriority); err != nil {
		return fmt.Errorf("lowering the priority: %w", err)
	}
	// A limit on address space would stop every program that reserves much and uses little, such as Node.js.
	for resource, most := range map[int]uint64{
		unix.RLIMIT_NPROC: p.Processes, unix.RLIMIT_DATA: p.Memory, unix.RLIMIT_FSIZE: p.FileSize, unix.RLIMIT_CORE: 0,
	} {
		var limit unix.Rlimit
		if err := unix.Getrlimit(resource, &limit); err != nil {
			return err
		}
		most = min(most, limit.Max)
		if err := unix.Setrlimit(resource, &unix.Rlimit{Cur: most, Max: most}); err != nil {
			return fmt.Errorf("setting a limit: %w", err)
		}
	}
	return nil
}

func (p plan) dropPrivileges() error {
	if p.UID != 0 {
		if err := errors.Join(syscall.Setgroups(nil), syscall.Setgid(p.UID), syscall.Setuid(p.UID)); err != nil {
			return fmt.Errorf("changing uid: %w", err)
		}
	}
	// A root that cannot change its uid may still have capabilities. With no new privileges, exec gives none back.
	var none [2]unix.CapUserData
	err := errors.Join(
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]),
		unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0),
	)
	if err != nil {
		return fmt.Errorf("giving up privileges: %w", err)
	}
	unix.Umask(0o077)
	return nil
}

func (p plan) exec(argv, environ []string) (err error) {
	if err := errors.Join(os.Chdir(p.Dir), os.Setenv("PATH", lookup(environ, "PATH"))); err != nil {
		return err
	}
	if argv[0], err = exec.LookPath(argv[0]); err != nil {
		return err
	}
	if p.PIDs {
		// The namespace ends with its first process, and that with the one that the worker started.
		// A change of uid would undo this, so it comes last.
		if err := unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0); err != nil {
			return err
		}
		argv = waitFor(argv)
	}
	return fmt.Errorf("starting %s: %w", argv[0], syscall.Exec(argv[0], argv, environ))
}

// rearm undoes disarm. Of two variables with one name, the disarmed one wins.
func rearm(environ []string) []string {
	var plain, later []string
	for _, entry := range slices.Sorted(slices.Values(environ)) {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, disarmed) {
			later = append(later, value)
		} else {
			plain = append(plain, entry)
		}
	}
	return (&exec.Cmd{Env: append(plain, later...)}).Environ()
}
