package replica_test

import (
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/replica"
)

func (d *device) acquire() *replica.Lease {
	lease, err := d.Acquire(d.t.Context(), id)
	require.NoError(d.t, err)
	return lease
}

func (d *device) save(lease *replica.Lease) replica.Outcome {
	outcome, err := lease.Save(d.t.Context())
	require.NoError(d.t, err)
	return outcome
}

func TestALeaseMakesOthersWait(t *testing.T) {
	hub, a, _ := laptops(t)
	worker := newDevice(t, hub, true)
	share(a, worker)
	lease := worker.acquire()
	_, err := newDevice(t, hub, true).Acquire(t.Context(), id)
	require.True(t, replica.Is(err, protocol.CodeLeased), err)
	a.say(id, "laptop")
	require.True(t, replica.Is(a.sync(push)[0].Waiting, protocol.CodeLeased))
	require.NoError(t, lease.Release(t.Context()))
	require.True(t, a.sync(push)[0].Pushed)
}

func TestAWorkerThatWasCutOffSavesItsSideAsAFork(t *testing.T) {
	hub, a, _ := laptops(t)
	worker := newDevice(t, hub, true)
	share(a, worker)
	lease, release := worker.acquire(), worker.hold(id)
	hub.Ahead.Add(int64(time.Hour))
	a.say(id, "laptop")
	a.sync(push)
	worker.say(id, "worker")
	fork := worker.save(lease).Fork
	worker.say(id, "the turn ends")
	require.Equal(t, fork, worker.save(lease).Fork)
	release()
	_, err := worker.Fetch(t.Context(), id)
	require.NoError(t, err)
	a.sync(pull)
	require.Equal(t, event("first")+event("worker")+event("the turn ends"), a.log(fork))
	require.Equal(t, event("first")+event("laptop"), worker.log(id))
}

func TestTheJournalTravelsBetweenWorkersOnly(t *testing.T) {
	hub, a, _ := laptops(t)
	first, second := newDevice(t, hub, true), newDevice(t, hub, true)
	first.write(id, protocol.JournalFile, "queued\n")
	lease := first.acquire()
	first.save(lease)
	require.Empty(t, a.sync(pull))
	first.say(id, "ran")
	first.save(lease)
	require.NoError(t, lease.Release(t.Context()))
	a.sync(pull)
	require.Len(t, a.files(id), 1)
	a.say(id, "laptop")
	a.sync(push)
	_, err := second.Fetch(t.Context(), id)
	require.NoError(t, err)
	require.Equal(t, "queued\n", second.read(id, protocol.JournalFile))
	_, err = second.Fetch(t.Context(), "unknown")
	require.ErrorIs(t, err, home.ErrNotFound)
}

func TestManySavesLeaveFewBlobs(t *testing.T) {
	hub, a, _ := laptops(t)
	worker := newDevice(t, hub, true)
	lease := worker.acquire()
	for range 100 {
		worker.say(id, strings.Repeat(rand.Text(), 600))
		worker.save(lease)
	}
	require.Less(t, blobs(t, hub), 8)
	before := hub.Operations.Load()
	worker.say(id, "last")
	worker.save(lease)
	require.LessOrEqual(t, hub.Operations.Load()-before, int64(7))
	a.sync(pull)
	sameBytes(t, worker.log(id), a.log(id))
}

func TestAnEmptyWorkerListsAndSearchesWithoutLogs(t *testing.T) {
	hub, a, _ := laptops(t)
	sessions, err := homes.Bulk(a.options.Home.Dir, 100, 1)
	require.NoError(t, err)
	a.sync(push)
	worker := newDevice(t, hub, true)
	lib, local := library.New(worker.options.Home, t.TempDir()), library.New(a.options.Home, t.TempDir())
	defer lib.Close()
	defer local.Close()
	list := func(lib *library.Library, search string) []protocol.Summary {
		listing, err := lib.List(t.Context(), library.Query{Search: search, Freshness: library.Complete})
		require.NoError(t, err)
		return listing.Sessions
	}
	catchUp := func() {
		_, _, err := worker.Refresh(t.Context())
		require.NoError(t, err)
		require.NoError(t, worker.ListIn(t.Context(), lib))
		require.NoError(t, worker.IndexIn(t.Context(), lib))
	}
	catchUp()
	want := list(local, "")
	for i := range want {
		want[i].Remote = true
	}
	require.Equal(t, want, list(lib, ""))
	a.say(sessions[77].ID, "zebrafish")
	a.sync(push)
	catchUp()
	for _, word := range []string{fmt.Sprint("needle", 77), "zebrafish"} {
		require.Equal(t, sessions[77].ID, list(lib, word)[0].ID)
	}
	require.Empty(t, worker.ids())
}

func TestOnlyWhatIsWhollyStoredIsEvicted(t *testing.T) {
	for name, keep := range map[string]func(*device){
		"":               func(*device) {},
		"an open one":    func(d *device) { d.hold(id) },
		"a new turn":     func(d *device) { d.say(id, "more") },
		"half an event":  func(d *device) { d.appendLog(id, `{"type":`); d.sync(push) },
		"a new file":     func(d *device) { d.write(id, "files/notes", "new") },
		"a queue":        func(d *device) { d.write(id, protocol.JournalFile, "queued\n") },
		"an unfit name":  func(d *device) { d.write(id, `files/a\b`, "new") },
		"a log's backup": func(d *device) { d.write(id, home.LogFile+".backup-before-recovery-1", "old"); d.sync(push) },
		"a link":         func(d *device) { require.NoError(d.t, os.Symlink("a", d.path(id, "b"))); d.sync(push) },
		"no record":      (*device).forget,
		"a real home":    func(d *device) { d.options.Disposable = false; d.forget(); d.sync(both) },
	} {
		t.Run(name, func(t *testing.T) {
			hub, a, _ := laptops(t)
			worker := newDevice(t, hub, true)
			share(a, worker)
			keep(worker)
			removed, err := worker.Evict(t.Context(), id)
			require.NoError(t, err)
			require.Equal(t, name == "", removed)
			require.Equal(t, removed, len(worker.ids()) == 0)
			if removed {
				worker.sync(both)
				require.Equal(t, a.files(id), worker.files(id))
			}
		})
	}
}
