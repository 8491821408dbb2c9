package library

import (
	"context"
	"database/sql"
	"errors"

	"github.com/hangar-project/hangar/internal/home"
)

// lastWrite is the seq of the last write that the entries in memory know of.
func (ix *index) lastWrite() int64 {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	return ix.seq
}

// entry returns a session's entry, or nil.
func (ix *index) entry(id string) *entry {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	return ix.entries[id]
}

// where returns the entries that pass a test, in no order.
func (ix *index) where(keep func(*entry) bool) []*entry {
	ix.mu.RLock()
	defer ix.mu.RUnlock()
	var kept []*entry
	for _, e := range ix.entries {
		if keep(e) {
			kept = append(kept, e)
		}
	}
	return kept
}

// load takes in what other processes have written.
func (ix *index) load(ctx context.Context) error {
	return ix.view(ctx, func(*sql.Tx) error { return nil })
}

// view runs read in a transaction with which the entries in memory agree.
func (ix *index) view(ctx context.Context, read func(*sql.Tx) error) error {
	ix.syncing.Lock()
	defer ix.syncing.Unlock()
	tx, err := ix.db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := ix.loadIn(ctx, tx); err != nil {
		return err
	}
	return read(tx)
}

func (ix *index) loadIn(ctx context.Context, tx *sql.Tx) error {
	var seq, store int64
	var count int
	err := tx.QueryRowContext(ctx, `SELECT seq, entries, store FROM state`).Scan(&seq, &count, &store)
	if errors.Is(err, sql.ErrNoRows) {
		return errDamaged
	}
	if err != nil {
		return err
	}
	ix.mu.Lock()
	defer ix.mu.Unlock()
	// A removal leaves no row to load. It shows in the count, and then all is loaded afresh.
	for _, since := range []int64{ix.seq, 0} {
		if since == 0 {
			ix.entries, ix.seq = make(map[string]*entry, min(max(count, 0), 1<<20)), 0
		}
		if err := ix.loadSince(ctx, tx, since, seq); err != nil {
			return err
		}
		if len(ix.entries) == count {
			ix.seq, ix.store = seq, home.Stamp(store)
			return nil
		}
	}
	return errDamaged
}

// loadSince takes in the entries between two writes. A row for each is slow to fetch, and one row for all
// has SQLite touch several times their memory, so they come in batches.
func (ix *index) loadSince(ctx context.Context, tx *sql.Tx, since, last int64) error {
	if since >= last {
		return nil
	}
	// The driver starts a goroutine for each query that can be cancelled.
	ctx = context.WithoutCancel(ctx)
	batch, err := tx.PrepareContext(ctx, `SELECT count(*), coalesce(max(seq), ?2), coalesce(group_concat(body, ''), '')
		FROM (SELECT seq, body FROM entries WHERE seq > ?1 ORDER BY seq LIMIT 128)`)
	if err != nil {
		return err
	}
	defer batch.Close()
	for since < last {
		var count int
		c := codec{reading: true}
		if err := batch.QueryRowContext(ctx, since, last).Scan(&count, &since, &c.in); err != nil {
			return err
		}
		// Decoding in place would read new memory before writing it, which costs a second fault for each page.
		entries := make([]entry, 0, count)
		for i := range count {
			var e entry
			e.code(&c)
			entries = append(entries, e)
			ix.entries[e.id] = &entries[i]
		}
		if c.broken || c.in != "" {
			return errDamaged
		}
	}
	return nil
}
