package replica

import (
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // The driver.

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// stateSuffix holds the version of the schema and of the records. Another version starts afresh.
const stateSuffix = ".v1.db"

// The glances are apart from the records so that a pass with nothing to do reads little.
const schema = `
CREATE TABLE IF NOT EXISTS cursor(one INTEGER PRIMARY KEY, catalog TEXT, since INTEGER);
CREATE TABLE IF NOT EXISTS holder(one INTEGER PRIMARY KEY, name TEXT);
CREATE TABLE IF NOT EXISTS catalog(id TEXT PRIMARY KEY, rev INTEGER, deleted INTEGER, entry BLOB);
CREATE INDEX IF NOT EXISTS revisions ON catalog(id, rev, deleted);
CREATE TABLE IF NOT EXISTS glances(id TEXT PRIMARY KEY, rev INTEGER, stamp INTEGER, paths TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS records(id TEXT PRIMARY KEY, record BLOB);`

// state is a copy of the catalog, and a record of each session that was synced.
type state struct{ db *sql.DB }

// record is what is remembered about a session.
type record struct {
	glance `json:"-"`
	// Agreed is each file as it was when both sides last agreed.
	Agreed map[string]agreement `json:"agreed,omitempty"`
	// Files saves hashing the files that have not changed.
	Files map[string]*localFile `json:"files,omitempty"`
	// Sent is what a commit of unknown outcome wrote. If the server has it, that is no one else's change.
	Sent map[string]agreement `json:"sent,omitempty"`
	// Turn is the turn that the stored log ends in, if this replica wrote its end.
	Turn string `json:"turn,omitempty"`
	// Fork is where this side's log was copied while the session could not be replaced, and Forked its hash then.
	Fork   string `json:"fork,omitempty"`
	Forked string `json:"forked,omitempty"`
}

// glance is enough to tell that a session needs no work.
type glance struct {
	// rev is the server's revision if there is nothing to pull from it, and otherwise zero.
	rev int64
	// stamp is that of paths if there is nothing to push from them, and otherwise zero.
	stamp home.Stamp
	paths string
}

// agreement has a hash for each side, as they may differ for good: a laptop keeps its own working
// directory, and files that were deleted elsewhere.
type agreement struct {
	Local  string `json:"local,omitempty"`
	Remote string `json:"remote,omitempty"`
	// Size is the server's.
	Size int64 `json:"size,omitempty"`
	// Name is the user's own name for the session, on the agreement about workspace.yaml.
	Name string `json:"name,omitempty"`
}

func openState(path string) (*state, error) {
	// SQLite does not wait for others while it switches a new file to WAL.
	creating := flock.New(path + ".lock")
	if err := creating.Lock(); err != nil {
		return nil, err
	}
	defer creating.Close()
	address := url.URL{
		Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path+stateSuffix), "/"),
		RawQuery: "_txlock=immediate&_pragma=busy_timeout(60000)&_pragma=journal_mode(wal)&_pragma=synchronous(normal)",
	}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	if _, err := db.Exec(schema); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &state{db: db}, nil
}

func (s *state) write(change func(*sql.Tx) error) error {
	tx, err := s.db.Begin()
	if err != nil {
		return err
	}
	if err := change(tx); err != nil {
		return errors.Join(err, tx.Rollback())
	}
	return tx.Commit()
}

