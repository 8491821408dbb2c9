package library_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestResolve(t *testing.T) {
	f := newFixture(t)
	for _, id := range []string{"ab", "abc1", "abd2"} {
		f.add(homes.Workspace{ID: id}, "x")
	}
	for prefix, want := range map[string]string{"ab": "ab", "ABC": "abc1"} {
		id, err := f.Resolve(prefix)
		require.NoError(t, err)
		assert.Equal(t, want, id)
	}
	for prefix, want := range map[string]string{"a": "3 sessions start with", "x": "no session", "": "not a valid", "../ab": "not a valid"} {
		_, err := f.Resolve(prefix)
		assert.ErrorContains(t, err, want)
	}
}

func TestALiveSessionCanOnlyBeMarked(t *testing.T) {
	f := newFixture(t)
	s := f.add(homes.Workspace{Name: "Busy"}, "x")
	require.NoError(t, s.Interrupted("run", homes.Shell("sleep 9", "")).Save(f.dir))
	assert.Equal(t, protocol.StatusInterrupted, f.search("")[0].Status)
	f.hold(s)
	_, repair := f.Repair(t.Context(), s.ID)
	for _, err := range []error{f.Rename(t.Context(), s.ID, "New"), f.Delete(t.Context(), s.ID), repair} {
		assert.ErrorIs(t, err, home.ErrLive)
	}
	require.NoError(t, f.Mark(t.Context(), protocol.MarkArgs{Session: s.ID, Tags: &[]string{"b", "a"}}))
	require.NoError(t, f.Mark(t.Context(), protocol.MarkArgs{Session: s.ID, Pinned: new(true)}))
	got := f.search("")[0]
	assert.Equal(t, []any{"Busy", protocol.StatusWorking, true, []string{"a", "b"}}, []any{got.Title, got.Status, got.Pinned, got.Tags})
}

func TestBadNamesAreRefused(t *testing.T) {
	f := newFixture(t)
	s := f.add(homes.Workspace{Name: "Kept"}, "x")
	for name, want := range map[string]string{" ": "empty", "a\x1b[2J": "control", strings.Repeat("x", 201): "at most 200"} {
		assert.ErrorContains(t, f.Rename(t.Context(), s.ID, name), want)
	}
	assert.Equal(t, "Kept", f.search("")[0].Title)
}

func TestDeleteTakesAllOrNothing(t *testing.T) {
	f := newFixture(t)
	doomed, kept := f.add(homes.Workspace{Name: "Doomed"}, "avocet"), f.add(homes.Workspace{Name: "Kept"}, "avocet")
	db := f.store(`PRAGMA journal_mode = WAL; CREATE TABLE sessions(id, summary); CREATE TABLE "new ""table"(session_id);
		CREATE VIRTUAL TABLE search_index USING fts5(content, session_id UNINDEXED);
		INSERT INTO sessions(id) VALUES(?1), (?2); INSERT INTO "new ""table" VALUES(?1), (?2);
		INSERT INTO search_index VALUES('avocet', ?1), ('avocet', ?2); BEGIN IMMEDIATE`, doomed.ID, kept.ID)
	rows := func() (n int) {
		require.NoError(t, db.QueryRow(`SELECT (SELECT count(*) FROM sessions) + (SELECT count(*) FROM "new ""table") +
			(SELECT count(*) FROM search_index('avocet'))`).Scan(&n))
		return n
	}
	require.ErrorContains(t, f.Delete(t.Context(), doomed.ID), "nothing was deleted")
	_, err := db.Exec(`COMMIT; CREATE TRIGGER refuse BEFORE DELETE ON sessions BEGIN SELECT RAISE(FAIL, 'no'); END`)
	require.NoError(t, err)
	require.ErrorContains(t, f.Delete(t.Context(), doomed.ID), "nothing was deleted")
	assert.Equal(t, 6, rows())
	assert.Len(t, f.search("avocet"), 2)

	_, err = db.Exec(`DROP TRIGGER refuse`)
	require.NoError(t, err)
	require.NoError(t, f.Delete(t.Context(), doomed.ID))
	assert.Equal(t, 3, rows())
	assert.NoDirExists(t, doomed.Dir(f.dir))
	assert.Equal(t, []string{"Kept"}, titles(f.search("avocet")))
}

func TestDeleteNeverLeavesTheSessionsFolder(t *testing.T) {
	f := newFixture(t)
	s, outside := f.add(homes.Workspace{Name: "Linked"}, "x"), t.TempDir()
	precious := filepath.Join(outside, "precious")
	require.NoError(t, os.WriteFile(precious, nil, 0o600))
	require.NoError(t, os.Symlink(outside, filepath.Join(s.Dir(f.dir), "files")))
	require.NoError(t, os.Symlink(outside, filepath.Join(s.Dir(f.dir), "..", "link")))
	for _, id := range []string{"link", "..", ".", "", "../session-state", outside} {
		assert.ErrorIs(t, f.Delete(t.Context(), id), home.ErrNotFound, id)
	}
	require.NoError(t, f.Delete(t.Context(), s.ID))
	assert.FileExists(t, precious)
}

func TestADeletedSessionsWordsLeaveTheIndexFile(t *testing.T) {
	f := newFixture(t)
	inFile := func(word string) bool {
		main, err := os.ReadFile(f.IndexPath())
		require.NoError(t, err)
		journal, _ := os.ReadFile(f.IndexPath() + "-wal")
		return strings.Contains(string(main)+string(journal), word)
	}
	var sessions []*homes.Session
	for range 40 {
		sessions = append(sessions, f.add(homes.Workspace{Name: "Kept"}, "ordinary words"))
	}
	require.NoError(t, sessions[0].Turn("the password is", "xyzzyplugh").Save(f.dir))
	require.NoError(t, sessions[1].Turn("the password is", "zorkmidfrotz").Save(f.dir))
	require.Len(t, f.search("password"), 2)
	require.True(t, inFile("zzyplugh"))

	require.NoError(t, f.Delete(t.Context(), sessions[0].ID))
	require.NoError(t, f.Purge(t.Context()))
	require.False(t, inFile("zzyplugh"))

	f.Watch(t.Context())
	require.NoError(t, os.RemoveAll(sessions[1].Dir(f.dir)))
	require.Eventually(t, func() bool { return !inFile("kmidfrotz") }, time.Minute, 20*time.Millisecond)
	require.Len(t, f.search("ordinary"), 38)
}

func TestDeletingManyGoesOnPastALiveOne(t *testing.T) {
	f := newFixture(t)
	a, live, b := f.add(homes.Workspace{Name: "A"}, "a"), f.add(homes.Workspace{Name: "Live"}, "b"), f.add(homes.Workspace{Name: "B"}, "c")
	db := f.store(`CREATE TABLE sessions(id, summary); INSERT INTO sessions VALUES(?, ''), (?, ''), (?, '')`, a.ID, live.ID, b.ID)
	f.hold(live)
	deleted, err := f.DeleteAll(t.Context(), []string{a.ID, live.ID, b.ID})
	require.ErrorIs(t, err, home.ErrLive)
	assert.Equal(t, []string{a.ID, b.ID}, deleted)
	var rows string
	require.NoError(t, db.QueryRow(`SELECT group_concat(id) FROM sessions`).Scan(&rows))
	assert.Equal(t, live.ID, rows)
	assert.Equal(t, []string{"Live"}, titles(f.search("")))
}
