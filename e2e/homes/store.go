package homes

import (
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	_ "modernc.org/sqlite" // the driver
)

//go:embed store.sql
var schema string

type exchange struct{ prompt, answer string }

// store is the CLI's session-store.db, being written in one transaction.
type store struct{ tx *sql.Tx }

// withStore creates home's database and has fill write its rows. It refuses a home that has a database, so it
// cannot spoil a real one.
func withStore(home string, fill func(store) error) (err error) {
	if err := os.MkdirAll(home, 0o700); err != nil {
		return err
	}
	path := filepath.Join(home, "session-store.db")
	if _, err := os.Stat(path); err == nil {
		return fmt.Errorf("%s is a Copilot home already: name a new folder", home)
	}
	db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)&_pragma=cache_size(-200000)")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	tx, err := db.Begin()
	if err != nil {
		return err
	}
	defer tx.Rollback()
	if _, err := tx.Exec(schema); err != nil {
		return err
	}
	if err := fill(store{tx}); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return err
	}
	// The CLI keeps it in WAL mode. Switching last saves writing every page twice.
	_, err = db.Exec("PRAGMA journal_mode=WAL")
	return err
}

func (db store) add(s *Session) error {
	_, err := db.tx.Exec("INSERT INTO sessions VALUES (?, ?, ?, 'github', ?, ?, ?, ?)",
		s.ID, s.Cwd, s.Repository, s.Branch, s.Name, stamp(s.created), stamp(s.now))
	for i, turn := range s.turns {
		_, turnErr := db.tx.Exec("INSERT INTO turns VALUES (NULL, ?, ?, ?, ?, ?)", s.ID, i, turn.prompt, turn.answer, stamp(s.now))
		_, textErr := db.tx.Exec("INSERT INTO search_index VALUES (?, ?, 'turn', ?)",
			turn.prompt+"\n"+turn.answer, s.ID, fmt.Sprintf("%s:turn:%d", s.ID, i))
		err = errors.Join(err, turnErr, textErr)
	}
	s.turns = nil // a bulk home's would fill memory
	return err
}

// Register gives a home that has no session-store.db one with the session's rows, for programs that read only that.
func (s *Session) Register(home string) error {
	return withStore(home, func(db store) error { return db.add(s) })
}
