//go:build unix

package rig

import (
	"os/exec"
	"syscall"
)

func leaveProcessGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} }
