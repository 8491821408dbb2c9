package replica

import (
	"cmp"
	"context"
	"errors"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// Fetch brings one session up to date here. It returns home.ErrNotFound if the session is on neither side
// or was deleted. A session that a process holds is left as it is, which the outcome's Waiting says.
func (r *Replica) Fetch(ctx context.Context, id string) (Outcome, error) {
	outcomes, err := r.Sync(ctx, Run{Pull: true, IDs: []string{id}})
	outcome := outcomeOf(outcomes, id)
	if err = cmp.Or(err, outcome.Err); err != nil {
		return outcome, err
	}
	folder, err := r.home.Open(id)
	if err != nil {
		return outcome, err
	}
	return outcome, folder.Close()
}

func outcomeOf(outcomes []Outcome, id string) Outcome {
	for _, outcome := range outcomes {
		if outcome.ID == id {
			return outcome
		}
	}
	return Outcome{ID: id}
}

// Stored returns a session's entry as of the last Refresh, whose Rev is zero if there is none. behind says
// that this home has yet to take that revision in.
func (r *Replica) Stored(id string) (entry protocol.Entry, behind bool, err error) {
	if !home.ValidID(id) {
		return entry, false, nil
	}
	j := &job{ID: id}
	err = r.state.load([]*job{j})
	return j.entry, j.entry.Rev != j.rec.rev, err
}

// Behind returns the sessions in this home of which the server had something new at the last Refresh.
func (r *Replica) Behind() ([]string, error) { return r.candidates(Run{Pull: true, OnlyLocal: true}) }

// Leases returns the sessions that other workers held at the last Refresh.
func (r *Replica) Leases() map[string]bool {
	others := map[string]bool{}
	if leased := r.leased.Load(); leased != nil {
		for id, holder := range *leased {
			if holder != r.holder {
				others[id] = true
			}
		}
	}
	return others
}

// LeasedElsewhere reports whether a session is among those.
func (r *Replica) LeasedElsewhere(id string) bool {
	leased := r.leased.Load()
	return leased != nil && (*leased)[id] != "" && (*leased)[id] != r.holder
}

// Unreachable reports whether err is a failure of the server or of the way to it, and not of one session.
func Unreachable(err error) bool {
	_, ok := errors.AsType[outage](err)
	return ok
}

// Delete removes a session from the server, and from a disposable home. Close it and release its lease first.
// Laptops keep their copies, and do not push them again unless they continue them.
func (r *Replica) Delete(ctx context.Context, id string) error {
	unlock, err := r.lock(ctx, []string{id})
	if err != nil {
		return err
	}
	defer unlock()
	folder, err := r.home.Open(id)
	here := err == nil
	if here {
		err = errors.Join(folder.RequireIdle(), folder.Close())
	}
	if err != nil && !errors.Is(err, home.ErrNotFound) {
		return err
	}
	var tombstone protocol.Entry
	if _, err := r.api.call(ctx, protocol.SyncDeletePath, protocol.Deletion{Session: id}, &tombstone); err != nil {
		return err
	}
	if here && r.disposable {
		if err := r.home.Remove(id); err != nil {
			return err
		}
	}
	return r.state.forget(id, tombstone)
}

// Evict removes a session from a disposable home if no process holds it, and the server had all of it at the
// last Refresh. It makes no request.
func (r *Replica) Evict(ctx context.Context, id string) (removed bool, err error) {
	if !r.disposable || !home.ValidID(id) {
		return false, nil
	}
	unlock, err := r.lock(ctx, []string{id})
	if err != nil {
		return false, err
	}
	defer unlock()
	j := &job{ID: id}
	if err := r.state.load([]*job{j}); err != nil || j.entry.Rev == 0 || j.entry.Deleted || j.entry.Rev != j.rec.rev {
		return false, err
	}
	err = (&pass{Replica: r}).open(ctx, j)
	if j.folder == nil {
		return false, err
	}
	if err = errors.Join(err, j.folder.Close()); err != nil || j.live || !j.whollyStored() {
		return false, err
	}
	if err := r.home.Remove(id); err != nil {
		return false, err
	}
	return true, r.state.forget(id, j.entry)
}

func (j *job) whollyStored() bool {
	for path, file := range j.rec.Files {
		if j.rec.Agreed[path].Remote == "" || file.Log != nil && file.Log.Length != file.Size {
			return false
		}
	}
	return j.unfit == nil && !j.unsynced && len(j.outgoing()) == 0
}
