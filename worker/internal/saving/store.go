// Package saving makes one user's home on a worker a replica of their storage. It lists and fetches what is
// stored, and leases and saves what the worker runs or changes.
//
// A session is stored once it has been changed through the worker, and never just for being in the home,
// which on a personal server is the owner's own.
package saving

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/replica"
	"github.com/hangar-project/hangar/internal/wake"
)

const (
	// patience is how long a user waits for storage that does not answer, before the worker goes on without it.
	patience = 5 * time.Second
	// flushTime is for the last saves, well inside the 30 seconds after which a platform kills a process.
	flushTime = 20 * time.Second
	// retryDelay keeps a request's own retries within a second, since the loops here retry for good.
	retryDelay = 50 * time.Millisecond
)

// Options say what to keep where.
type Options struct {
	Replica replica.Options
	Library *library.Library
	// Watched reports whether someone is looking. Only then is the catalog followed.
	Watched func() bool
	// Needed reports whether the worker needs a session's folder, and Crowded whether it needs room on the disk.
	Needed  func(id string) bool
	Crowded func() bool
	// WithWorkspaces returns the sessions that have a workspace on this disk.
	WithWorkspaces func() []string
	// OnSession is called when a session's State may have changed, and OnList when a list may have.
	// OnRemoved is called for a session that was deleted. None is called under a lock.
	OnSession, OnRemoved func(id string)
	OnList               func()
	Log                  *slog.Logger
}

// State is what storage means for one session.
type State struct {
	// Held is set while another worker has the lease.
	Held bool
	// Stale is set while newer files wait for the session to be let go of.
	Stale bool
	// Pulls counts the times that its files were changed from storage.
	Pulls int
	// Behind is why its last changes are not saved, in words for the user.
	Behind string
	// Fork is the session that took this side's turns when someone else had continued too.
	Fork string
}

// Store is one user's storage. Close it after their sessions.
type Store struct {
	Options
	replica *replica.Replica
	// unsaved holds an empty file for each session with changes to save, for the process after a crash.
	unsaved string
	// ctx ends when the store closes, and final a little later, for the last saves.
	ctx, final      context.Context
	cancel, abandon context.CancelFunc
	tasks           sync.WaitGroup
	wake, unindexed wake.Signal
	// announced is set when the functions have told of a change that has not been looked for yet.
	announced atomic.Bool
	evictor   evictor

	mu       sync.Mutex
	states   map[string]State
	savers   map[string]*saver
	arrivals map[string]*Arrival
	// changed holds the sessions whose entries have changed since they were last looked at.
	changed map[string]bool
	// relist is set when the remote rows may be out of date, and survey when any local session may be.
	relist, survey bool
	// asked is closed at the end of the next look at the catalog. It is nil unless someone has asked for one.
	asked chan struct{}
	// looked is closed once the catalog has been looked at, or found to be out of reach.
	looked chan struct{}
	// indexing counts the remote sessions whose text is on its way.
	indexing int
}

// Open returns a store, which makes no request before Connect.
func Open(options Options) (*Store, error) {
	s := &Store{
		Options: options, wake: wake.New(), unindexed: wake.New(), looked: make(chan struct{}),
		states: map[string]State{}, savers: map[string]*saver{}, arrivals: map[string]*Arrival{}, changed: map[string]bool{},
		survey: true, evictor: evictor{wake: wake.New(), used: map[string]time.Time{}},
	}
	o := options.Replica
	o.Worker, o.RetryDelay, o.OnChange = true, retryDelay, s.noteChanges
	var err error
	if s.replica, err = replica.Open(o); err != nil {
		return nil, err
	}
	s.unsaved = filepath.Join(o.StateDir, "unsaved-v1-"+s.replica.Name())
	if err := os.MkdirAll(s.unsaved, 0o700); err != nil {
		_ = s.replica.Close() // Nothing has been written.
		return nil, err
	}
	s.final, s.abandon = context.WithCancel(context.Background())
	s.ctx, s.cancel = context.WithCancel(s.final)
	s.tasks.Go(s.follow)
	s.tasks.Go(s.index)
	if o.Disposable {
		s.tasks.Go(s.makeRoom)
	}
	return s, nil
}

// Connect says that a device has connected, and so that the worker may act for the user. It takes up the
// saves that an earlier process left, and returns a wait for the list to be up to date.
func (s *Store) Connect() (await func(context.Context)) {
	left, _ := os.ReadDir(s.unsaved) // Without it, a session is saved at its next change.
	for _, file := range left {
		s.Save(file.Name())
	}
	s.mu.Lock()
	s.relist = true
	s.mu.Unlock()
	done := s.ask()
	s.evictor.wake.Send()
	deadline := time.Now().Add(patience)
	return func(ctx context.Context) { wait(ctx, done, time.Until(deadline)) }
}

// State returns a session's state.
func (s *Store) State(id string) State {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.states[id]
}

func (s *Store) update(id string, change func(*State)) {
	s.mu.Lock()
	before := s.states[id]
	state := before
	change(&state)
	if s.states[id] = state; state == (State{}) {
		delete(s.states, id)
	}
	s.mu.Unlock()
	if state != before {
		s.OnSession(id)
	}
}

// Busy reports whether closing now could leave something unsaved that waiting would save.
func (s *Store) Busy() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, v := range s.savers {
		if !v.refused {
			return true
		}
	}
	return false
}

// Close saves what is unsaved and releases every lease, if storage lets it in time.
func (s *Store) Close() {
	s.mu.Lock()
	s.cancel()
	s.mu.Unlock()
	defer time.AfterFunc(flushTime, s.abandon).Stop()
	s.tasks.Wait()
	s.abandon()
	if err := s.replica.Close(); err != nil {
		s.Log.Warn("the state of sync was not closed", "error", err)
	}
}

// wait returns when done is closed, the context ends or the limit has passed.
func wait(ctx context.Context, done <-chan struct{}, limit time.Duration) {
	select {
	case <-done:
	case <-ctx.Done():
	case <-time.After(limit):
	}
}
