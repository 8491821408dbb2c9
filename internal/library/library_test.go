package library_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
)

// fixture is a home with its library.
type fixture struct {
	*library.Library
	t          *testing.T
	dir, cache string
	added      uint64
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, dir: filepath.Join(t.TempDir(), "a home?#%"), cache: t.TempDir()}
	f.Library = f.another()
	return f
}

// another opens the library as a second process would.
func (f *fixture) another() *library.Library {
	lib := library.New(home.Home{Dir: f.dir}, f.cache)
	f.t.Cleanup(func() { require.NoError(f.t, lib.Close()) })
	return lib
}

// add saves a session of one turn, newer than those before it.
func (f *fixture) add(w homes.Workspace, answer string) *homes.Session {
	f.added++
	at := time.Date(2026, 6, 1, int(f.added), 0, 0, 0, time.UTC)
	s := homes.NewSession(f.added, at, w).Turn("question", answer)
	require.NoError(f.t, s.Save(f.dir))
	return s
}

func (f *fixture) write(s *homes.Session, name, text string) {
	path := filepath.Join(s.Dir(f.dir), name)
	require.NoError(f.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(f.t, os.WriteFile(path, []byte(text), 0o600))
}

func (f *fixture) hold(s *homes.Session) { f.write(s, fmt.Sprintf("inuse.%d.lock", os.Getpid()), "") }

func (f *fixture) list(q library.Query) protocol.Listing {
	f.t.Helper()
	q.Freshness = library.Complete
	listing, err := f.List(f.t.Context(), q)
	require.NoError(f.t, err)
	return listing
}

func (f *fixture) search(typed string) []protocol.Summary {
	f.t.Helper()
	return f.list(searching(typed)).Sessions
}

func searching(typed string) library.Query {
	return library.Query{Search: typed}
}

// store runs statements on the CLI's database, and keeps it open as the CLI would.
func (f *fixture) store(statements string, args ...any) *sql.DB {
	link := filepath.Join(f.t.TempDir(), "home")
	require.NoError(f.t, os.Symlink(f.dir, link))
	db, err := sql.Open("sqlite", filepath.Join(link, home.StoreFile))
	require.NoError(f.t, err)
	db.SetMaxOpenConns(1)
	f.t.Cleanup(func() { db.Close() })
	_, err = db.Exec(statements, args...)
	require.NoError(f.t, err)
	return db
}

func titles(sessions []protocol.Summary) []string {
	var names []string
	for _, s := range sessions {
		names = append(names, s.Title)
	}
	return names
}
