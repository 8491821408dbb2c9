package saving

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/replica"
	"github.com/hangar-project/hangar/internal/wake"
)

const (
	// saveEvery leaves a save half a second to keep storage within two seconds of a turn.
	saveEvery  = 1500 * time.Millisecond
	renewEvery = protocol.LeaseSeconds * time.Second / 3
	// refusedPause is the pause after a failure that is not an outage, such as a full quota.
	refusedPause = 15 * time.Second
	// slowSave is how long a save may take before the user is told that saving is behind.
	slowSave = 4 * time.Second
)

const behindText = "Saving is behind: storage is slow or cannot be reached. The agent works on, and Hangar keeps trying."

// saver saves one session, for as long as it is claimed or has changes that are not saved.
type saver struct {
	*Store
	id   string
	wake wake.Signal

	// leasing guards lease and used.
	leasing *semaphore.Weighted
	lease   *replica.Lease
	used    time.Time

	// The store's lock guards these. claim is set while the agent may write, and preparing before it does.
	claim, preparing bool
	// refused is set when the last attempt failed for a reason that waiting will hardly mend.
	refused bool
	// next is closed at the end of the first attempt that starts from now on. It is nil if nothing has changed.
	next, current chan struct{}
}

func (v *saver) acquire(ctx context.Context) (*replica.Lease, error) {
	if err := v.leasing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer v.leasing.Release(1)
	var err error
	switch {
	case v.lease == nil:
		v.lease, err = v.replica.Acquire(ctx, v.id)
	case time.Since(v.used) < renewEvery:
		return v.lease, nil
	default:
		err = v.lease.Renew(ctx)
	}
	if err == nil {
		v.used = time.Now()
	} else if replica.Is(err, protocol.CodeLeased) {
		v.lease = nil
	}
	return v.lease, err
}

// release gives the lease up, unless the session has been claimed again.
func (v *saver) release(ctx context.Context) {
	if v.leasing.Acquire(ctx, 1) != nil {
		return
	}
	defer v.leasing.Release(1)
	if v.lease != nil && (!v.claimed(v.id) || v.ctx.Err() != nil) {
		_ = v.lease.Release(ctx) // It then ends by itself.
		v.lease = nil
	}
}

func (v *saver) run() {
	for due := time.After(saveEvery); ; {
		select {
		case <-v.wake:
		case <-due:
		case <-v.ctx.Done():
		}
		due = time.After(saveEvery)
		closing, attempt := v.ctx.Err() != nil, v.begin()
		if attempt == nil {
			continue
		}
		err := v.attempt()
		finished := v.conclude(err)
		close(attempt)
		switch {
		case finished, closing && !passing(err), v.final.Err() != nil:
			return
		case closing:
			wait(v.final, nil, saveEvery)
		case err != nil && !replica.Unreachable(err) && !replica.Is(err, protocol.CodeLeased) && !v.claimed(v.id):
			due = time.After(refusedPause)
		}
	}
}

// begin returns the channel to close at the end of an attempt, or nil while a claim is being prepared.
func (v *saver) begin() chan struct{} {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.preparing && v.ctx.Err() == nil {
		return nil
	}
	select {
	case <-v.wake: // This attempt covers it.
	default:
	}
	v.next, v.current = nil, cmp.Or(v.next, make(chan struct{}))
	return v.current
}

// passing reports whether a failure may end by itself, which a refusal of the user does not.
func passing(err error) bool {
	status := client.Status(err)
	return replica.Unreachable(err) && status != http.StatusUnauthorized && status != http.StatusForbidden
}

// waiting reports whether a save only has to wait for someone to let go of the session.
func waiting(err error) bool {
	return errors.Is(err, home.ErrLive) || replica.Is(err, protocol.CodeLeased) || replica.Is(err, protocol.CodeLeaseLost)
}

// attempt saves once, and releases the lease if the agent has finished.
func (v *saver) attempt() error {
	last := !v.claimed(v.id) || v.ctx.Err() != nil
	slow := time.AfterFunc(slowSave, func() { v.update(v.id, func(state *State) { state.Behind = behindText }) })
	outcome, err := v.save(v.final)
	slow.Stop()
	if outcome.Fork != "" {
		v.update(v.id, func(state *State) { state.Fork = outcome.Fork })
		v.show(outcome.Fork)
		v.markChanged(v.id)
	}
	if outcome.Pulled {
		v.update(v.id, func(state *State) { state.Pulls++ })
	}
	if last && !replica.Unreachable(err) {
		v.release(v.final)
	}
	if last && (outcome.Fork != "" || outcome.Waiting != nil) {
		v.markChanged(v.id)
		v.Recheck()
	}
	if outcome.Fork != "" && (err == nil || waiting(err)) {
		return nil
	}
	return cmp.Or(err, outcome.Waiting)
}

func (v *saver) save(ctx context.Context) (replica.Outcome, error) {
	lease, err := v.acquire(ctx)
	if err == nil {
		return lease.Save(ctx)
	}
	if !replica.Is(err, protocol.CodeLeased) {
		return replica.Outcome{}, err
	}
	// Without the lease there may still be a fork to save.
	outcomes, err := v.replica.Sync(ctx, replica.Run{Push: true, IDs: []string{v.id}})
	if len(outcomes) == 0 {
		return replica.Outcome{}, err
	}
	return outcomes[0], cmp.Or(err, replica.Failures(outcomes))
}

// conclude tells the user how an attempt went, and reports whether the saver's work is done.
func (v *saver) conclude(err error) (finished bool) {
	var text string
	switch {
	case replica.Unreachable(err):
		text = behindText
	case replica.Is(err, protocol.CodeLeased):
		text = "Saving is behind: another worker has this session. Hangar saves the changes from here once it lets go."
	case err != nil && !waiting(err):
		text = "This session is not fully saved: " + err.Error()
	}
	if text != "" && text != v.State(v.id).Behind {
		v.Log.Warn("a session could not be saved", "session", v.id, "error", err)
	}
	v.update(v.id, func(state *State) { state.Behind = text })
	v.mu.Lock()
	defer v.mu.Unlock()
	v.current, v.refused = nil, err != nil && !replica.Unreachable(err)
	if err != nil || v.claim || v.next != nil {
		return false
	}
	delete(v.savers, v.id)
	_ = os.Remove(filepath.Join(v.unsaved, v.id)) // One that stays costs the next process a look.
	return true
}
