package sandbox

import (
	"crypto/rand"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// The runtime starts each shell in a session of its own, so neither a process group nor a parent leads to
// its commands once it has died. They all inherit its environment, and this variable in it.
const markVariable = "HANGAR_RUNTIME="

// Mark labels a runtime and all that it starts. A worker has one, and each runtime a longer one.
type Mark string

// NewMark returns a worker's mark, which starts with the id of its process.
func NewMark() Mark { return Mark("").Child(strconv.Itoa(os.Getpid())).Child(rand.Text()) }

// Child returns a mark that sweeping m also covers.
func (m Mark) Child(name string) Mark { return m + Mark(name+".") }

// Variable is the entry for the runtime's environment.
func (m Mark) Variable() string { return markVariable + string(m) }

// marksOf returns the marks in a process's environment.
func marksOf(pid int) (marks []string) {
	environ, _ := (&process.Process{Pid: int32(pid)}).Environ()
	for _, entry := range environ {
		if mark, marked := strings.CutPrefix(entry, markVariable); marked {
			marks = append(marks, mark)
		}
	}
	return marks
}

// Has reports whether a process carries the mark.
func (m Mark) Has(pid int) bool {
	return slices.ContainsFunc(marksOf(pid), func(mark string) bool { return strings.HasPrefix(mark, string(m)) })
}

// leaving reports whether a process is about to be gone: its worker has died, or it is exiting.
func leaving(pid int) bool {
	if marks := marksOf(pid); len(marks) > 0 {
		first, _, _ := strings.Cut(marks[0], ".")
		worker, _ := strconv.ParseInt(first, 10, 32)
		alive, err := process.PidExists(int32(worker))
		return err == nil && !alive
	}
	// Linux takes a process's environment and arguments before its locks. The kernel's threads never have any.
	const kernel = 2
	p := &process.Process{Pid: int32(pid)}
	args, err := p.Cmdline()
	parent, _ := p.Ppid()
	return err == nil && args == "" && parent != kernel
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
