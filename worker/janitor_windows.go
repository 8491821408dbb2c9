package worker

import (
	"os/exec"
	"syscall"
)

// janitorCommand starts a process group of its own, so that Ctrl-C does not reach it.
func janitorCommand(argv ...string) *exec.Cmd {
	command := exec.Command(argv[0], argv[1:]...)
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP, HideWindow: true}
	return command
}
