package sandbox

import (
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// The runtime starts each shell in a session of its own, so neither a process group nor a parent leads to
// its commands once it has died. They all inherit its environment, and this variable in it.
const markVariable = "HANGAR_RUNTIME="

// Mark labels a runtime and all that it starts. A worker has one, and each runtime a longer one.
type Mark string

// Child returns a mark that sweeping m also covers.
func (m Mark) Child(name string) Mark { return m + Mark(name+".") }

// Variable is the entry for the runtime's environment.
func (m Mark) Variable() string { return markVariable + string(m) }

// Has reports whether a process carries the mark.
func (m Mark) Has(pid int) bool {
	environ, _ := (&process.Process{Pid: int32(pid)}).Environ()
	return slices.ContainsFunc(environ, func(entry string) bool { return strings.HasPrefix(entry, m.Variable()) })
}

// Sweep kills the marked processes and their descendants, after giving them grace to end by themselves.
func (m Mark) Sweep(grace time.Duration) {
	for deadline := time.Now().Add(grace); time.Now().Before(deadline) && len(m.processes()) > 0; {
		time.Sleep(50 * time.Millisecond)
	}
	killAll(m.processes)
}

// killAll lists again and again, because a process may fork between being listed and being killed.
func killAll(list func() []int32) {
	for range 100 {
		left := list()
		if len(left) == 0 {
			return
		}
		for _, pid := range left {
			_ = (&process.Process{Pid: pid}).Kill() // It may have just ended.
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func (m Mark) processes() []int32 {
	pids, _ := process.Pids()
	var found []int32
	children := map[int32][]int32{}
	for _, pid := range pids {
		if m.Has(int(pid)) {
			found = append(found, pid)
		} else if parent, err := (&process.Process{Pid: pid}).Ppid(); err == nil {
			children[parent] = append(children[parent], pid)
		}
	}
	// A command that cleared its environment is still found through its parent.
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}
