package library_test

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
)

func (f *fixture) log(s *homes.Session) string {
	text, err := os.ReadFile(filepath.Join(s.Dir(f.dir), home.LogFile))
	require.NoError(f.t, err)
	return string(text)
}

func TestEveryKindOfChangeShowsAtOnce(t *testing.T) {
	f := newFixture(t)
	assert.Empty(t, f.search(""), "a home that does not exist is empty")
	s := f.add(homes.Workspace{Name: "Old"}, "avocet")
	short := f.log(s)
	require.Len(t, f.search("avocet"), 1)

	require.NoError(t, s.Turn("more", "bunting").Save(f.dir))
	assert.Equal(t, 2, f.search("avocet bunting")[0].Turns)

	f.write(s, home.LogFile, strings.Replace(f.log(s), "avocet", "chough", 1))
	assert.Empty(t, f.search("avocet"))
	assert.Len(t, f.search("chough"), 1)

	f.write(s, home.LogFile, short)
	assert.Empty(t, f.search("bunting"))
	assert.Equal(t, 1, f.search("")[0].Turns)

	f.write(s, home.LogFile, strings.Replace(short, "avocet", "a much longer dipper", 1))
	assert.Len(t, f.search("dipper"), 1)

	for _, word := range []string{"eider", "finch"} {
		f.write(s, home.PlanFile, word)
		assert.Len(t, f.search(word), 1)
	}
	assert.Empty(t, f.search("eider"))

	f.write(s, home.WorkspaceFile, "name: New\n")
	f.hold(s)
	newest := f.list(library.Query{Limit: 1, IgnorePins: true}).Sessions[0]
	assert.Equal(t, []any{"New", protocol.StatusLive}, []any{newest.Title, newest.Status})

	require.NoError(t, os.RemoveAll(s.Dir(f.dir)))
	assert.Empty(t, f.search(""))
}

func TestADamagedLogThatArrivesInPiecesGivesTheSameCounts(t *testing.T) {
	f := newFixture(t)
	s := f.add(homes.Workspace{Name: "Pieces"}, "avocet")
	require.NoError(t, s.Turn("two\nlines\ngrebe", "x").Turn("third", "heron").Save(f.dir))
	lines := strings.SplitAfter(strings.ReplaceAll(f.log(s), `\n`, "\n"), "}\n")
	var log string
	for _, line := range lines {
		log += line[:len(line)/2] + line + "\x00\x00" + line
	}
	f.write(s, home.LogFile, "")
	file, err := os.OpenFile(filepath.Join(s.Dir(f.dir), home.LogFile), os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	defer file.Close()
	for at := 0; at < len(log); at += 37 {
		_, err := file.WriteString(log[at:min(at+37, len(log))])
		require.NoError(t, err)
		f.search("")
	}
	found := f.search("avocet grebe heron")
	require.Len(t, found, 1)
	assert.Equal(t, 3, found[0].Turns)
}

func TestAFolderWithNothingToShowIsNotListed(t *testing.T) {
	f := newFixture(t)
	s := f.add(homes.Workspace{Cwd: "/src"}, "x")
	require.NoError(t, os.Remove(filepath.Join(s.Dir(f.dir), home.LogFile)))
	f.write(s, "hangar-journal.jsonl", "{}\n")
	f.write(s, "checkpoints/index.md", "# Checkpoint History\n")
	f.write(s, "../notes.txt", "not a session")
	assert.Empty(t, f.search(""))
	f.write(s, home.PlanFile, "a plan")
	assert.Equal(t, []string{s.ID[:8]}, titles(f.search("")))
}

func TestADamagedIndexIsRebuilt(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"garbage":   func([]byte) []byte { return []byte(strings.Repeat("garbage", 999)) },
		"emptied":   func([]byte) []byte { return nil },
		"truncated": func(b []byte) []byte { return b[:len(b)/2] },
		"scribbled": func(b []byte) []byte { return append(b[:8192], bytes.Repeat([]byte{7}, len(b)-8192)...) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.add(homes.Workspace{Name: "Kept"}, "avocet")
			f.search("")
			require.NoError(t, f.Close())
			whole, err := os.ReadFile(f.IndexPath())
			require.NoError(t, err)
			for _, freshness := range []library.Freshness{library.Complete, library.Known} {
				require.NoError(t, os.WriteFile(f.IndexPath(), damage(whole), 0o600))
				lib := f.another()
				listing, err := lib.List(t.Context(), library.Query{Freshness: freshness})
				require.NoError(t, err)
				assert.Equal(t, []string{"Kept"}, titles(listing.Sessions))
				require.NoError(t, lib.Close())
			}
			require.NoError(t, os.WriteFile(f.IndexPath(), damage(whole), 0o600))
			f.Library = f.another()
			assert.Len(t, f.search("avocet"), 1)
		})
	}
}

