package saving

import (
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"uuid"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/synchub"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/replica"
)

// world is a worker's store, and a laptop that has pushed three sessions.
type world struct {
	*Store
	t      *testing.T
	hub    *synchub.Hub
	laptop *replica.Replica
	dir    string
	ids    []string
	// needed is the session that the worker has open, and room how many fit on its disk.
	needed atomic.Value
	room   atomic.Int64
	// turns counts those of the loop that follows the catalog.
	turns atomic.Int64
	// removed has the sessions of which the worker was told that they are deleted.
	removed sync.Map
}

func newWorld(t *testing.T, disposable bool) *world {
	t.Parallel()
	w := &world{t: t, dir: t.TempDir()}
	w.room.Store(100)
	// Announcements come to nothing here, as with a worker that the functions cannot reach.
	deaf := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(deaf.Close)
	w.hub = synchub.OnDisk(t, "HANGAR_WORKER_KEY=the-key-of-the-workers", "HANGAR_WORKER_URLS="+deaf.URL)
	var err error
	w.laptop, err = replica.Open(replica.Options{Home: home.Home{Dir: w.dir}, Client: w.hub.Client(), StateDir: t.TempDir()})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, w.laptop.Close()) })
	for range 3 {
		w.push()
	}
	here, first := home.Home{Dir: t.TempDir()}, slices.Clone(w.ids)
	lib := library.New(here, t.TempDir())
	t.Cleanup(func() { require.NoError(t, lib.Close()) })
	w.Store, err = Open(Options{
		Replica: replica.Options{Home: here, Client: w.hub.Client(), StateDir: t.TempDir(), Disposable: disposable},
		Library: lib, Log: slog.New(slog.DiscardHandler), OnSession: func(string) {}, OnList: func() {},
		WithWorkspaces: func() []string { return first },
		OnRemoved:      func(id string) { w.removed.Store(id, true) },
		Watched:        func() bool { return w.turns.Add(1) > 0 },
		Needed:         func(id string) bool { return w.needed.Load() == id },
		Crowded:        func() bool { ids, _ := here.IDs(); return int64(len(ids)) > w.room.Load() },
	})
	require.NoError(t, err)
	t.Cleanup(w.Close)
	w.Connect()(t.Context())
	for _, id := range w.ids {
		require.NoError(t, w.Bring(id, false).Wait(t.Context()))
	}
	return w
}

func (w *world) push() {
	session := homes.NewSession(uint64(len(w.ids)), time.Now(), homes.Workspace{}).Turn("Tell me.", "quince")
	require.NoError(w.t, session.Save(w.dir))
	_, err := w.laptop.Sync(w.t.Context(), replica.Run{Push: true})
	require.NoError(w.t, err)
	w.ids = append(w.ids, session.ID)
}

// after evicts as if some time had passed, and returns the sessions that are left on the disk.
func (w *world) after(idle time.Duration) []string {
	require.NoError(w.t, w.evict(time.Now().Add(idle)))
	ids, err := w.Replica.Home.IDs()
	require.NoError(w.t, err)
	return ids
}

func (w *world) awaitFound(sessions int) {
	require.Eventually(w.t, func() bool {
		listing, err := w.Library.List(w.t.Context(), library.Query{Search: "quince"})
		return err == nil && listing.Total == sessions
	}, rig.Patience, 20*time.Millisecond)
}

// awaitDeletionOfFirst looks at the list, since a search also misses a session whose text is still on its way.
func (w *world) awaitDeletionOfFirst() {
	require.Eventually(w.t, func() bool {
		listing, err := w.Library.List(w.t.Context(), library.Query{})
		_, removed := w.removed.Load(w.ids[0])
		return err == nil && removed && listing.Total == len(w.ids)-1
	}, rig.Patience, 20*time.Millisecond)
	for _, id := range w.ids[1:] {
		_, removed := w.removed.Load(id)
		assert.False(w.t, removed, id)
	}
	w.awaitFound(len(w.ids) - 1)
}

func TestUnusedSessionsLeaveTheDiskAndStayFound(t *testing.T) {
	w := newWorld(t, true)
	assert.ElementsMatch(t, w.ids, w.after(time.Hour))
	w.needed.Store(w.ids[0])
	assert.Equal(t, w.ids[:1], w.after(keepFor))
	w.awaitFound(3)
	require.NoError(t, w.Bring(w.ids[1], false).Wait(t.Context()))
	assert.ElementsMatch(t, w.ids[:2], w.after(0))
}

func TestTheWorkerHearsThatAnEvictedSessionWasDeleted(t *testing.T) {
	w := newWorld(t, true)
	require.Empty(t, w.after(keepFor))
	require.NoError(t, w.laptop.Delete(t.Context(), w.ids[0]))
	w.Announce()
	w.awaitDeletionOfFirst()
}

