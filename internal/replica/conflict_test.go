package replica_test

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/replica"
)

func TestBothContinuationsSurviveAsOneFork(t *testing.T) {
	hub, a, b := laptops(t)
	share(a, b)
	a.say(id, "from a")
	a.sync(push)
	release := b.hold(id)
	b.say(id, "from b")
	fork := b.sync(push)[0].Fork

	// A copy of b's disk, which knows nothing of that fork.
	c := newDevice(t, hub, false)
	c.write(id, home.LogFile, b.log(id))
	b.say(id, "more from b")
	b.sync(both)
	release()
	for _, d := range []*device{c, b, a, c} {
		d.sync(both)
	}
	for _, d := range []*device{a, b, c} {
		require.ElementsMatch(t, []string{id, fork}, d.ids())
		require.Equal(t, event("first")+event("from a"), d.log(id))
		require.Equal(t, event("first")+event("from b")+event("more from b"), d.log(fork))
		require.Contains(t, d.title(fork), "Shared (fork")
	}
}

func TestAForksLogStartsWithItsOwnID(t *testing.T) {
	start := func(id string) string {
		return `{"type":"session.start","data":{"sessionId":"` + id + `","version":1}}` + "\n"
	}
	for _, parent := range []string{"short", "3fa45f64-5717-4562-b3fc-2c963f66afa6", strings.Repeat("long", 20)} {
		t.Run(parent, func(t *testing.T) {
			_, a, b := laptops(t)
			a.appendLog(parent, start(parent)+event("first"))
			a.sync(push)
			b.sync(pull)
			a.say(parent, "from a")
			a.sync(push)
			release := b.hold(parent)
			b.say(parent, "from b")
			fork := b.sync(push)[0].Fork
			b.say(parent, "more from b")
			release()
			b.sync(both)
			require.ElementsMatch(t, []string{parent, fork}, b.ids())
			require.Equal(t, start(fork)+event("first")+event("from b")+event("more from b"), b.log(fork))
			require.Equal(t, a.log(parent), b.log(parent))
		})
	}
}

func TestEditsOnBothSidesMergeOrAreBothKept(t *testing.T) {
	_, a, b := laptops(t)
	share(a, b)
	for d, name := range map[*device]string{a: "Apple", b: "Berry"} {
		d.edit(id, func(s *home.Session) error { return s.SetName(name, time.Now()) })
		marks := home.Marks{}
		marks.SetTags([]string{name}, time.Now())
		d.write(id, home.MarksFile, string(marks.Bytes()))
		d.write(id, home.PlanFile, "plan of "+name)
		d.write(id, "files/notes.txt", name)
	}
	a.sync(push)
	b.sync(push)
	require.Equal(t, "Apple / Berry", a.sync(pull)[0].Title)
	require.Equal(t, a.files(id), b.files(id))
	require.Equal(t, "Apple / Berry", a.title(id))
	require.Regexp(t, "(?s)plan of Apple.*plan of Berry", a.read(id, home.PlanFile))
	require.Contains(t, fmt.Sprint(a.files(id)), ".txt:Berry files/notes.txt:Apple")
	entries, err := a.Entries()
	require.NoError(t, err)
	require.Len(t, entries[0].Summary.Tags, 2)
}

func TestARenameSurvivesATurnElsewhereAndEachSideKeepsItsDirectory(t *testing.T) {
	_, a, b := laptops(t)
	share(a, b)
	a.write(id, home.WorkspaceFile, "cwd: /on/a\nname: Mine\nuser_named: true\n")
	b.write(id, home.WorkspaceFile, "cwd: /on/b\nname: Shared\nupdated_at: 2026-07-01T00:00:00.000Z\n")
	for _, d := range []*device{b, a, b} {
		d.sync(both)
	}
	require.Equal(t, "Mine", b.title(id))
	require.Contains(t, a.read(id, home.WorkspaceFile), "/on/a")
	require.Contains(t, b.read(id, home.WorkspaceFile), "/on/b")
	require.Empty(t, append(a.sync(both), b.sync(both)...))
}

func TestARewindIsNotPushedWithoutTheLinesThatItDrops(t *testing.T) {
	for reads := range int64(4) {
		t.Run(fmt.Sprint("cut after read ", reads), func(t *testing.T) {
			hub, a, b := laptops(t)
			share(a, b)
			a.say(id, "second")
			a.sync(push)
			a.write(id, home.LogFile, event("first"))
			var seen atomic.Int64
			hub.Fails.Store(new(func(what string, done bool) bool {
				return what == protocol.SyncReadPath && !done && seen.Add(1) > reads
			}))
			_, _ = a.Sync(t.Context(), push) // It fails if it needed another read.
			hub.Fails.Store(nil)
			a.sync(push)
			require.Equal(t, event("second"), a.dropped(id))
		})
	}
}

func TestALostReplyIsNoConflict(t *testing.T) {
	hub, a, b := laptops(t)
	share(a, b)
	a.write(id, home.PlanFile, "one")
	committed := false
	hub.Fails.Store(new(func(what string, done bool) bool {
		committed = committed || what == protocol.SyncCommitPath && done
		return committed
	}))
	_, err := a.Sync(t.Context(), push)
	require.Error(t, err)
	hub.Fails.Store(nil)
	a.write(id, home.PlanFile, "two")
	a.sync(push)
	b.sync(pull)
	require.Equal(t, "two", b.read(id, home.PlanFile))
}