func TestTheCacheMayVanishOrBeUnusable(t *testing.T) {
	f := newFixture(t)
	f.add(homes.Workspace{Name: "Kept"}, "avocet")
	f.search("")
	require.NoError(t, os.RemoveAll(f.cache))
	assert.Len(t, f.search("avocet"), 1)
	require.NoError(t, os.RemoveAll(f.cache))
	require.NoError(t, os.WriteFile(f.cache, nil, 0o600))
	assert.Len(t, f.search("avocet"), 1)
}

func TestSeveralLibrariesShareAnIndexWhileSessionsGrow(t *testing.T) {
	f := newFixture(t)
	var group errgroup.Group
	for i := range 4 {
		s, lib := f.add(homes.Workspace{Name: "Shared"}, "start"), f.another()
		group.Go(func() error {
			for turn := 2; turn < 25; turn++ {
				query := searching(fmt.Sprintf("word%dx%dz", i, turn))
				query.Freshness = library.Complete
				if err := s.Turn("question", query.Search).Save(f.dir); err != nil {
					return err
				}
				if got, err := lib.List(t.Context(), query); err != nil || got.Total != 1 || got.Sessions[0].Turns != turn {
					return fmt.Errorf("%s gave %+v: %w", query.Search, got, err)
				}
			}
			return nil
		})
	}
	require.NoError(t, group.Wait())
}

// await takes signals until the list passes a test.
func (f *fixture) await(changes <-chan struct{}, typed string, done func(protocol.Listing) bool) {
	f.t.Helper()
	query := searching(typed)
	query.Freshness = library.Known
	for {
		listing, err := f.List(f.t.Context(), query)
		require.NoError(f.t, err)
		if done(listing) {
			return
		}
		select {
		case <-changes:
		case <-time.After(time.Minute):
			require.FailNow(f.t, "no signal came", "%q gives %d sessions, with %d indexing", typed, listing.Total, listing.Indexing)
		}
	}
}

func TestANewHomeIsListedAtOnceAndIndexedBehind(t *testing.T) {
	f := newFixture(t)
	var sessions []*homes.Session
	for i := range 200 {
		sessions = append(sessions, f.add(homes.Workspace{Name: fmt.Sprint("Session ", i)}, fmt.Sprintf("word%dz", i)))
	}
	first, err := f.List(t.Context(), library.Query{})
	require.NoError(t, err)
	assert.Equal(t, []any{"Session 199", 1}, []any{first.Sessions[0].Title, first.Sessions[0].Turns})

	changes := f.Watch(t.Context())
	found := func(n int) func(protocol.Listing) bool {
		return func(l protocol.Listing) bool { return l.Total == n && l.Indexing == 0 }
	}
	f.await(changes, "word0z", found(1))
	for _, s := range []*homes.Session{sessions[199], sessions[0]} {
		require.NoError(t, s.Turn("more", "avocet").Save(f.dir))
	}
	f.add(homes.Workspace{Name: "Newcomer"}, "avocet")
	f.await(changes, "avocet", found(3))

	require.NoError(t, f.Close())
	require.Eventually(t, func() bool { _, open := <-changes; return !open }, time.Minute, time.Millisecond)
}

