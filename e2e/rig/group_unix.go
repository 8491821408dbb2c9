//go:build unix

package rig

import (
	"os/exec"
	"syscall"
)

// leaveProcessGroup starts a session, as a service manager does. A team's agents, which have the lowest priority,
// then give way to their own server and not to every other test.
func leaveProcessGroup(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }
