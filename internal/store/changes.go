package store

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	// pageBytes is the size after which a reply takes no more entries or manifests.
	pageBytes = 2 << 20
	// readAhead is how many shards are read at once.
	readAhead = 8
)

// Changes returns a page of the entries that changed after the query's cursor. When there are none, that
// costs one read.
func (s *Sessions) Changes(ctx context.Context, query protocol.ChangesQuery) (protocol.Changes, error) {
	var changes protocol.Changes
	err := s.view(ctx, func(c *catalog) error {
		changes = protocol.Changes{Catalog: c.ID, Cursor: c.Seq, Leased: c.holders()}
		since := query.Since
		if query.Catalog != c.ID || since > c.Seq {
			changes.Reset, since = true, 0
		}
		size := 0
		for r, err := range c.rows(ctx, since, query.Page) {
			if err != nil {
				return err
			}
			if size > pageBytes {
				changes.Next = r.Summary.ID
				break
			}
			changes.Entries = append(changes.Entries, r.Entry)
			size += jsonSize(r.Entry)
		}
		return nil
	})
	return changes, err
}

// Stamped is a session as the older sync API lists it.
type Stamped struct {
	protocol.Summary
	// Stamp is updated_at exactly as workspace.yaml has it.
	Stamp string
}

// All returns every session that is neither deleted nor unstarted.
func (s *Sessions) All(ctx context.Context) ([]Stamped, error) {
	var all []Stamped
	err := s.view(ctx, func(c *catalog) error {
		all = nil
		for r, err := range c.rows(ctx, 0, "") {
			if err != nil {
				return err
			}
			if !r.Deleted && !r.Unstarted {
				all = append(all, Stamped{Summary: r.Summary, Stamp: r.Stamp})
			}
		}
		return nil
	})
	return all, err
}

// changedFrom reads some shards at once, from start on, and returns the rows of each that are newer than since.
func (c *catalog) changedFrom(ctx context.Context, start int, since int64) ([][]row, error) {
	changed := make([][]row, min(readAhead, frame.Shards-start))
	var group errgroup.Group
	for i := range changed {
		group.Go(func() (err error) {
			changed[i], err = c.changedIn(ctx, start+i, since)
			return err
		})
	}
	return changed, group.Wait()
}

// rows yields the rows newer than since, by shard and then by id, from the session named from.
// A page thus reads only its own shards, and few more.
func (c *catalog) rows(ctx context.Context, since int64, from string) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		first := 0
		if from != "" {
			first = frame.Shard(from)
		}
		for start := first; start < frame.Shards; start += readAhead {
			changed, err := c.changedFrom(ctx, start, since)
			if err != nil {
				yield(row{}, err)
				return
			}
			if start == first {
				changed[0] = slices.DeleteFunc(changed[0], func(r row) bool { return r.Summary.ID < from })
			}
			for _, r := range slices.Concat(changed...) {
				if !yield(r, nil) {
					return
				}
			}
		}
	}
}

// changedIn returns the rows of one shard that are newer than since, in order.
func (c *catalog) changedIn(ctx context.Context, index int, since int64) (changed []row, err error) {
	var older map[string]row
	if c.Shards[index].Rev > since {
		older, err = c.shard(ctx, index)
	}
	for id, r := range older {
		if _, hidden := c.Recent[id]; !hidden && r.Rev > since {
			changed = append(changed, r)
		}
	}
	for id, r := range c.Recent {
		if r.Rev > since && frame.Shard(id) == index {
			changed = append(changed, r)
		}
	}
	slices.SortFunc(changed, func(a, b row) int { return cmp.Compare(a.Summary.ID, b.Summary.ID) })
	return changed, err
}

func jsonSize(value any) int {
	text, _ := json.Marshal(value) // The protocol's types always marshal.
	return len(text)
}
