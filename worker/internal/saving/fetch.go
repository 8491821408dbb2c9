package saving

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/replica"
)

// glanceBytes is the largest log that is fetched just to be previewed.
const glanceBytes = 8 << 20

// Arrival is a session on its way from storage. It goes on when those who wait for it leave.
type Arrival struct {
	// Done is closed at its end.
	Done <-chan struct{}
	// Err is why the session could not be fetched, once Done is closed. One that is not stored is no failure.
	Err error

	// started is closed when the first bytes have arrived.
	started        chan struct{}
	arrived, total atomic.Int64
}

// Progress says how far it has come, in words for the user.
func (a *Arrival) Progress() string {
	const megabyte = 1e6
	if total := a.total.Load(); total >= megabyte {
		return fmt.Sprintf("Fetching this session: %d of %d MB…", min(a.arrived.Load(), total)/megabyte, total/megabyte)
	}
	return "Fetching this session…"
}

// Found waits until the download has started, and reports false if the arrival ends first.
func (a *Arrival) Found(ctx context.Context) bool {
	select {
	case <-a.started:
		return true
	case <-a.Done:
	case <-ctx.Done():
	}
	return false
}

// Wait waits for the end. A nil Arrival has ended.
func (a *Arrival) Wait(ctx context.Context) error {
	if a == nil {
		return nil
	}
	select {
	case <-a.Done:
		return a.Err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Bring starts to fetch a session that is not here, and otherwise returns nil. For an id that the client
// has just made up, it asks storage nothing.
func (s *Store) Bring(id string, madeUp bool) *Arrival {
	s.use(id)
	if here, _ := s.inspect(id); here || !home.ValidID(id) {
		return nil
	}
	if entry, _, _ := s.replica.Stored(id); madeUp && (entry.Rev == 0 || entry.Deleted) {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.arrivals[id]; a != nil || s.ctx.Err() != nil {
		return a
	}
	done := make(chan struct{})
	a := &Arrival{Done: done, started: make(chan struct{})}
	s.arrivals[id] = a
	s.tasks.Go(func() {
		defer close(done)
		if err := s.fetch(id, a); err != nil {
			a.Err = protocol.Errorf(protocol.CodeUnavailable, "The session could not be fetched from storage. Try again in a moment. (%v)", err)
		}
		s.use(id)
		s.evictor.wake.Send()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.arrivals, id)
	})
	return a
}

func (s *Store) fetch(id string, a *Arrival) error {
	outcomes, err := s.pull(s.ctx, replica.Run{IDs: []string{id}, Progress: func(_, _ int, bytes int64) {
		if a.arrived.Swap(bytes) == 0 && bytes > 0 {
			close(a.started)
			entry, _, _ := s.replica.Stored(id) // It only puts a figure on the progress.
			a.total.Store(entry.LogSize)
		}
	}})
	if s.replica.LeasedElsewhere(id) {
		s.update(id, func(state *State) { state.Held = true })
	}
	return cmp.Or(err, replica.Failures(outcomes))
}

// Glance fetches a session that is not here for a preview, unless it is large.
func (s *Store) Glance(ctx context.Context, id string) error {
	s.use(id)
	if entry, _, err := s.replica.Stored(id); err != nil || entry.LogSize > glanceBytes {
		return err
	}
	return s.Bring(id, false).Wait(ctx)
}

// pull takes in the stored side of sessions, and tells everyone whom that concerns.
func (s *Store) pull(ctx context.Context, run replica.Run) ([]replica.Outcome, error) {
	run.Pull = true
	outcomes, err := s.replica.Sync(ctx, run)
	if err != nil {
		s.markChanged(run.IDs...)
	}
	var touched []string
	for _, outcome := range outcomes {
		id := outcome.ID
		if outcome.Err != nil {
			s.Log.Warn("a session could not be pulled", "session", id, "error", outcome.Err)
		} else if outcome.Waiting != nil {
			s.markChanged(id)
		}
		if outcome.Fork != "" {
			touched = append(touched, outcome.Fork)
			s.Save(outcome.Fork)
		}
		if !outcome.Pulled && !outcome.Deleted && outcome.Fork == "" {
			continue
		}
		if touched = append(touched, id); s.Saving(id) {
			s.Save(id) // It may have been waiting for this merge.
		}
		s.update(id, func(state *State) {
			state.Pulls, state.Fork, state.Stale = state.Pulls+1, cmp.Or(outcome.Fork, state.Fork), false
		})
		if here, _ := s.inspect(id); !here {
			s.OnRemoved(id)
		}
	}
	s.show(touched...)
	return outcomes, err
}

// show has lists take in sessions whose folders have changed.
func (s *Store) show(ids ...string) {
	if len(ids) > 0 {
		_ = s.Library.Refresh(s.ctx, ids...) // The next list looks at the disk again, and reports a failure.
		s.OnList()
	}
}

// Resolve returns the id of the one session, here or stored, whose id is or starts with prefix.
func (s *Store) Resolve(ctx context.Context, prefix string) (string, error) {
	id, err := s.Library.Resolve(prefix)
	if err == nil && id == prefix || !home.ValidID(prefix) || err != nil && !errors.Is(err, home.ErrNotFound) {
		return id, err
	}
	wait(ctx, s.ask(), patience)
	rows, remoteErr := s.replica.RemoteOnly()
	if remoteErr != nil {
		return "", remoteErr
	}
	var other string
	for _, row := range rows {
		switch {
		case row.ID == prefix:
			return prefix, nil
		case strings.HasPrefix(strings.ToLower(row.ID), strings.ToLower(prefix)):
			id, other, err = row.ID, id, nil
		}
	}
	if other != "" {
		return "", protocol.Errorf(protocol.CodeInvalid, "Several sessions start with %q, among them %s and %s. Give more of the id.", prefix, other, id)
	}
	return id, err
}

// Delete removes a session from storage and from the home. Let go of it first.
func (s *Store) Delete(ctx context.Context, id string) error {
	s.Flush(ctx, id)
	wait(ctx, s.ask(), patience)
	entry, _, err := s.replica.Stored(id)
	stored := entry.Rev != 0 && !entry.Deleted
	if here, open := s.inspect(id); err == nil && (open || !here && !stored) {
		return s.Library.Delete(ctx, id) // It says why not.
	}
	if err == nil && (stored || s.Saving(id)) {
		err = s.replica.Delete(ctx, id)
	}
	if replica.Unreachable(err) {
		return protocol.Errorf(protocol.CodeUnavailable, "Storage cannot be reached, so nothing was deleted. Try again in a moment.")
	}
	if err != nil {
		return err
	}
	if err := s.Library.Delete(ctx, id); err != nil && !errors.Is(err, home.ErrNotFound) {
		return err
	}
	s.update(id, func(state *State) { state.Behind, state.Fork = "", "" })
	s.OnRemoved(id)
	// The tombstone keeps it away. The library's own mark would also hide it after a laptop had continued it.
	if stored {
		err = s.Replica.Home.Undismiss(id)
	}
	defer s.show(id)
	return errors.Join(err, s.replica.ListIn(ctx, s.Library))
}