func TestTheWorkerHearsOfADeletionThatItSawJustBeforeARestart(t *testing.T) {
	w := newWorld(t, true)
	require.Empty(t, w.after(keepFor))
	w.Close()
	require.NoError(t, w.laptop.Delete(t.Context(), w.ids[0]))
	// The catalog on the disk has the deletion, so the next store is told of no change.
	options := w.Replica
	options.Worker = true
	earlier, err := replica.Open(options)
	require.NoError(t, err)
	_, _, err = earlier.Refresh(t.Context())
	require.NoError(t, errors.Join(err, earlier.Close()))

	w.Store, err = Open(w.Options)
	require.NoError(t, err)
	t.Cleanup(w.Close)
	w.Connect()
	w.awaitDeletionOfFirst()
}

func TestATeamsWorkerLeavesAFirstTurnToTheWorkerThatHasItsLease(t *testing.T) {
	w := newWorld(t, true)
	id := uuid.NewV4().String()
	lease, err := w.laptop.Acquire(t.Context(), id)
	require.NoError(t, err)
	assert.False(t, w.Claim(t.Context(), id, false, func() {}))

	require.NoError(t, lease.Release(t.Context()))
	assert.True(t, w.Claim(t.Context(), id, false, func() {}))
	_, err = w.laptop.Acquire(t.Context(), id)
	assert.True(t, replica.Is(err, protocol.CodeLeased), err)
}

func TestACrowdedDiskLosesTheLongestUnusedFirst(t *testing.T) {
	w := newWorld(t, true)
	w.Bring(w.ids[0], false)
	w.room.Store(2)
	assert.ElementsMatch(t, w.ids, w.after(0), "a request may still be using any of them")
	assert.ElementsMatch(t, slices.Delete(slices.Clone(w.ids), 1, 2), w.after(time.Hour))
}

func TestNothingIsEvictedWhileStorageCannotConfirmIt(t *testing.T) {
	w := newWorld(t, true)
	w.hub.Outage(true)
	require.Error(t, w.evict(time.Now().Add(keepFor)))
	assert.ElementsMatch(t, w.ids, w.after(0))
}

func TestNothingIsEvictedFromAPersonalHome(t *testing.T) {
	w := newWorld(t, false)
	w.room.Store(0)
	assert.ElementsMatch(t, w.ids, w.after(keepFor))
}

func TestTheCatalogIsPolledOftenOnlyAfterAChangeThatNobodyAnnounced(t *testing.T) {
	now := time.Now()
	assert.False(t, pace{polled: now}.due(now.Add(pollEvery/2)))
	assert.True(t, pace{polled: now}.due(now.Add(pollEvery)))
	assert.True(t, pace{polled: now, alerted: now}.due(now.Add(followEvery)))
	assert.False(t, pace{polled: now, alerted: now.Add(-alertFor)}.due(now.Add(followEvery)))
}

func TestAnIdleStoreAsksStorageOnlyWhenAChangeIsAnnounced(t *testing.T) {
	w := newWorld(t, true)
	var polls atomic.Int64
	w.hub.Fails.Store(new(func(what string, done bool) bool {
		if what == protocol.SyncChangesPath && done {
			polls.Add(1)
		}
		return false
	}))
	turn := func(times int64) {
		until := w.turns.Load() + times
		require.Eventually(t, func() bool { return w.turns.Load() > until }, rig.Patience, 20*time.Millisecond)
	}
	began := time.Now()
	turn(3)
	idle := polls.Load()
	assert.LessOrEqual(t, idle, int64(1+time.Since(began)/pollEvery))
	w.Announce()
	turn(1)
	assert.Greater(t, polls.Load(), idle)
}

func TestAChangeIsFoundThoughItsAnnouncementIsLost(t *testing.T) {
	w := newWorld(t, true)
	w.push()
	w.awaitFound(4)
}

func TestAClosingDoesNotBringADeletedSessionBack(t *testing.T) {
	w := newWorld(t, true)
	log, err := os.OpenFile(filepath.Join(w.Replica.Home.Dir, home.SessionsDir, w.ids[0], home.LogFile), os.O_APPEND|os.O_WRONLY, 0)
	require.NoError(t, err)
	_, err = log.WriteString(`{"type":"session.shutdown","id":"closing","timestamp":"2026-01-01T00:00:00Z","data":{}}` + "\n")
	require.NoError(t, errors.Join(err, log.Close()))
	require.NoError(t, w.laptop.Delete(t.Context(), w.ids[0]))

	assert.Empty(t, w.after(keepFor))
	_, _, err = w.laptop.Refresh(t.Context())
	require.NoError(t, err)
	entry, _, err := w.laptop.Stored(w.ids[0])
	require.NoError(t, err)
	assert.True(t, entry.Deleted)
}
