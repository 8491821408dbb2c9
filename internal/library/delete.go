package library

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// Delete removes a session from the CLI's database, the disk and the index. It refuses one that a process holds.
func (l *Library) Delete(ctx context.Context, id string) error {
	_, err := l.DeleteAll(ctx, []string{id})
	return err
}

// DeleteAll is Delete for many sessions, of which it returns those that went. The CLI's text index has to be
// read whole to find a session's rows, and this reads it once.
func (l *Library) DeleteAll(ctx context.Context, ids []string) (deleted []string, err error) {
	l.changing.Lock()
	defer l.changing.Unlock()
	var failures []error
	passes := func(err error) bool {
		failures = append(failures, err)
		return err == nil
	}
	ids = slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !passes(l.checkIdle(id)) })
	// The database goes first, because it is the step that can be refused, and then nothing has changed.
	if len(ids) == 0 || !passes(storeOf(l.home).forget(ctx, ids)) {
		return nil, errors.Join(failures...)
	}
	// From here on nothing stops it, which would leave sessions without their rows.
	for _, id := range ids {
		// The session may have been opened while the database was waited for.
		if passes(l.checkIdle(id)) && passes(l.home.Dismiss(id)) && passes(l.home.Remove(id)) {
			deleted = append(deleted, id)
		}
	}
	return deleted, errors.Join(append(failures, l.Refresh(context.WithoutCancel(ctx), deleted...))...)
}

func (l *Library) checkIdle(id string) error {
	session, err := l.open(id)
	if err != nil {
		return err
	}
	defer session.Close()
	return requireIdle(session)
}

// forget removes the sessions' rows from every table that has any, all or none.
func (s *store) forget(ctx context.Context, ids []string) error {
	if s.path == "" {
		return nil
	}
	db, err := openSQLite(s.path, fmt.Sprintf("mode=rw&_txlock=immediate&_pragma=secure_delete(on)&_pragma=busy_timeout(%d)", storeWriteWait))
	if err != nil {
		return err
	}
	defer db.Close()
	switch err := deleteRows(ctx, db, ids); {
	case locked(err):
		return protocol.Errorf(protocol.CodeUnavailable, "Another program has locked %s, so nothing was deleted. Try again when Copilot is idle.", home.StoreFile)
	case err != nil && sqliteCode(err) != sqlite3.SQLITE_NOTADB:
		return fmt.Errorf("nothing was deleted, because %s could not be changed: %w", home.StoreFile, err)
	}
	return nil
}

func deleteRows(ctx context.Context, db *sql.DB, ids []string) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	var statements sql.NullString
	err = tx.QueryRowContext(ctx, `
		SELECT group_concat(format('DELETE FROM "%w" WHERE "%w" IN (SELECT value FROM json_each(?1))', t.name, c.name), ';' ORDER BY t.name = 'sessions')
		FROM pragma_table_list t, pragma_table_info(t.name) c
		WHERE t.schema = 'main' AND t.type IN ('table', 'virtual')
			AND (c.name = 'session_id' OR t.name = 'sessions' AND c.name = 'id')`).Scan(&statements)
	if err != nil || !statements.Valid {
		return err
	}
	list, _ := json.Marshal(ids) // Strings always encode.
	if _, err := tx.ExecContext(ctx, statements.String, string(list)); err != nil {
		return err
	}
	return tx.Commit()
}
