//go:build unix

package worker

import (
	"os/exec"
	"syscall"
)

// janitorCommand lets a shell do the waiting, in a fraction of the memory. A session of its own keeps it
// alive when the worker's whole process group is killed.
func janitorCommand(argv ...string) *exec.Cmd {
	command := exec.Command("/bin/sh", append([]string{"-c", `read -r _; exec "$@"`, "hangar-janitor"}, argv...)...)
	command.Env = []string{}
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return command
}