func TestTheCLIsDatabaseAddsFactsButIsNeverNeeded(t *testing.T) {
	f := newFixture(t)
	s := f.add(homes.Workspace{Name: "Automatic"}, "x")
	f.write(s, "../../"+home.StoreFile, "not a database, but long enough to be taken for one")
	assert.Equal(t, []string{"Automatic"}, titles(f.search("")))
	f.write(s, "../../"+home.StoreFile, "")
	f.store(`CREATE TABLE sessions(key)`)
	assert.Equal(t, []string{"Automatic"}, titles(f.search("")))

	db := f.store(`DROP TABLE sessions; CREATE TABLE sessions(id, summary); INSERT INTO sessions VALUES(?1, 'Generated');
		CREATE TABLE checkpoints(session_id, checkpoint_number, title, overview); INSERT INTO checkpoints VALUES(?1, 1, 'First', 'quokka');
		CREATE TABLE session_files(session_id, file_path); INSERT INTO session_files VALUES(?1, 'src/wombat.go');
		CREATE TABLE session_refs(session_id, ref_type, ref_value); INSERT INTO session_refs VALUES(?1, 'pr', '4711');
		BEGIN EXCLUSIVE`, s.ID)
	assert.Equal(t, []string{"Automatic"}, titles(f.search("")), "while it is locked")
	_, err := db.Exec(`COMMIT`)
	require.NoError(t, err)
	assert.Equal(t, []string{"Generated"}, titles(f.search("quokka wombat.go 4711 automatic")))

	require.NoError(t, f.Rename(t.Context(), s.ID, "Mine"))
	preview, err := f.Preview(t.Context(), s.ID)
	require.NoError(t, err)
	assert.Equal(t, []any{"Mine", "Generated", 1, 1}, []any{preview.Summary.Title, preview.Generated, preview.Summary.Checkpoints, preview.Summary.Files})
	assert.Equal(t, []protocol.Checkpoint{{Number: 1, Title: "First", Overview: "quokka"}}, preview.Checkpoints)
	assert.Equal(t, []protocol.Ref{{Kind: "pr", Value: "4711"}}, preview.Refs)
	assert.Len(t, preview.Recent, 2)
	var mode string
	require.NoError(t, db.QueryRow(`PRAGMA journal_mode`).Scan(&mode))
	assert.Equal(t, "delete", mode)
}

func TestAHomeTooLargeToLookThroughForEachListIsKeptFreshByItsWatch(t *testing.T) {
	f := newFixture(t)
	s := f.add(homes.Workspace{Name: "Old"}, "avocet")
	title := func() string {
		listing, err := f.List(t.Context(), library.Query{Freshness: library.Affordable})
		require.NoError(t, err)
		return listing.Sessions[0].Title
	}
	require.Len(t, f.search(""), 1)
	f.write(s, home.WorkspaceFile, "name: In a small home\n")
	assert.Equal(t, "In a small home", title())

	for n := range 25_000 {
		require.NoError(t, os.Mkdir(filepath.Join(f.dir, home.SessionsDir, strconv.Itoa(n)), 0o700))
	}
	require.Len(t, f.search(""), 1)
	f.write(s, home.WorkspaceFile, "name: In a large one\n")
	assert.Equal(t, "In a small home", title())
	for changes := f.Watch(t.Context()); title() != "In a large one"; {
		<-changes
	}
}

func TestTheFirstSweepGoesOnWhenItsListIsCancelled(t *testing.T) {
	f := newFixture(t)
	f.add(homes.Workspace{Name: "Old"}, "avocet")
	require.Len(t, f.search("avocet"), 1)
	f.add(homes.Workspace{Name: "New"}, "avocet")

	// A glimpse of an index that has entries looks at no file.
	lib := f.another()
	glimpsed := func() int {
		listing, err := lib.List(t.Context(), library.Query{Freshness: library.Glimpse})
		assert.NoError(t, err)
		return listing.Total
	}
	require.Equal(t, 1, glimpsed())
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := lib.List(cancelled, library.Query{Freshness: library.Known})
	require.ErrorIs(t, err, context.Canceled)
	require.Eventually(t, func() bool { return glimpsed() == 2 }, time.Minute, time.Millisecond)
}
