package replica

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"sync"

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
	j := &job{Outcome: Outcome{ID: id}}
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

// Unreachable reports whether err is a failure of the server or of the way to it, and not of one session.
func Unreachable(err error) bool {
	_, ok := errors.AsType[outage](err)
	return ok
}

// Lease is the sole right to save a session. It lasts protocol.LeaseSeconds after each Renew, and after
// each Save that had something to send. It is safe for many goroutines.
type Lease struct {
	replica *Replica
	id      string

	mu         sync.Mutex
	generation int64
}

// Acquire takes a session's lease, or fails with CodeLeased. Fetch after it, to start from the latest.
func (r *Replica) Acquire(ctx context.Context, id string) (*Lease, error) {
	lease := &Lease{replica: r, id: id}
	if err := lease.ask(ctx, protocol.LeaseRequest{}); err != nil {
		return nil, err
	}
	return lease, nil
}

func (l *Lease) ask(ctx context.Context, request protocol.LeaseRequest) error {
	request.Session, request.Holder = l.id, l.replica.holder
	var granted protocol.Lease
	_, err := l.replica.api.call(ctx, protocol.SyncLeasePath, request, &granted)
	if err == nil && !request.Release {
		l.generation = granted.Generation
	}
	return err
}

// Renew extends the lease, and takes it again if it had ended. CodeLeased means that another has it now.
func (l *Lease) Renew(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	err := l.ask(ctx, protocol.LeaseRequest{Generation: l.generation})
	if Is(err, protocol.CodeLeaseLost) {
		return l.ask(ctx, protocol.LeaseRequest{})
	}
	return err
}

// Release lets others write at once. Save first.
func (l *Lease) Release(ctx context.Context) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.ask(ctx, protocol.LeaseRequest{Generation: l.generation, Release: true})
}

func (l *Lease) current() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.generation
}

// Save pushes the session, and makes no request if it has not changed. It takes the lease again if that had
// ended. If someone else has continued the session meanwhile, this side is saved as the outcome's Fork:
// go on saving until the turn ends, then close the session and Fetch it.
func (l *Lease) Save(ctx context.Context) (Outcome, error) {
	outcome, err := l.save(ctx)
	if !Is(err, protocol.CodeLeaseLost) {
		return outcome, err
	}
	leaseErr := l.Renew(ctx)
	if leaseErr != nil && !Is(leaseErr, protocol.CodeLeased) {
		return outcome, leaseErr
	}
	// Even without the lease there may be a fork to save.
	if _, _, err := l.replica.Refresh(ctx); err != nil {
		return outcome, err
	}
	if outcome, err = l.save(ctx); Is(err, protocol.CodeLeaseLost) {
		err = cmp.Or(leaseErr, err)
	}
	return outcome, err
}

func (l *Lease) save(ctx context.Context) (Outcome, error) {
	outcomes, err := l.replica.sync(ctx, Run{Push: true, lease: l.current()}, []string{l.id})
	return outcomeOf(outcomes, l.id), cmp.Or(err, Failures(outcomes))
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
	return r.state.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM records WHERE id = ?1; DELETE FROM glances WHERE id = ?1`, id)
		return errors.Join(err, putEntries(tx, tombstone))
	})
}
