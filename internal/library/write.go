package library

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// A transaction is large enough to spread its cost, and short enough that other processes get their turn.
const (
	batchUpdates = 1000
	batchBytes   = 4 << 20
)

// update replaces a session's entry, provided that it is still old. Otherwise it is dropped: another
// goroutine or process got there first.
type update struct {
	id string
	// old is nil for a new session, and next for one that has gone.
	old, next *entry
	// cursor, if set, is where reading goes on.
	cursor []byte
	// The documents that old has and next lacks are removed, and these are added to next.
	notes *doc
	docs  []doc
	// written is set once the update is in the index.
	written bool
}

func (u *update) size() int {
	size := len(u.cursor)
	for _, d := range u.docs {
		size += len(d.body) + len(d.tokens)
	}
	if u.notes != nil {
		size += len(u.notes.body) + len(u.notes.tokens)
	}
	return size
}

// inParallel calls do with each number below n, until one fails.
func inParallel(ctx context.Context, workers, n int, do func(i int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	for range min(workers, n) {
		group.Go(func() error {
			for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := do(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

// apply prepares n updates in parallel, and writes them in batches as they come. prepare may return nil.
func (ix *index) apply(ctx context.Context, workers, n int, prepare func(i int) (*update, error)) error {
	if n == 0 {
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	// The workers wait when the writer falls behind.
	prepared, batches := make(chan *update), make(chan []*update)
	group.Go(func() error {
		defer close(prepared)
		return inParallel(ctx, workers, n, func(i int) error {
			u, err := prepare(i)
			if u != nil {
				prepared <- u
			}
			return err
		})
	})
	group.Go(func() error {
		for batch := range batches {
			if err := ix.write(ctx, batch); err != nil {
				return err
			}
		}
		return nil
	})
	var batch []*update
	size := 0
	send := func() {
		select {
		case batches <- batch:
		case <-ctx.Done():
		}
		batch, size = nil, 0
	}
	for u := range prepared {
		if batch, size = append(batch, u), size+u.size(); len(batch) >= batchUpdates || size >= batchBytes {
			send()
		}
	}
	if batch != nil {
		send()
	}
	close(batches)
	return group.Wait()
}

// insist is apply for updates that must not be dropped. One that loses a race is prepared again, since the
// winner may have known less.
func (ix *index) insist[T any](ctx context.Context, workers int, items []T, prepare func(T) *update) error {
	for len(items) > 0 {
		updates := make([]*update, len(items))
		err := ix.apply(ctx, workers, len(items), func(i int) (*update, error) {
			updates[i] = prepare(items[i])
			return updates[i], nil
		})
		if err != nil {
			return err
		}
		var lost []T
		for i, u := range updates {
			if u != nil && !u.written {
				lost = append(lost, items[i])
			}
		}
		items = lost
	}
	return nil
}

func (ix *index) write(ctx context.Context, batch []*update) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// A batch is short, and the driver starts a goroutine for each statement that can be cancelled.
	ctx = context.WithoutCancel(ctx)
	ix.syncing.Lock()
	defer ix.syncing.Unlock()
	tx, err := ix.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if err := ix.loadIn(ctx, tx); err != nil {
		return err
	}
	batch = slices.DeleteFunc(batch, func(u *update) bool { return seqOf(ix.entries[u.id]) != seqOf(u.old) })

	w := writer{tx: tx, seq: ix.seq, statements: map[string]*sql.Stmt{}}
	// Reads go through the file once, and are quickest with a cache of a few pages.
	w.exec(ctx, `PRAGMA cache_size = 500`)
	// FTS5 starts a new segment whenever a rowid is lower than the one before, so all removals go first.
	for _, u := range batch {
		w.remove(ctx, u)
	}
	for _, u := range batch {
		w.add(ctx, u)
	}
	w.exec(ctx, `UPDATE state SET seq = ?, entries = entries + ?`, w.seq, w.growth)
	if w.err != nil {
		return w.err
	}
	if err := tx.Commit(); err != nil {
		return err
	}

	ix.mu.Lock()
	defer ix.mu.Unlock()
	ix.seq = w.seq
	for _, u := range batch {
		if u.written = true; u.next == nil {
			delete(ix.entries, u.id)
		} else {
			ix.entries[u.id] = u.next
		}
	}
	return nil
}

func seqOf(e *entry) int64 {
	if e == nil {
		return 0
	}
	return e.seq
}

// writer runs the statements of one transaction, and keeps the first error.
type writer struct {
	tx         *sql.Tx
	statements map[string]*sql.Stmt
	seq        int64
	growth     int
	err        error
}

func (w *writer) exec(ctx context.Context, query string, args ...any) {
	if w.err == nil && w.statements[query] == nil {
		w.statements[query], w.err = w.tx.PrepareContext(ctx, query)
	}
	if w.err == nil {
		_, w.err = w.statements[query].ExecContext(ctx, args...)
	}
}

func (w *writer) remove(ctx context.Context, u *update) {
	if u.old == nil {
		return
	}
	w.growth--
	w.exec(ctx, `DELETE FROM entries WHERE seq = ?`, u.old.seq)
	if u.next == nil {
		w.seq++
		w.exec(ctx, `DELETE FROM cursors WHERE id = ?`, u.id)
		if u.old.begun || len(u.old.docs) > 0 {
			w.exec(ctx, `UPDATE state SET deletions = deletions + 1`)
		}
	}
	for _, id := range u.old.allDocs() {
		if u.next != nil {
			if _, kept := slices.BinarySearch(u.next.docs, id); kept || id == u.next.notes {
				continue
			}
		}
		w.exec(ctx, `DELETE FROM docs WHERE id = ?`, id)
		w.exec(ctx, `DELETE FROM words WHERE rowid = ?`, id)
	}
}

func (w *writer) add(ctx context.Context, u *update) {
	e := u.next
	if e == nil {
		return
	}
	if u.notes != nil {
		e.notes = w.addDoc(ctx, *u.notes)
	}
	e.docs = slices.Clip(e.docs)
	for _, d := range u.docs {
		e.docs = append(e.docs, w.addDoc(ctx, d))
	}
	if u.cursor != nil {
		w.exec(ctx, `INSERT INTO cursors VALUES(?1, ?2) ON CONFLICT DO UPDATE SET body = ?2`, u.id, u.cursor)
	}
	w.growth++
	w.seq++
	e.seq = w.seq
	w.exec(ctx, `INSERT INTO entries VALUES(?, ?)`, e.seq, e.bytes())
}

func (w *writer) addDoc(ctx context.Context, d doc) int64 {
	w.seq++
	w.exec(ctx, `INSERT INTO docs VALUES(?, ?)`, w.seq, d.body)
	w.exec(ctx, `INSERT INTO words(rowid, tokens) VALUES(?, ?)`, w.seq, d.tokens)
	return w.seq
}

// blob returns the one value that a query selects, or nil if another process has removed its row.
func (ix *index) blob(ctx context.Context, query string, key any) (body []byte, err error) {
	if err = ix.db.QueryRowContext(ctx, query, key).Scan(&body); errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return body, err
}
