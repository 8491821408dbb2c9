package cli

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"

	"github.com/hangar-project/hangar/internal/tui"
)

// handOver runs the program to its end, since Windows cannot replace a process.
func handOver(launch *tui.Launch, environ []string) error {
	// Ctrl-C reaches every process of a console. It is the program's to act on, however often it comes.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)

	cmd := exec.Command(launch.Program, launch.Args...)
	cmd.Dir, cmd.Env = launch.Dir, environ
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return ExitCode(exit.ExitCode())
	}
	return err
}
