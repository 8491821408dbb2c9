package saving

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	// followEvery leaves a laptop's watch its share of the two seconds in which its turn is to be shown.
	followEvery = 750 * time.Millisecond
	// pollEvery is for a change that is not announced: another worker's, or one whose announcement was lost.
	// More are then likely, so the catalog is polled at every turn of the loop for alertFor.
	pollEvery = 15 * time.Second
	alertFor  = 5 * time.Minute

	outagePause = 3 * time.Second
	refreshTime = time.Minute
)

// ask has the catalog looked at now, and returns a channel that is closed when lists show what was found.
func (s *Store) ask() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.asked == nil {
		s.asked = make(chan struct{})
	}
	s.wake.Send()
	return s.asked
}

// Recheck has the catalog looked at now, as when a stale session has been let go of.
func (s *Store) Recheck() { s.ask() }

// Announce says that someone else has changed the catalog. However often it is called, that is looked at
// no more than every followEvery.
func (s *Store) Announce() { s.announced.Store(true) }

// pace decides when the catalog is worth a read.
type pace struct{ polled, alerted time.Time }

func (p pace) due(now time.Time) bool {
	return now.Sub(p.polled) >= pollEvery || now.Sub(p.alerted) < alertFor
}

// follow keeps up with the catalog. Another worker's lease is followed with nobody looking, since a prompt
// may be waiting for its end.
func (s *Store) follow() {
	looked := sync.OnceFunc(func() { close(s.looked) })
	var pace pace
	for pause := followEvery; ; {
		select {
		case <-s.ctx.Done():
			return
		case <-s.wake:
		case <-time.After(pause):
		}
		s.mu.Lock()
		asked := s.asked
		s.asked = nil
		s.mu.Unlock()
		leased := len(s.replica.Leases()) > 0
		if asked == nil && !leased && !s.Watched() {
			continue
		}
		var err error
		if expected := s.announced.Swap(false) || asked != nil; expected || leased || pause == outagePause || pace.due(time.Now()) {
			var news bool
			news, err = s.refresh()
			if pace.polled = time.Now(); news && !expected && !s.announced.Load() {
				pace.alerted = pace.polled
			}
		}
		err = cmp.Or(s.list(), err)
		if looked(); asked != nil {
			close(asked)
		}
		if err == nil {
			err = s.catchUp()
		}
		if err != nil && pause == followEvery && s.ctx.Err() == nil {
			s.Log.Warn("the stored sessions could not be followed", "error", err)
		}
		if pause = followEvery; err != nil {
			pause = outagePause
		}
	}
}

// refresh reads the catalog, and reports whether anyone but this worker has changed it.
func (s *Store) refresh() (news bool, err error) {
	ctx, cancel := context.WithTimeout(s.ctx, refreshTime)
	defer cancel()
	changed, _, err := s.replica.Refresh(ctx)
	return slices.ContainsFunc(changed, func(entry protocol.Entry) bool {
		_, behind, _ := s.replica.Stored(entry.Summary.ID) // Catching up reports a state that cannot be read.
		return behind && !entry.Deleted && !s.Saving(entry.Summary.ID)
	}), err
}
