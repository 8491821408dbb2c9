package library

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/hangar-project/hangar/internal/home"
)

// indexVersion is part of the file's name, so that two versions of Hangar never share an index.
const indexVersion = 2

// The table words has no content and no positions: docs keeps the text, and words.go makes the tokens.
const schema = `
PRAGMA journal_mode = WAL;
BEGIN;
CREATE TABLE state(seq INTEGER NOT NULL, entries INTEGER NOT NULL, store INTEGER NOT NULL, deletions INTEGER NOT NULL);
INSERT INTO state VALUES(0, 0, 0, 0);
CREATE TABLE entries(seq INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE cursors(id TEXT NOT NULL UNIQUE, body BLOB NOT NULL);
CREATE TABLE docs(id INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE VIRTUAL TABLE words USING fts5(
	tokens, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '_'");
INSERT INTO words(words, rank) VALUES('hashsize', 8388608), ('automerge', 8), ('pgsz', 4000);
COMMIT;`

var errDamaged = errors.New("the session index is damaged")

// index is the SQLite cache, and a copy in memory of its entries.
type index struct {
	db   *sql.DB
	path string
	file fs.FileInfo
	// folders is how many sessions the last sweep saw, described or not.
	folders atomic.Int64
	swept   atomic.Bool
	// firstSweep is shared by those who wait for swept.
	firstSweep singleflight.Group

	// syncing is held while the database is compared with the fields below, or written.
	syncing sync.Mutex
	mu      sync.RWMutex
	entries map[string]*entry
	seq     int64
	// store is the stamp that the CLI's database had when all entries last agreed with it.
	store home.Stamp
}

func openIndex(ctx context.Context, path string) (*index, error) {
	file, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createIndex(ctx, path); err == nil {
			file, err = os.Stat(path)
		}
	}
	if err != nil {
		return nil, err
	}
	db, err := openSQLite(path, "mode=rw&_txlock=immediate&_pragma=busy_timeout(30000)&_pragma=synchronous(normal)&_pragma=secure_delete(on)&_pragma=journal_size_limit(4194304)&_pragma=cache_size(32)")
	if err != nil {
		return nil, err
	}
	// A worker has many libraries that are seldom used, and each connection has a cache.
	db.SetConnMaxIdleTime(time.Minute)
	if err := db.PingContext(ctx); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &index{db: db, path: path, file: file}, nil
}

// createIndex builds the file aside, so that processes that start together all find a whole one.
func createIndex(ctx context.Context, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	aside, err := os.CreateTemp(filepath.Dir(path), "new-*.db")
	if err != nil {
		return err
	}
	defer removeIndex(aside.Name())
	if err := aside.Close(); err != nil {
		return err
	}
	db, err := openSQLite(aside.Name(), "_pragma=synchronous(off)")
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, schema)
	if err = errors.Join(err, db.Close()); err != nil {
		return err
	}
	if err := os.Link(aside.Name(), path); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	// Some file systems have no hard links.
	return os.Rename(aside.Name(), path)
}

func openSQLite(path, options string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), RawQuery: options}
	return sql.Open("sqlite", address.String())
}

func removeIndex(path string) {
	for _, suffix := range []string{"-wal", "-shm", ""} {
		_ = os.Remove(path + suffix) // If it stays, opening it reports why.
	}
}

// onDisk reports whether the file is still the one that was opened.
func (ix *index) onDisk() bool {
	now, err := os.Stat(ix.path)
	return err == nil && os.SameFile(now, ix.file)
}

// sqliteCode returns SQLite's primary result code, or 0 for any other error.
func sqliteCode(err error) int {
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		return cause.Code() & 0xff
	}
	return 0
}

func damaged(err error) bool {
	switch sqliteCode(err) {
	// Our statements are fixed, so a plain error or a broken constraint means that the tables are not ours.
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT:
		return true
	}
	return errors.Is(err, errDamaged)
}
