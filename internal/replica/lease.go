package replica

import (
	"cmp"
	"context"
	"sync"

	"github.com/hangar-project/hangar/internal/protocol"
)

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
