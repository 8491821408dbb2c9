package saving

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/replica"
	"github.com/hangar-project/hangar/internal/wake"
)

// saverOf needs the lock. It returns nil once the store has closed.
func (s *Store) saverOf(id string) *saver {
	if v := s.savers[id]; v != nil || s.ctx.Err() != nil {
		return v
	}
	if err := os.WriteFile(filepath.Join(s.unsaved, id), nil, 0o600); err != nil {
		s.Log.Warn("a session was not noted as unsaved", "session", id, "error", err)
	}
	v := &saver{Store: s, id: id, wake: wake.New(), leasing: semaphore.NewWeighted(1)}
	s.savers[id] = v
	s.tasks.Go(v.run)
	return v
}

// touch changes a session's saver, and has it save now.
func (s *Store) touch(id string, change func(*saver)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if v := s.saverOf(id); v != nil {
		if change(v); v.next == nil {
			v.next = make(chan struct{})
		}
		v.wake.Send()
	}
}

// Save has a session saved soon, and again until that has worked.
func (s *Store) Save(id string) {
	if home.ValidID(id) {
		s.touch(id, func(*saver) {})
	}
}

// Flush waits a little for the changes that Save and Release were told of. If they are not stored by then,
// the session's State says so.
func (s *Store) Flush(ctx context.Context, id string) {
	var attempt chan struct{}
	s.mu.Lock()
	if v := s.savers[id]; v != nil {
		attempt = cmp.Or(v.next, v.current)
	}
	s.mu.Unlock()
	if attempt != nil && s.State(id).Behind == "" {
		wait(ctx, attempt, slowSave+time.Second)
	}
}

// Claim prepares a session for the agent: it takes the lease, and pulls what others have added, for which it
// first calls letGo. The session is then saved as it goes, until Release. Claim reports false if another worker
// has the lease. If storage does not answer, the turn goes on without it.
//
// A session that has no log yet is leased by its first save, unless storage turns out to know it. A team's worker
// cannot wait for that: during a deploy another may have been sent the same first prompt.
func (s *Store) Claim(ctx context.Context, id string, hasLog bool, letGo func()) bool {
	s.mu.Lock()
	v := s.saverOf(id)
	if v != nil {
		v.claim, v.preparing = true, true
	}
	s.mu.Unlock()
	if v == nil {
		return true
	}
	ours := v.prepare(ctx, hasLog, letGo)
	s.mu.Lock()
	defer s.mu.Unlock()
	v.claim, v.preparing = ours, false
	return ours
}

func (v *saver) prepare(ctx context.Context, hasLog bool, letGo func()) bool {
	if !hasLog && !v.Replica.Disposable {
		wait(ctx, v.looked, time.Second)
		if entry, _, _ := v.replica.Stored(v.id); entry.Rev == 0 {
			return true
		}
	}
	quick, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err := v.acquire(quick)
	leased := replica.Is(err, protocol.CodeLeased)
	if err == nil || leased {
		_, _, err = v.replica.Refresh(quick)
	}
	if v.update(v.id, func(state *State) { state.Held, state.Stale, state.Fork = leased, false, "" }); leased {
		v.Recheck()
		return false
	}
	if err != nil {
		v.update(v.id, func(state *State) { state.Behind = behindText })
	} else if _, behind, _ := v.replica.Stored(v.id); behind {
		letGo()
		// If this fails, the turn goes on from what is here, and is saved as a fork.
		_, _ = v.pull(ctx, replica.Run{IDs: []string{v.id}})
	}
	return true
}

// Release ends a claim. The session is saved once more, and then others may write to it.
func (s *Store) Release(id string) { s.touch(id, func(v *saver) { v.claim = false }) }

func (s *Store) claimed(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.savers[id] != nil && s.savers[id].claim
}

// Saving reports whether a session is claimed, or has changes that are not stored yet.
func (s *Store) Saving(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.savers[id] != nil
}
