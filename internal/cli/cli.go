// Package cli is the hangar command line. Each command has a file of its own, and root.go lists them.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/hangar-project/hangar/internal/display"
)

// The exit codes, on which scripts rely.
const (
	exitFailure = 1
	exitUsage   = 2
)

// World is everything that a command may know of its process.
type World struct {
	// Env holds the environment variables by name.
	Env            map[string]string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Version        string
}

// Command makes a subcommand. The App's flags have their values only once the subcommand runs.
type Command func(*App) *cobra.Command

// ExitCode is an error that ends the program with that code and prints nothing, as after a child process.
type ExitCode int //nolint:errname // It reads as the code that it is: return ExitCode(3).

func (c ExitCode) Error() string { return fmt.Sprintf("exit status %d", int(c)) }

type usageError struct{ error }

// Usagef returns an error for a command line that is wrong in a way that cobra cannot see.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Run runs a command line, given without the program's name, and returns its exit code.
// The extra commands are those that need packages which this one must not import.
func Run(ctx context.Context, args []string, world World, extra ...Command) int {
	root := rootCommand(&App{World: world}, extra)
	// Given nil, cobra would read the process's own arguments.
	root.SetArgs(append([]string{}, args...))
	root.SetIn(world.Stdin)
	root.SetOut(world.Stdout)
	root.SetErr(world.Stderr)

	// Cobra's own errors have no type, but all of them come before a command starts.
	started := false
	onStart(root, func() { started = true })
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if code, ok := errors.AsType[ExitCode](err); ok {
		return int(code)
	}
	fmt.Fprintf(world.Stderr, "hangar: %s\n", display.Text(err.Error()))
	if _, wrong := errors.AsType[usageError](err); wrong || !started {
		fmt.Fprintf(world.Stderr, "Run '%s --help' for usage.\n", command.CommandPath())
		return exitUsage
	}
	return exitFailure
}

func onStart(command *cobra.Command, notify func()) {
	if run := command.RunE; run != nil {
		command.RunE = func(c *cobra.Command, args []string) error {
			notify()
			return run(c, args)
		}
	}
	for _, child := range command.Commands() {
		onStart(child, notify)
	}
}
