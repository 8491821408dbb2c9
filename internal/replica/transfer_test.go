package replica_test

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/synchub"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/replica"
)

func noise(size int) string {
	data := make([]byte, size)
	_, _ = rand.Read(data)
	return string(data)
}

func longLog(megabytes int) string {
	var log strings.Builder
	for log.Len() < megabytes<<20 {
		log.WriteString(event(strings.Repeat(rand.Text(), 400)))
	}
	return log.String()
}

func TestFilesArriveIntactAndWhatIsLocalStays(t *testing.T) {
	_, a, b := laptops(t)
	want := map[string]string{home.LogFile: event("hi"), "files/big.bin": noise(5 << 20), "files/yarn.lock": "\x00\xff\r\n", "empty": ""}
	for name, text := range want {
		a.write(id, name, text)
	}
	for _, name := range []string{".workspace-fork.lock", "inuse.1.hold", protocol.JournalFile, "events.jsonl.backup-1", "../../config.json"} {
		a.write(id, name, "local")
	}
	require.NoError(t, os.Symlink("../../config.json", a.path(id, "link")))
	a.write("draft", home.WorkspaceFile, "cwd: /src\n")
	require.Len(t, a.sync(replica.Run{Push: true, DryRun: true}), 1)
	require.Empty(t, b.sync(pull))

	a.sync(push)
	b.sync(pull)
	require.Equal(t, []string{id}, b.ids())
	require.True(t, maps.Equal(want, b.files(id)))
	require.Empty(t, a.sync(both))
	require.Empty(t, b.sync(both))
}

func TestOddLogsTravelUpToTheirLastEvent(t *testing.T) {
	_, a, b := laptops(t)
	_, err := homes.Odd(a.options.Home.Dir, 1)
	require.NoError(t, err)
	a.sync(push)
	b.sync(pull)
	require.Greater(t, len(b.ids()), 10)
	for _, id := range b.ids() {
		left, ok := strings.CutPrefix(a.log(id), b.log(id))
		require.True(t, ok, id)
		require.NotContains(t, left, "\n", id)
	}
}

func TestALiveSessionIsPushedButNeverWrittenTo(t *testing.T) {
	_, a, b := laptops(t)
	share(a, b)
	defer a.hold(id)()
	release := b.hold(id)
	a.appendLog(id, event("second")+`{"type":"user.mess`)
	a.sync(push)
	require.ErrorIs(t, b.sync(pull)[0].Waiting, home.ErrLive)
	require.Equal(t, event("first"), b.log(id))
	release()
	b.sync(pull)
	require.Equal(t, event("first")+event("second"), b.log(id))
}

func TestATurnCostsItsOwnBytesAndRewritesAreNoticed(t *testing.T) {
	hub, a, b := laptops(t)
	a.write(id, home.LogFile, longLog(6))
	a.sync(push)
	b.sync(pull)
	moved := func(d *device, run replica.Run) int64 {
		before := hub.Sent.Load() + hub.Received.Load()
		d.sync(run)
		return hub.Sent.Load() + hub.Received.Load() - before
	}
	a.say(id, "one more")
	require.Less(t, moved(a, push), int64(4<<10))
	require.Less(t, moved(b, pull), int64(4<<10))

	// The hardest rewrite: in place, of the same length, far from both ends, and with an append.
	edited := []byte(a.log(id) + event("again"))
	edited[3<<20] ^= 1
	a.write(id, home.LogFile, string(edited))
	a.sync(push)
	old := b.log(id)
	b.sync(pull)
	sameBytes(t, b.log(id), string(edited))
	backups, _ := filepath.Glob(b.path(id, "events.jsonl.backup-before-sync-*"))
	require.Len(t, backups, 1)
	sameBytes(t, b.read(id, filepath.Base(backups[0])), old)

	a.write(id, home.LogFile, event("rewound"))
	a.sync(push)
	a.write(id, home.LogFile, "")
	a.sync(both)
	require.Equal(t, event("rewound"), a.log(id), "an emptied log is restored, and not pushed")
}

func TestInterruptedTransfersResume(t *testing.T) {
	hub, a, b := laptops(t)
	a.say(id, "hi")
	a.write(id, "big.bin", noise(12<<20))
	interrupt := func(d *device, run replica.Run, path string, after int64) {
		var seen atomic.Int64
		hub.Fails.Store(new(func(what string, done bool) bool { return what == path && !done && seen.Add(1) > after }))
		_, err := d.Sync(t.Context(), run)
		require.Error(t, err)
		hub.Fails.Store(nil)
		hub.Sent.Store(0)
		hub.Received.Store(0)
	}
	interrupt(a, push, protocol.SyncCommitPath, 0)
	require.Empty(t, b.sync(pull))
	a.sync(push)
	require.Less(t, hub.Sent.Load(), int64(1<<20))

	interrupt(b, pull, protocol.SyncReadPath, 4)
	require.Empty(t, b.ids(), "a session appears whole or not at all")
	b.sync(pull)
	require.Less(t, hub.Received.Load(), int64(11<<20))
	sameBytes(t, a.read(id, "big.bin"), b.read(id, "big.bin"))
}

