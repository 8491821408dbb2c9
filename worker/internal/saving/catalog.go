package saving

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/replica"
)

func (s *Store) noteChanges(entries []protocol.Entry, reset bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if reset {
		s.relist, s.survey = true, true
		return
	}
	for _, entry := range entries {
		s.changed[entry.Summary.ID] = true
	}
}

// list brings the library's rows of the sessions that are not here up to date.
func (s *Store) list() error {
	s.mu.Lock()
	changed := slices.Collect(maps.Keys(s.changed))
	s.mu.Unlock()
	changed = slices.DeleteFunc(changed, func(id string) bool { here, _ := s.inspect(id); return here })
	s.mu.Lock()
	for _, id := range changed {
		delete(s.changed, id)
	}
	relist := s.relist || len(changed) > 0
	s.relist = false
	s.mu.Unlock()
	if !relist {
		return nil
	}
	// A session that was evicted has left its workspace here, and may have been deleted at any time since.
	for _, id := range s.WithWorkspaces() {
		if entry, _, err := s.replica.Stored(id); err == nil && entry.Deleted {
			if here, _ := s.inspect(id); !here {
				s.OnRemoved(id)
			}
		}
	}
	if err := s.replica.ListIn(s.ctx, s.Library); err != nil {
		s.mu.Lock()
		s.relist = true
		s.mu.Unlock()
		return err
	}
	s.countUnindexed()
	s.unindexed.Send()
	s.OnList()
	return nil
}

// inspect reports whether a session is in the home, and whether a process holds it.
func (s *Store) inspect(id string) (here, open bool) {
	folder, err := s.Replica.Home.Open(id)
	if err != nil {
		return !errors.Is(err, home.ErrNotFound), false
	}
	defer folder.Close()
	return true, errors.Is(folder.RequireIdle(), home.ErrLive)
}

// catchUp pulls what others have changed in the sessions that are here.
func (s *Store) catchUp() error {
	leases := s.replica.Leases()
	for id := range leases {
		s.update(id, func(state *State) { state.Held = true })
	}
	ids, err := s.due()
	if err == nil && len(ids) > 0 {
		// A session may be claimed between being chosen and being pulled.
		_, err = s.pull(s.ctx, replica.Run{IDs: ids, OnlyLocal: true, Exclude: func(row protocol.Summary) bool { return s.claimed(row.ID) }})
	}
	if err != nil {
		return err
	}
	// Only now, or a session would be taken over without the last save of the worker that let go of it.
	s.mu.Lock()
	held := maps.Clone(s.states)
	s.mu.Unlock()
	for id, state := range held {
		if state.Held && !leases[id] && !s.replica.LeasedElsewhere(id) {
			s.update(id, func(state *State) { state.Held = false })
		}
	}
	return nil
}

// due returns the sessions to pull now, and marks as stale those that are open.
func (s *Store) due() (ids []string, err error) {
	s.mu.Lock()
	survey := s.survey
	s.survey = false
	s.mu.Unlock()
	var surveyed []string
	if survey {
		surveyed, err = s.replica.Behind()
	}
	s.mu.Lock()
	changed := slices.AppendSeq(surveyed, maps.Keys(s.changed))
	clear(s.changed)
	s.mu.Unlock()
	for _, id := range changed {
		_, behind, storedErr := s.replica.Stored(id)
		here, open := s.inspect(id)
		claimed := s.claimed(id)
		switch err = errors.Join(err, storedErr); {
		case !here:
			s.mu.Lock()
			s.relist = true
			s.mu.Unlock()
		case behind && (claimed || open):
			s.markChanged(id)
		case behind:
			ids = append(ids, id)
		}
		s.update(id, func(state *State) { state.Stale = behind && open && !claimed })
	}
	return ids, err
}

func (s *Store) markChanged(ids ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		s.changed[id] = true
	}
}

// Indexing returns how many of the stored sessions cannot be found by their content yet.
func (s *Store) Indexing() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.indexing
}

func (s *Store) countUnindexed() {
	progress, _ := s.Library.RemoteProgress(s.ctx) // The next list reports an index that cannot be read.
	maps.DeleteFunc(progress, func(_, cursor string) bool { return cursor != "" })
	s.mu.Lock()
	defer s.mu.Unlock()
	s.indexing = len(progress)
}

// index downloads the search text of the sessions that are not here, which no list has to wait for.
func (s *Store) index() {
	var retry <-chan time.Time
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-s.unindexed:
		case <-retry:
		}
		retry = nil
		if err := s.replica.IndexIn(s.ctx, s.Library); err != nil && s.ctx.Err() == nil {
			s.Log.Warn("the stored sessions could not be indexed", "error", err)
			retry = time.After(10 * outagePause)
		}
		s.countUnindexed()
		s.OnList()
	}
}
