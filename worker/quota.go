package worker

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
)

// A user's files are counted after countingShare times as long as the last count took, or sooner if the disk
// as a whole has lost enough room for them to be past their limit.
const countingShare = 200

// diskUse is what a team's user has on the worker's disk. A container has no quotas of the kernel's to offer.
type diskUse struct {
	used atomic.Int64

	// mu is held while counting, and guards the rest.
	mu  sync.Mutex
	due time.Time
	// free is the most room that the whole disk has had since the last count.
	free int64
	// floor is the least that the user has had since they were loaded or last stopped.
	floor int64
}

// enforceDisk stops a user who is past the quota and still adding. One who is clearing up may go on.
func (u *user) enforceDisk(free int64) {
	d, quota := &u.disk, u.worker.Config.UserDisk
	// A turn adds to its own log, which is no reason to stop it.
	allowed := max(quota, d.floor+quota/100+1<<20)
	first, started := d.due.IsZero(), time.Now()
	if d.free = max(d.free, free); d.used.Load()+d.free-free <= allowed && started.Before(d.due) {
		return
	}
	used := u.box.DiskUsed()
	d.used.Store(used)
	d.due, d.free, d.floor = started.Add(countingShare*time.Since(started)), free, min(d.floor, used)
	if used <= allowed {
		return
	}
	if d.floor = used; first {
		return
	}
	u.pool.Halt(protocol.Errorf(protocol.CodeLimit, "The agent was stopped: your files on this worker take %d MB, and the limit is %d MB. "+
		"Delete sessions, or ask the agent to remove files.", used>>20, quota>>20))
	u.box.Sweep()
	d.floor = u.box.DiskUsed() // It went on growing until now.
	u.security("limit", "limit", "disk")
}

// checkDisk refuses new work to a user who has gone on adding after being stopped.
func (u *user) checkDisk() error {
	quota := u.worker.Config.UserDisk
	if u.disk.used.Load() <= 2*quota {
		return nil
	}
	used := u.box.DiskUsed()
	if u.disk.used.Store(used); used <= 2*quota {
		return nil
	}
	return protocol.Errorf(protocol.CodeLimit, "Your files on this worker take %d MB, and the limit is %d MB. "+
		"Delete sessions, or ask the operator to raise HANGAR_USER_DISK_MB.", used>>20, quota>>20)
}

// watchDisk runs enforceDisk, unless it is still at it: counting files must not hold up anything else.
func (u *user) watchDisk(free int64) {
	if u.disk.mu.TryLock() {
		u.worker.running.Go(func() {
			defer u.disk.mu.Unlock()
			u.enforceDisk(free)
		})
	}
}