func TestQuotaCountsAbandonedUploadsUntilTheSweep(t *testing.T) {
	t.Parallel()
	hub := synchub.OnDisk(t, "HANGAR_STORAGE_QUOTA_MB=10")
	a := newDevice(t, hub, false)
	only := func(id string) replica.Run { return replica.Run{Push: true, IDs: []string{id}} }
	for _, id := range []string{"abandoned", id} {
		a.say(id, "hi")
		a.write(id, "big.bin", noise(7<<20))
	}
	hub.Fails.Store(new(func(what string, done bool) bool { return what == protocol.SyncCommitPath && !done }))
	_, err := a.Sync(t.Context(), only("abandoned"))
	require.Error(t, err)
	hub.Fails.Store(nil)
	outcomes, err := a.Sync(t.Context(), only(id))
	require.NoError(t, err)
	require.ErrorContains(t, replica.Failures(outcomes), "10 MB of storage")

	hub.Ahead.Add(int64(100 * time.Hour))
	a.say("other", "hi")
	a.sync(only("other"))
	require.Equal(t, 1, blobs(t, hub))
	require.True(t, a.sync(only(id))[0].Pushed)
}

func TestAnOpenDatabaseIsCopiedWithItsJournal(t *testing.T) {
	_, a, b := laptops(t)
	a.say(id, "hi")
	open := func(d *device) *sql.DB {
		db, err := sql.Open("sqlite", d.path(id, "session.db"))
		require.NoError(t, err)
		t.Cleanup(func() { require.NoError(t, db.Close()) })
		return db
	}
	_, err := open(a).Exec(`PRAGMA journal_mode=wal; CREATE TABLE todos(x); INSERT INTO todos VALUES('ship')`)
	require.NoError(t, err)
	require.NotEmpty(t, a.read(id, "session.db-wal"))
	a.sync(push)
	b.sync(pull)
	require.Len(t, b.files(id), 2)
	var todo string
	require.NoError(t, open(b).QueryRow(`SELECT x FROM todos`).Scan(&todo))
	require.Equal(t, "ship", todo)
}

func TestCommandsAtOnceShareOneState(t *testing.T) {
	hub, a, b := laptops(t)
	for n := range 150 {
		a.say(fmt.Sprint("s", n), "hi")
	}
	var commands sync.WaitGroup
	var pushed atomic.Int64
	for range 3 {
		other, err := replica.Open(a.options)
		require.NoError(t, err)
		defer other.Close()
		commands.Go(func() {
			outcomes, err := other.Sync(t.Context(), both)
			assert.NoError(t, errors.Join(err, replica.Failures(outcomes)))
			pushed.Add(int64(len(outcomes)))
		})
	}
	commands.Wait()
	require.EqualValues(t, 150, pushed.Load())
	require.Len(t, b.sync(pull), 150)
	require.Equal(t, 150, blobs(t, hub))
}

func TestWatchSyncsBothWays(t *testing.T) {
	_, a, b := laptops(t)
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	for _, d := range []*device{a, b} {
		watching.Go(func() { d.Watch(ctx, both, func([]replica.Outcome, error) {}) })
	}
	a.say(id, "ping")
	require.Eventually(t, func() bool { return b.log(id) == event("ping") }, time.Minute, 10*time.Millisecond)
	b.say(id, "pong")
	require.Eventually(t, func() bool { return a.log(id) == event("ping")+event("pong") }, time.Minute, 10*time.Millisecond)
}

func TestTheSweepRemovesAFirstCommitThatFailed(t *testing.T) {
	hub, a, b := laptops(t)
	a.say(id, "hi")
	a.sync(pull)
	hub.Fails.Store(new(func(what string, _ bool) bool {
		return strings.HasPrefix(what, "put ") && strings.HasSuffix(what, "/head")
	}))
	_, err := a.Sync(t.Context(), push)
	require.Error(t, err)
	require.Equal(t, 1, blobs(t, hub))
	hub.Fails.Store(nil)
	hub.Ahead.Add(int64(100 * time.Hour))
	b.say("other", "hi")
	b.sync(push)
	require.Equal(t, 1, blobs(t, hub))
	require.True(t, a.sync(push)[0].Pushed)
}
