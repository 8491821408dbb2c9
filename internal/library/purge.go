package library

import (
	"context"
	"database/sql"
)

// mergePages is how many pages of the word index one transaction rewrites, so that other writers get their turn.
const mergePages = 256

// Purge rewrites the word index if a session has been deleted since the last time. FTS5 only hides a deleted
// document, and its words stay in the file until then. A Watch does this too, in the background.
func (l *Library) Purge(ctx context.Context) error {
	return l.withIndex(ctx, func(ix *index) error { return ix.purge(ctx) })
}

// deletions counts the deleted sessions whose words may still be in the file.
func (ix *index) deletions(ctx context.Context) (n int64, err error) {
	err = ix.db.QueryRowContext(ctx, `SELECT deletions FROM state`).Scan(&n)
	return n, err
}

func (ix *index) purge(ctx context.Context) error {
	deletions, err := ix.deletions(ctx)
	if err != nil || deletions == 0 {
		return err
	}
	conn, err := ix.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	// A merge that is under way may have copied the words already, so it is finished first.
	// A negative count then starts one of everything.
	for _, first := range []int{mergePages, -mergePages} {
		for pages, more := first, true; more; pages = mergePages {
			if more, err = ix.merge(ctx, conn, pages); err != nil {
				return err
			}
		}
	}
	_, err = conn.ExecContext(ctx, `UPDATE state SET deletions = 0 WHERE deletions = ?; PRAGMA wal_checkpoint(TRUNCATE)`, deletions)
	return err
}

// merge takes one step, and reports whether there was anything to do.
func (ix *index) merge(ctx context.Context, conn *sql.Conn, pages int) (worked bool, err error) {
	ix.syncing.Lock()
	defer ix.syncing.Unlock()
	var before int64
	if err := conn.QueryRowContext(ctx, `SELECT total_changes()`).Scan(&before); err != nil {
		return false, err
	}
	if _, err := conn.ExecContext(ctx, `INSERT INTO words(words, rank) VALUES('merge', ?)`, pages); err != nil {
		return false, err
	}
	err = conn.QueryRowContext(ctx, `SELECT total_changes() - ? > 1`, before).Scan(&worked)
	return worked, err
}
