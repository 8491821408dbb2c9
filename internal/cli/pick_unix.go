//go:build unix

package cli

import (
	"os"
	"syscall"

	"github.com/hangar-project/hangar/internal/tui"
)

// handOver replaces this process, so that signals, job control and the exit code are the program's own.
func handOver(launch *tui.Launch, environ []string) error {
	if err := os.Chdir(launch.Dir); err != nil {
		return err
	}
	return syscall.Exec(launch.Program, append([]string{launch.Program}, launch.Args...), environ)
}