func (s *state) each(query string, scan func(*sql.Rows) error, args ...any) error {
	rows, err := s.db.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// holder names this replica in leases. It outlasts the process, so a worker that crashed need not wait for its own.
func (s *state) holder() (name string, err error) {
	if err := s.db.QueryRow(`SELECT name FROM holder`).Scan(&name); !errors.Is(err, sql.ErrNoRows) {
		return name, err
	}
	err = s.db.QueryRow(`INSERT INTO holder VALUES(1, ?) ON CONFLICT DO UPDATE SET name = name RETURNING name`, rand.Text()).Scan(&name)
	return name, err
}

func (s *state) cursor() (query protocol.ChangesQuery, err error) {
	err = s.each(`SELECT catalog, since FROM cursor`, func(rows *sql.Rows) error { return rows.Scan(&query.Catalog, &query.Since) })
	return query, err
}

// saveChanges stores all pages of the answer to asked.
func (s *state) saveChanges(asked protocol.ChangesQuery, changes protocol.Changes) error {
	if !changes.Reset && changes.Cursor == asked.Since {
		return nil
	}
	return s.write(func(tx *sql.Tx) error {
		var now protocol.ChangesQuery
		if err := tx.QueryRow(`SELECT catalog, since FROM cursor`).Scan(&now.Catalog, &now.Since); err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		// What was agreed with another catalog means nothing. Another process may have seen to that already.
		if changes.Reset && (now == asked || now.Catalog != changes.Catalog) {
			if _, err := tx.Exec(`DELETE FROM catalog; DELETE FROM glances; DELETE FROM records`); err != nil {
				return err
			}
		}
		if _, err := tx.Exec(`REPLACE INTO cursor VALUES(1, ?, ?)`, changes.Catalog, changes.Cursor); err != nil {
			return err
		}
		return putEntries(tx, changes.Entries...)
	})
}

func putEntries(tx *sql.Tx, entries ...protocol.Entry) error {
	put, err := tx.Prepare(`INSERT INTO catalog VALUES(?1, ?2, ?3, ?4)
		ON CONFLICT DO UPDATE SET rev = ?2, deleted = ?3, entry = ?4 WHERE rev < ?2`)
	if err != nil {
		return err
	}
	defer put.Close()
	for _, entry := range entries {
		text, err := json.Marshal(entry)
		if err == nil && entry.Rev != 0 {
			_, err = put.Exec(entry.Summary.ID, entry.Rev, entry.Deleted, text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// entries returns the catalog without its tombstones and the hidden sessions.
func (s *state) entries(hidden map[string]bool) (entries []protocol.Entry, err error) {
	err = s.each(`SELECT id, entry FROM catalog WHERE NOT deleted`, func(rows *sql.Rows) error {
		var id string
		var text sql.RawBytes
		if err := rows.Scan(&id, &text); err != nil || hidden[id] {
			return err
		}
		entries = append(entries, protocol.Entry{})
		return json.Unmarshal(text, &entries[len(entries)-1])
	})
	return entries, err
}

// revisions maps each session in the catalog to its revision, negated for a tombstone.
func (s *state) revisions() (map[string]int64, error) {
	revisions := map[string]int64{}
	return revisions, s.each(`SELECT id, iif(deleted, -rev, rev) FROM catalog INDEXED BY revisions`, func(rows *sql.Rows) error {
		var id string
		var rev int64
		err := rows.Scan(&id, &rev)
		revisions[id] = rev
		return err
	})
}

// glances returns those of the given sessions, or of all if ids is nil.
func (s *state) glances(ids []string) (map[string]glance, error) {
	query, args := `SELECT id, rev, stamp, paths FROM glances`, []any{}
	if ids != nil {
		query, args = query+` WHERE id IN (SELECT value FROM json_each(?))`, []any{jsonList(ids)}
	}
	glances := map[string]glance{}
	return glances, s.each(query, func(rows *sql.Rows) error {
		var id string
		var g glance
		var stamp int64
		err := rows.Scan(&id, &g.rev, &stamp, &g.paths)
		g.stamp = home.Stamp(stamp)
		glances[id] = g
		return err
	}, args...)
}

// jsonList needs no escapes, as valid ids have none.
func jsonList(ids []string) string { return `["` + strings.Join(ids, `","`) + `"]` }

// load fills in the entry and the record of each job.
func (s *state) load(jobs []*job) error {
	ids := make([]string, len(jobs))
	for i, j := range jobs {
		ids[i] = j.ID
	}
	return s.each(`SELECT key, entry, record, ifnull(glances.rev, 0) FROM json_each(?)
		LEFT JOIN catalog ON catalog.id = value LEFT JOIN records ON records.id = value LEFT JOIN glances ON glances.id = value`,
		func(rows *sql.Rows) (err error) {
			var index int
			var entry, record []byte
			var rev int64
			if err := rows.Scan(&index, &entry, &record, &rev); err != nil {
				return err
			}
			j := jobs[index]
			if j.rec.rev = rev; entry != nil {
				err = json.Unmarshal(entry, &j.entry)
			}
			if record != nil {
				err = errors.Join(err, json.Unmarshal(record, &j.rec))
			}
			return err
		}, jsonList(ids))
}

// save stores the entry and the record of each job.
func (s *state) save(jobs []*job) error {
	return s.write(func(tx *sql.Tx) error {
		var entries []protocol.Entry
		for _, j := range jobs {
			entries = append(entries, j.entry)
			text, err := json.Marshal(j.rec)
			if err != nil {
				return err
			}
			if _, err := tx.Exec(`REPLACE INTO records VALUES(?, ?)`, j.ID, text); err != nil {
				return err
			}
			g := j.rec.glance
			if _, err := tx.Exec(`REPLACE INTO glances VALUES(?, ?, ?, ?)`, j.ID, g.rev, int64(g.stamp), g.paths); err != nil {
				return err
			}
		}
		return putEntries(tx, entries...)
	})
}

// forget drops the record of a session whose folder is gone, and stores its entry.
func (s *state) forget(id string, entry protocol.Entry) error {
	return s.write(func(tx *sql.Tx) error {
		_, err := tx.Exec(`DELETE FROM records WHERE id = ?1; DELETE FROM glances WHERE id = ?1`, id)
		return errors.Join(err, putEntries(tx, entry))
	})
}
