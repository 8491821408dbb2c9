// Package replica keeps a Copilot home in step with a server's sync API, for a laptop and for a worker.
//
// Each file of a session is compared three ways: as it is here, as it is on the server, and as both were
// when they last agreed. That last part is the only state, and without it every difference counts as a
// change on both sides, of which both are kept. So losing the state costs time and never data.
package replica

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/sync/semaphore"

	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// lanes is how many groups of sessions move in parallel. Each has a lock of its own.
const lanes = 4

// Options says what to keep in step with what.
type Options struct {
	Home   home.Home
	Client *client.Client
	// Account is the id of the user that Client acts as. See Account.
	Account int64
	// StateDir holds the state of every home, server and account. An agent must not be able to write to it.
	StateDir string
	// Worker is set by a worker, whose journals travel. Only one process at a time may use a worker's state.
	Worker bool
	// Disposable says that a worker's home is nobody's own, so what is deleted on the server is deleted here.
	Disposable bool
	// Portray, if set, returns the keys of a session's workspace.yaml that travel with other values.
	Portray func(id string, here home.Workspace) map[string]string
	// OnChange, if set, is told what each Refresh found, whoever called it.
	OnChange func(changed []protocol.Entry, reset bool)
	// Codec, if set, is one for frame.MaxWire that other replicas use too. Each grows to tens of megabytes.
	Codec *frame.Codec
	// RetryDelay is the pause before the first retry of a failed request. The default suits a network.
	RetryDelay time.Duration
}

// Replica is one home, synced with one account on one server. It is safe for many goroutines.
type Replica struct {
	home   home.Home
	api    *api
	state  *state
	worker bool
	// These are as in Options.
	disposable bool
	portray    func(string, home.Workspace) map[string]string
	onChange   func([]protocol.Entry, bool)
	// name tells this replica's files from those of others on the same home.
	name   string
	path   string
	holder string

	refreshing *semaphore.Weighted
	leased     atomic.Pointer[map[string]string]
	// listing keeps an older list from reaching a library after a newer one.
	listing sync.Mutex
	// busy holds a channel for each session that a worker is syncing, which is closed when that ends.
	busy sync.Map
}

// Open opens a replica's state, and makes no request. Close it after use.
func Open(options Options) (*Replica, error) {
	name := frame.Hash(fmt.Appendln(nil, options.Client.Server, options.Account, options.Worker, options.Home.Dir))[:16]
	if err := os.MkdirAll(options.StateDir, 0o700); err != nil {
		return nil, err
	}
	path := filepath.Join(options.StateDir, name)
	state, err := openState(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the state of sync in %s, which is safe to delete: %w", options.StateDir, err)
	}
	holder, err := state.holder()
	if err != nil {
		return nil, errors.Join(err, state.db.Close())
	}
	return &Replica{
		home: options.Home, api: newAPI(options), state: state,
		worker: options.Worker, name: name, path: path, holder: holder, refreshing: semaphore.NewWeighted(1),
		disposable: options.Disposable, portray: options.Portray, onChange: options.OnChange,
	}, nil
}

// Name tells this replica from those of other homes, servers and accounts.
func (r *Replica) Name() string { return r.name }

// Close releases the state.
func (r *Replica) Close() error { return r.state.db.Close() }

// Account asks the server whom a client acts as.
func Account(ctx context.Context, c *client.Client) (protocol.User, error) {
	var user protocol.User
	_, err := newAPI(Options{Client: c}).call(ctx, protocol.SyncAccountPath, nil, &user)
	return user, err
}

// Refresh brings the local copy of the catalog up to date. It returns the entries that changed,
// tombstones included. reset says that all earlier entries are void.
func (r *Replica) Refresh(ctx context.Context) (changed []protocol.Entry, reset bool, err error) {
	if err := r.refreshing.Acquire(ctx, 1); err != nil {
		return nil, false, outage{err}
	}
	defer r.refreshing.Release(1)
	asked, err := r.state.cursor()
	if err != nil {
		return nil, false, err
	}
	var first protocol.Changes
	for query := asked; ; {
		var page protocol.Changes
		if _, err := r.api.call(ctx, protocol.SyncChangesPath, query, &page); err != nil {
			return nil, false, err
		}
		if query.Page == "" {
			first = page
		} else if page.Reset {
			return nil, false, errors.New("the sessions on the server were erased meanwhile; sync again")
		}
		for _, entry := range page.Entries {
			if !home.ValidID(entry.Summary.ID) {
				return nil, false, fmt.Errorf("the server lists a session with the invalid id %.140q", entry.Summary.ID)
			}
		}
		changed = append(changed, page.Entries...)
		if page.Next == "" {
			break
		}
		if query.Catalog, query.Page = first.Catalog, page.Next; first.Reset {
			query.Since = 0
		}
	}
	r.leased.Store(&first.Leased)
	first.Entries = changed
	if err = r.state.saveChanges(asked, first); err == nil && r.onChange != nil {
		r.onChange(changed, first.Reset)
	}
	return changed, first.Reset, err
}

// Entries returns the sessions on the server as of the last Refresh, which may be an earlier process's.
func (r *Replica) Entries() ([]protocol.Entry, error) { return r.state.entries(nil) }

// RemoteOnly returns the rows of the sessions that are on the server, are not here, and were not
// deleted here. Like Entries, it makes no request.
func (r *Replica) RemoteOnly() ([]protocol.Summary, error) {
	ids, err := r.home.IDs()
	if err != nil {
		return nil, err
	}
	hidden, err := r.dismissed()
	if err != nil {
		return nil, err
	}
	for _, id := range ids {
		hidden[id] = true
	}
	entries, err := r.state.entries(hidden)
	var rows []protocol.Summary
	for _, entry := range entries {
		if r.worker || !entry.Unstarted {
			entry.Summary.Remote = true
			rows = append(rows, entry.Summary)
		}
	}
	return rows, err
}

// dismissed returns the sessions that were deleted on this laptop alone.
func (r *Replica) dismissed() (map[string]bool, error) {
	if r.disposable {
		return map[string]bool{}, nil
	}
	return r.home.Dismissed()
}

func laneOf(id string) int { return frame.Shard(id) % lanes }

// lock keeps others from syncing the given sessions, which are of one lane and in order. A laptop's lock
// has to hold against other processes. A worker's is by session, so that no save waits for a download.
func (r *Replica) lock(ctx context.Context, ids []string) (unlock func(), err error) {
	if !r.worker {
		file := flock.New(r.path + "." + strconv.Itoa(laneOf(ids[0])) + ".lock")
		_, err := file.TryLockContext(ctx, 10*time.Millisecond)
		return func() { _ = file.Close() }, err // Closing cannot fail to release it.
	}
	done, held := make(chan struct{}), 0
	unlock = func() {
		for _, id := range ids[:held] {
			r.busy.Delete(id)
		}
		close(done)
	}
	for held < len(ids) {
		other, taken := r.busy.LoadOrStore(ids[held], done)
		if !taken {
			held++
			continue
		}
		select {
		case <-other.(chan struct{}):
		case <-ctx.Done():
			unlock()
			return nil, ctx.Err()
		}
	}
	return unlock, nil
}
