package home

import (
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// startSlack allows for a process's start time being known only to the second.
const startSlack = 2 * time.Second

// Holders returns the ids of the running processes that hold the session. The runtime does not refuse a
// session that is held, and two writers fork its log, so every writer has to ask first.
func (s *Session) Holders() ([]int, error) {
	locks, err := fs.Glob(s.FS(), "inuse.*.lock")
	if err != nil {
		return nil, err
	}
	var pids []int
	for _, name := range locks {
		pid, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimPrefix(name, "inuse."), ".lock"), 10, 32)
		if err != nil {
			continue
		}
		if info, err := s.Lstat(name); err == nil && ranSince(int32(pid), info.ModTime()) {
			pids = append(pids, int(pid))
		}
	}
	return pids, nil
}

// ranSince reports whether a process is running and is old enough to have written a lock: pids get reused.
func ranSince(pid int32, locked time.Time) bool {
	p, err := process.NewProcess(pid)
	if err != nil {
		return false
	}
	started, err := p.CreateTime()
	return err != nil || time.UnixMilli(started).Before(locked.Add(startSlack))
}
