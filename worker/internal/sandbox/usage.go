package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/shirou/gopsutil/v4/disk"
	"github.com/shirou/gopsutil/v4/mem"
	"github.com/shirou/gopsutil/v4/process"

	"github.com/hangar-project/hangar/internal/home"
)

// running is a process. Its memory leaves out the files that it has mapped, which all users share.
type running struct {
	pid             int32
	uid             int
	threads, memory uint64
}

// sweepUID kills every process of a uid that was made for a user. Zero stands for none.
func sweepUID(uid int) {
	if uid == 0 {
		return
	}
	killAll(func() (pids []int32) {
		for _, p := range processesOf(uid) {
			pids = append(pids, p.pid)
		}
		return pids
	})
}

// EnforceMemory kills the largest process of each box whose processes together are past the limit, and returns
// those boxes. The kernel bounds only each process: a container seldom may make control groups.
func EnforceMemory(boxes []*Box) (over []*Box) {
	var uids []int
	for _, b := range boxes {
		if uid := b.member.plan.UID; uid != 0 {
			uids = append(uids, uid)
		}
	}
	if len(uids) == 0 {
		return nil
	}
	all := processesOf(uids...)
	for _, b := range boxes {
		var total uint64
		var largest running
		for _, p := range all {
			if p.uid == b.member.plan.UID {
				if total += p.memory; p.memory > largest.memory {
					largest = p
				}
			}
		}
		if total > b.member.plan.Memory {
			_ = (&process.Process{Pid: largest.pid}).Kill() // It may have just ended.
			over = append(over, b)
		}
	}
	return over
}

// FreeMemory returns how much more memory the machine, or the container, can give.
func FreeMemory() (uint64, error) {
	machine, err := mem.VirtualMemory()
	if err != nil {
		return 0, err
	}
	return min(machine.Available, groupRoom("/sys/fs/cgroup", machine.Available)), nil
}

// groupRoom reads the limit of a container's control group, of either version. Cached files count as room.
func groupRoom(dir string, otherwise uint64) uint64 {
	for _, group := range []struct{ limit, stat, used string }{
		{"memory.max", "memory.stat", "anon shmem"},
		{"memory/memory.limit_in_bytes", "memory/memory.stat", "total_rss total_shmem"},
	} {
		text, _ := os.ReadFile(filepath.Join(dir, group.limit))
		room, err := strconv.ParseUint(strings.TrimSpace(string(text)), 10, 64)
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile(filepath.Join(dir, group.stat))
		for line := range strings.Lines(string(stat)) {
			if name, value, _ := strings.Cut(strings.TrimSpace(line), " "); slices.Contains(strings.Fields(group.used), name) {
				used, _ := strconv.ParseUint(value, 10, 64)
				room -= min(room, used)
			}
		}
		return room
	}
	return otherwise
}

// FreeDisk returns the room on the disk that holds the users' files.
func (t *Team) FreeDisk() (int64, error) {
	usage, err := disk.Usage(t.dir)
	if err != nil {
		return 0, err
	}
	return int64(usage.Free), nil
}

// DiskUsed adds up the files of a team's user. It takes as long as there are files.
func (b *Box) DiskUsed() int64 {
	folder, err := home.OpenFolder(b.member.dir, ".")
	if err != nil {
		return 0
	}
	defer folder.Close()
	return b.diskUsed(folder.Root, 0)
}

// diskUsed holds each folder open, so that a link put in its place leads no further than that folder's parent.
func (b *Box) diskUsed(root *os.Root, depth int) (total int64) {
	// Going deeper would use up the worker's open files, so what lies there is taken to fill the quota.
	const maxDepth = 256
	if depth > maxDepth {
		return int64(b.member.plan.FileSize)
	}
	entries, _ := home.Folder{Root: root}.Entries(".") // What has just been removed takes no room.
	for _, entry := range entries {
		info, err := root.Lstat(entry.Name())
		if err != nil {
			continue
		}
		total += max(diskBytes(info), 512) // An empty file takes an inode.
		if !info.IsDir() {
			continue
		}
		if inner, err := root.OpenRoot(entry.Name() + "/."); err == nil {
			total += b.diskUsed(inner, depth+1)
			_ = inner.Close()
		}
	}
	return total
}
