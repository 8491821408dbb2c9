package saving

import (
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/replica"
	"github.com/hangar-project/hangar/internal/wake"
)

const (
	// keepFor is how long an unused session stays on a disk that has room.
	keepFor = 24 * time.Hour
	// useTime is how long a request that named a session may need its folder, which a download's address sets.
	useTime    = 2 * time.Minute
	evictEvery = 5 * time.Minute
)

// evictor takes sessions off a disposable home. They stay listed, and are fetched again when they are opened.
type evictor struct {
	wake wake.Signal

	// mu is held while a session is removed, so that a request finds it either here to stay or gone.
	mu   sync.Mutex
	used map[string]time.Time
}

// use keeps a session on the disk for a while.
func (s *Store) use(id string) {
	if s.Replica.Disposable && home.ValidID(id) {
		s.evictor.mu.Lock()
		defer s.evictor.mu.Unlock()
		s.evictor.used[id] = time.Now()
	}
}

// makeRoom starts at the first Connect, before which the worker cannot act for the user.
func (s *Store) makeRoom() {
	for due := (<-chan time.Time)(nil); ; due = time.After(evictEvery) {
		select {
		case <-s.ctx.Done():
			return
		case <-s.evictor.wake:
		case <-due:
		}
		if err := s.evict(time.Now()); err != nil && s.ctx.Err() == nil {
			s.Log.Warn("unused sessions could not be evicted", "error", err)
		}
	}
}

// evict removes what has been unused for keepFor and, while room is needed, more: the longest unused first.
func (s *Store) evict(now time.Time) error {
	used, err := s.lastUses(now)
	var evicted []string
	// Finding out can take a walk through all the user's files, so it is done again only after a removal.
	crowded := sync.OnceValue(s.Crowded)
	for _, id := range slices.SortedFunc(maps.Keys(used), func(a, b string) int { return used[a].Compare(used[b]) }) {
		if now.Sub(used[id]) < keepFor && !crowded() {
			break
		}
		removed, failed := s.evictOne(id, now)
		if removed {
			evicted, crowded = append(evicted, id), sync.OnceValue(s.Crowded)
			s.markChanged(id)
		}
		if err = errors.Join(err, failed); replica.Unreachable(failed) {
			break
		}
	}
	if len(evicted) == 0 {
		return err
	}
	s.Log.Info("saved sessions were evicted", "count", len(evicted))
	wait(s.ctx, s.ask(), patience)
	s.show(evicted...)
	return err
}

// lastUses returns when each session in the home was last used. Its folder's time outlasts a restart: a fetch
// sets that, and so does a runtime's lock.
func (s *Store) lastUses(now time.Time) (map[string]time.Time, error) {
	ids, err := s.Replica.Home.IDs()
	if err != nil || len(ids) == 0 {
		return nil, err
	}
	sessions, err := s.Replica.Home.OpenSessions()
	if err != nil {
		return nil, err
	}
	defer sessions.Close()
	used := map[string]time.Time{}
	for _, id := range ids {
		if info, err := sessions.Lstat(id); err == nil {
			used[id] = info.ModTime()
		}
	}
	s.evictor.mu.Lock()
	defer s.evictor.mu.Unlock()
	for id, at := range s.evictor.used {
		if written, here := used[id]; here && at.After(written) {
			used[id] = at
		} else if now.Sub(at) > useTime {
			delete(s.evictor.used, id)
		}
	}
	return used, nil
}

func (s *Store) evictOne(id string, now time.Time) (removed bool, err error) {
	s.evictor.mu.Lock()
	idle := s.idle(id, now)
	s.evictor.mu.Unlock()
	entry, _, err := s.replica.Stored(id)
	if err != nil || !idle || entry.Rev == 0 {
		return false, err
	}
	// This confirms that storage has the session, and saves what the runtime logged when it let go.
	if _, err := s.pull(s.ctx, replica.Run{Push: true, OnlyLocal: true, IDs: []string{id}}); err != nil {
		return false, err
	}
	s.evictor.mu.Lock()
	defer s.evictor.mu.Unlock()
	if !s.idle(id, now) {
		return false, nil
	}
	return s.replica.Evict(s.ctx, id)
}

// idle needs the evictor's lock.
func (s *Store) idle(id string, now time.Time) bool {
	return now.Sub(s.evictor.used[id]) > useTime && !s.Needed(id) && !s.Saving(id)
}