func TestADeleteOnTheServerSticksUntilTheSessionGoesOn(t *testing.T) {
	hub, a, _ := laptops(t)
	worker, other := newDevice(t, hub, true), newDevice(t, hub, true)
	share(a, worker)
	other.sync(pull)
	require.NoError(t, worker.Delete(t.Context(), id))
	other.sync(replica.Run{Pull: true, OnlyLocal: true})
	require.Empty(t, append(worker.ids(), other.ids()...))
	for range 2 {
		a.sync(both)
		require.Zero(t, blobs(t, hub))
		require.Equal(t, event("first"), a.log(id))
		a.forget()
	}
	a.say(id, "second")
	a.sync(push)
	worker.sync(pull)
	require.Equal(t, a.files(id), worker.files(id))
}

func TestAWorkerKeepsADeletedSessionOnlyForAPlanThatItHasNotSaved(t *testing.T) {
	hub, a, _ := laptops(t)
	editor, reader := newDevice(t, hub, true), newDevice(t, hub, true)
	a.write(id, home.PlanFile, "- [ ] egret\n")
	share(a, editor)
	reader.sync(pull)
	require.NoError(t, a.Delete(t.Context(), id))
	editor.write(id, home.PlanFile, "- [ ] ibis\n")

	reader.sync(both)
	require.Empty(t, reader.ids())
	editor.sync(pull)
	editor.sync(push)
	reader.sync(pull)
	require.Equal(t, "- [ ] ibis\n", reader.read(id, home.PlanFile))
	require.Equal(t, event("first"), reader.log(id))
}

func TestAWorkerThatIsBehindStoresItsPlanForADeletedSession(t *testing.T) {
	hub, a, _ := laptops(t)
	worker := newDevice(t, hub, true)
	share(a, worker)
	a.say(id, "second")
	a.sync(push)
	require.NoError(t, a.Delete(t.Context(), id))
	worker.write(id, home.PlanFile, "- [ ] ibis\n")

	worker.sync(pull)
	worker.sync(push)
	next := newDevice(t, hub, true)
	next.sync(pull)
	require.Equal(t, "- [ ] ibis\n", next.read(id, home.PlanFile))
}

func TestADeleteOnALaptopIsRememberedButAWipedHomeComesBack(t *testing.T) {
	_, a, b := laptops(t)
	share(a, b)
	lib := library.New(b.options.Home, t.TempDir())
	defer lib.Close()
	require.NoError(t, lib.Delete(t.Context(), id))
	require.Empty(t, b.sync(both))
	remote, err := b.RemoteOnly()
	require.NoError(t, err)
	require.Empty(t, remote)

	require.NoError(t, os.RemoveAll(a.options.Home.Dir))
	a.sync(both)
	require.Equal(t, event("first"), a.log(id))
}

func TestAnOldCopyPutBackTakesNothingFromTheServer(t *testing.T) {
	hub, a, b := laptops(t)
	share(a, b)
	a.say(id, "second")
	a.sync(push)
	a.write(id, home.LogFile, event("first"))
	a.age(id, time.Hour)
	a.sync(both)

	c := newDevice(t, hub, false)
	c.sync(replica.Run{Push: true, IDs: []string{id}})
	c.say(id, "first")
	c.sync(both)
	for _, d := range []*device{a, c} {
		require.Equal(t, event("first")+event("second"), d.log(id))
	}
}

func TestABackupWithANewTimeTakesNothingFromTheServer(t *testing.T) {
	_, a, b := laptops(t)
	share(a, b)
	resumed := func(n int) string { return fmt.Sprintf(`{"type":"session.resume","id":"r%d"}`+"\n", n) }
	whole := event("first") + resumed(1) + event("second")
	a.write(id, home.LogFile, whole)
	a.sync(push)
	a.write(id, home.LogFile, event("first"))
	require.Empty(t, a.sync(push))
	a.sync(pull)
	require.Equal(t, whole, a.log(id))

	continued := event("first") + resumed(2) + event("third")
	a.write(id, home.LogFile, continued)
	fork := a.sync(push)[0].Fork
	b.sync(pull)
	require.Equal(t, whole, b.log(id))
	require.Equal(t, continued, b.log(fork))
}

func TestTheServerKeepsWhatARewindOrARewriteDrops(t *testing.T) {
	hub, a, b := laptops(t)
	share(a, b)
	const resumed = `{"type":"session.resume","data":{"limit":1.0},"id":"r"}` + "\n"
	a.appendLog(id, resumed+event("second")+event("third")+event("fourth"))
	a.sync(push)
	start := event("first") + strings.Replace(resumed, "1.0", "1", 1)
	for _, log := range []string{start + event("second") + event("fourth"), start + event("fourth")} {
		a.write(id, home.LogFile, log)
		require.Equal(t, 1, a.sync(push)[0].DroppedTurns)
		require.Empty(t, a.sync(both))
		b.sync(pull)
		require.Equal(t, []string{id}, b.ids())
		require.Equal(t, log, b.log(id))
	}
	require.Equal(t, event("third")+event("second"), b.dropped(id))
	require.NoError(t, b.Delete(t.Context(), id))
	require.Zero(t, blobs(t, hub))
}
