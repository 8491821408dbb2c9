package library

import (
	"context"
	"database/sql"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// How long to wait for the CLI to let go of its database, in milliseconds.
const (
	storeReadWait  = 50
	storeWriteWait = 3000
)

// store is the CLI's session-store.db. It is often incomplete, and may be missing, locked or of another shape.
type store struct {
	// path is empty when there is no database to use.
	path string
	once sync.Once
	db   *sql.DB
}

// stored is what the CLI's database says about a session.
type stored struct {
	summary     string
	checkpoints int
	// rows changes with the session's checkpoints, files and refs, and is zero if it has none.
	rows home.Stamp
}

// storeOf leaves the database of another user's home alone: SQLite opens files by path and follows links.
func storeOf(h home.Home) *store {
	path := filepath.Join(h.Dir, home.StoreFile)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || !h.Ours() {
		return &store{}
	}
	return &store{path: path}
}

func (s *store) stamp() home.Stamp {
	stamp := home.Stamp(1)
	if s.path == "" {
		return stamp
	}
	for _, path := range []string{s.path, s.path + "-wal"} {
		// Merely reading the database may leave an empty journal.
		if info, err := os.Stat(path); err == nil && info.Size() > 0 {
			stamp = stamp.With(info.Size()).With(info.ModTime().UnixNano())
		}
	}
	return stamp
}

func (s *store) close() {
	if s.db != nil {
		_ = s.db.Close() // It was only read.
	}
}

// each calls visit with each row of a query, with NULL as "". The row is reused.
func (s *store) each(ctx context.Context, visit func(row []string), query string, args ...any) error {
	s.once.Do(func() {
		if s.path != "" {
			s.db, _ = openSQLite(s.path, fmt.Sprintf("mode=ro&_pragma=busy_timeout(%d)", storeReadWait))
		}
	})
	if s.db == nil {
		return nil
	}
	rows, err := s.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return err
	}
	values, targets := make([]sql.NullString, len(columns)), make([]any, len(columns))
	for i := range values {
		targets[i] = &values[i]
	}
	row := make([]string, len(columns))
	for rows.Next() {
		if err := rows.Scan(targets...); err != nil {
			return err
		}
		for i, value := range values {
			row[i] = value.String
		}
		visit(row)
	}
	return rows.Err()
}

// facts returns what the database says of each session, and closes it. It returns nil if the answer may be
// better later. A table that is missing or unreadable just says nothing.
func (s *store) facts(ctx context.Context) map[string]stored {
	defer s.close()
	facts := map[string]stored{}
	err := s.each(ctx, func(row []string) { facts[row[0]] = stored{summary: row[1]} }, `SELECT id, summary FROM sessions`)
	for _, table := range []string{"checkpoints", "session_files", "session_refs"} {
		if locked(err) {
			break
		}
		err = s.each(ctx, func(row []string) {
			fact := facts[row[0]]
			if fact.rows = fact.rows.With(int64(stampOf(row[1] + " " + row[2]))); table == "checkpoints" {
				fact.checkpoints, _ = strconv.Atoi(row[1])
			}
			facts[row[0]] = fact
		}, `SELECT session_id, count(*), max(rowid) FROM `+table+` GROUP BY session_id`)
	}
	if locked(err) || ctx.Err() != nil {
		return nil
	}
	return facts
}

// notes returns as much as can be read of a session's checkpoints, files and refs.
func (s *store) notes(ctx context.Context, id string) notes {
	var n notes
	const about = `SELECT checkpoint_number, title, overview`
	checkpoint := func(row []string) {
		number, _ := strconv.Atoi(row[0])
		n.checkpoints = append(n.checkpoints, home.Checkpoint{
			Number: number, Title: row[1], Overview: row[2],
			Text: strings.Join(row[2:], "\n"),
		})
	}
	const from = ` FROM checkpoints WHERE session_id = ? ORDER BY checkpoint_number`
	if s.each(ctx, checkpoint, about+`, history, work_done, technical_details, important_files, next_steps`+from, id) != nil {
		_ = s.each(ctx, checkpoint, about+from, id)
	}
	_ = s.each(ctx, func(row []string) { n.files = append(n.files, row[0]) },
		`SELECT file_path FROM session_files WHERE session_id = ?`, id)
	_ = s.each(ctx, func(row []string) { n.refs = append(n.refs, protocol.Ref{Kind: row[0], Value: row[1]}) },
		`SELECT ref_type, ref_value FROM session_refs WHERE session_id = ? ORDER BY rowid`, id)
	return n
}

func locked(err error) bool {
	code := sqliteCode(err)
	return code == sqlite3.SQLITE_BUSY || code == sqlite3.SQLITE_LOCKED
}

func stampOf(text string) home.Stamp {
	hash := fnv.New64a()
	hash.Write([]byte(text))
	return home.Stamp(hash.Sum64())
}

// Generated returns the summaries in the CLI's database, by session. A database that cannot be read has none.
func Generated(ctx context.Context, h home.Home) map[string]string {
	s, summaries := storeOf(h), map[string]string{}
	defer s.close()
	_ = s.each(ctx, func(row []string) { summaries[row[0]] = row[1] }, `SELECT id, summary FROM sessions`)
	return summaries
}
