package home

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// startSlack allows for a process's start time being known only to the second.
const startSlack = 2 * time.Second

// ErrLive means that a running process holds the session.
var ErrLive = errors.New("it is open")

// Lock is a file by which a process said that it holds a session.
type Lock struct {
	PID int
	// Written is in Unix milliseconds.
	Written int64
	// Hold is the path of the file that the process keeps an OS lock on. Older CLIs make no such file.
	Hold string
}

// Locks returns the session's locks, whether or not their processes still run.
func (s *Session) Locks() ([]Lock, error) {
	names, err := s.Names(".")
	if err != nil {
		return nil, err
	}
	var locks []Lock
	for _, name := range names {
		rest, prefixed := strings.CutPrefix(name, "inuse.")
		number, suffixed := strings.CutSuffix(rest, ".lock")
		if !prefixed || !suffixed {
			continue
		}
		pid, err := strconv.ParseInt(number, 10, 32)
		if err != nil || pid <= 0 {
			continue
		}
		if info, err := s.Lstat(name); err == nil {
			hold := filepath.Join(s.Name(), "inuse."+number+".hold")
			locks = append(locks, Lock{PID: int(pid), Written: info.ModTime().UnixMilli(), Hold: hold})
		}
	}
	if s.terminals.lists(s.ID) && !slices.ContainsFunc(locks, Lock.Held) {
		locks = append(locks, s.terminals.locks(s.ID)...)
	}
	slices.SortFunc(locks, func(a, b Lock) int { return a.PID - b.PID })
	return locks, nil
}

// Held reports whether the lock's process still runs. The OS lock decides where there is one, because a pid
// from another side of a container's wall names nothing here, or some other process.
func (l Lock) Held() bool {
	// A process takes its OS lock just after it writes this one, and a look at that moment could make it fail.
	if time.Since(time.UnixMilli(l.Written)) < startSlack && l.running() {
		return true
	}
	if held, known := osLocked(l.Hold); known {
		return held
	}
	return l.running()
}

// running reports whether the pid's process is old enough to have written the lock: pids get reused.
func (l Lock) running() bool {
	p, err := process.NewProcess(int32(l.PID))
	if err != nil {
		return false
	}
	// In a container nothing may ever collect a killed process. Other systems would run ps to find out.
	if runtime.GOOS == "linux" {
		if status, err := p.Status(); err == nil && slices.Contains(status, process.Zombie) {
			return false
		}
	}
	started, err := p.CreateTime()
	return err != nil || started < l.Written+startSlack.Milliseconds()
}

// Holders returns the ids of the running processes that hold the session. The runtime does not refuse a
// session that is held, and two writers fork its log, so every writer has to ask first.
func (s *Session) Holders() ([]int, error) {
	locks, err := s.Locks()
	var pids []int
	for _, lock := range locks {
		if lock.Held() {
			pids = append(pids, lock.PID)
		}
	}
	return pids, err
}

// RequireIdle returns ErrLive if a process holds the session. Otherwise it clears away the stale locks.
func (s *Session) RequireIdle() error {
	locks, err := s.Locks()
	if err != nil {
		return err
	}
	if at := slices.IndexFunc(locks, Lock.Held); at >= 0 {
		return fmt.Errorf("%w in process %d. Close it there first", ErrLive, locks[at].PID)
	}
	for _, lock := range locks {
		for _, kind := range []string{"hold", "lock"} {
			if err := s.Remove(fmt.Sprintf("inuse.%d.%s", lock.PID, kind)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}
