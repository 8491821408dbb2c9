package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

const (
	// memoryReserve is what has to be free for more work to start: enough for a runtime and a session, twice.
	memoryReserve = 200 << 20
	// restAfter is how long a runtime has to be idle before it may have to make way for someone else's.
	restAfter = time.Minute
	// limitsInterval is how often the users' memory and the disk are looked at.
	limitsInterval = time.Second
)

// program returns the runtime's executable, once there is room to start it.
func (u *user) program(context.Context) (string, error) {
	w := u.worker
	path, err := w.program.locate()
	if err != nil || w.team == nil {
		return path, err
	}
	for {
		others := slices.DeleteFunc(w.loadedUsers(), func(other *user) bool { return other == u || !other.runtime.Running() })
		switch {
		case len(others) >= w.Config.MaxUsers:
			err = fmt.Errorf("this worker is full: it runs agents for %d users at a time. Try again in a few minutes, "+
				"or ask the operator to add a worker or raise HANGAR_WORKER_MAX_USERS", w.Config.MaxUsers)
		case lowOnMemory():
			err = errors.New("this worker is full: its memory is nearly used up. Try again in a few minutes, or ask the operator to add a worker")
		default:
			return path, nil
		}
		if !w.restOne(others) {
			u.security("limit", "limit", "worker full")
			return "", err
		}
	}
}

func lowOnMemory() bool {
	free, err := sandbox.FreeMemory()
	return err == nil && free < memoryReserve
}

// restOne stops the runtime that has been idle the longest, although its user may have a tab open.
func (w *Worker) restOne(users []*user) bool {
	slices.SortFunc(users, func(a, b *user) int { return cmp.Compare(a.active.Load(), b.active.Load()) })
	for _, u := range users {
		if time.Since(time.Unix(u.active.Load(), 0)) > min(restAfter, w.Config.SessionTTL)+time.Second && u.pool.Rest() {
			u.runtime.Stop()
			return true
		}
	}
	return false
}

// atWork returns the ids of the user's sessions that are in a turn.
func (u *user) atWork() (ids []string) {
	for id, status := range u.pool.Statuses() {
		if status == protocol.StatusWorking || status == protocol.StatusWaiting {
			ids = append(ids, id)
		}
	}
	return ids
}

// admit refuses a request that would set one more session to work on a team's worker that has no room for it.
func (u *user) admit(request protocol.Request) error {
	w := u.worker
	if w.team == nil || request.Op != protocol.OpPrompt && request.Op != protocol.OpContinue {
		return nil
	}
	mine := u.atWork()
	if slices.Contains(mine, gjson.GetBytes(request.Args, "session").Str) {
		return nil
	}
	var all int
	w.eachUser(func(other *user) { all += len(other.atWork()) })
	switch share := (w.Config.MaxRunning + 1) / 2; {
	case all >= w.Config.MaxRunning:
		return protocol.Errorf(protocol.CodeLimit, "This worker is full: %d sessions are at work, which is its limit. Send the message again when one has finished.", all)
	case len(mine) >= share:
		return protocol.Errorf(protocol.CodeLimit, "%d of your sessions are at work, which is one user's share of this worker. Wait for one, or stop it.", len(mine))
	case lowOnMemory():
		return protocol.Errorf(protocol.CodeLimit, "This worker is full: its memory is nearly used up. Send the message again in a few minutes.")
	default:
		return u.checkDisk()
	}
}

// enforceLimits holds each user to their share of the memory and the disk.
func (w *Worker) enforceLimits() {
	for sleep(w.ctx, limitsInterval) {
		users := w.loadedUsers()
		if len(users) == 0 {
			continue
		}
		boxes := make([]*sandbox.Box, len(users))
		for i, u := range users {
			boxes[i] = u.box
		}
		for _, box := range sandbox.EnforceMemory(boxes) {
			users[slices.Index(boxes, box)].security("limit", "limit", "memory")
		}
		free, err := w.team.FreeDisk()
		if err != nil {
			w.Log.Error("the disk could not be measured", "error", err)
		}
		for _, u := range users {
			u.watchDisk(free)
		}
	}
}
