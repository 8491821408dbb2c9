package store

import (
	"cmp"
	"context"
	"encoding/json"
	"iter"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/protocol"
)

// pageBytes is the size after which a reply takes no more entries or manifests.
const pageBytes = 2 << 20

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

// rows yields the rows newer than since, by shard and then by id, from the session named from.
// A page thus reads only its own shards, and few more.
func (c *catalog) rows(ctx context.Context, since int64, from string) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		var changed [frame.Shards][]row
		for id, r := range c.Recent {
			changed[frame.Shard(id)] = append(changed[frame.Shard(id)], r)
		}
		first := 0
		if from != "" {
			first = frame.Shard(from)
		}
		const readAhead = 8
		for start := first; start < frame.Shards; start += readAhead {
			end := min(start+readAhead, frame.Shards)
			var group errgroup.Group
			for i := start; i < end; i++ {
				if c.Shards[i].Rev <= since {
					continue
				}
				group.Go(func() error {
					rows, err := c.shard(ctx, i)
					for r := range maps.Values(rows) {
						if _, hidden := c.Recent[r.Summary.ID]; !hidden {
							changed[i] = append(changed[i], r)
						}
					}
					return err
				})
			}
			if err := group.Wait(); err != nil {
				yield(row{}, err)
				return
			}
			for i := start; i < end; i++ {
				slices.SortFunc(changed[i], func(a, b row) int { return cmp.Compare(a.Summary.ID, b.Summary.ID) })
				for _, r := range changed[i] {
					if r.Rev > since && (i > first || r.Summary.ID >= from) && !yield(r, nil) {
						return
					}
				}
			}
		}
	}
}

func jsonSize(value any) int {
	text, _ := json.Marshal(value) // The protocol's types always marshal.
	return len(text)
}
