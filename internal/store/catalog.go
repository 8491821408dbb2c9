package store

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	mathrand "math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/hangar-project/hangar/internal/bucket"
	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	// maxRecent bounds the rows in the head, which every commit writes and every poll reads.
	maxRecent = 64
	// maxAttempts bounds the retries after another writer came first.
	maxAttempts = 24
)

// head is the root of a user's sessions. Replacing it is the one step in which a change takes effect,
// so a commit, the check of its lease and the quota are atomic together.
type head struct {
	ID string `json:"id"`
	// Seq grows with every write. It is the cursor, and the source of revisions and lease generations.
	Seq int64 `json:"seq"`
	// Recent holds the rows that changed lately. They hide those in the shards.
	Recent map[string]row         `json:"recent"`
	Shards [frame.Shards]shardRef `json:"shards"`
	Leases map[string]lease       `json:"leases"`
	Staged map[string]staging     `json:"staged"`
	Bytes  int64                  `json:"bytes"`
	Swept  time.Time              `json:"swept"`
}

type shardRef struct {
	Name string `json:"name,omitempty"`
	// Rev is the highest of its rows, so a poll need not read it.
	Rev int64 `json:"rev,omitempty"`
}

// row is an entry, with what only the server needs.
type row struct {
	protocol.Entry
	// Snapshot names the session's current snapshot. Blobs and Bytes count it and the packs that it uses.
	Snapshot string `json:"snapshot,omitempty"`
	Blobs    int    `json:"blobs,omitempty"`
	Bytes    int64  `json:"bytes,omitempty"`
	// Stamp is updated_at as workspace.yaml has it, for the older API.
	Stamp string `json:"stamp,omitempty"`
}

// catalog is one request's view of the head and its shards.
type catalog struct {
	head
	sessions *Sessions
	version  string
	// seen holds each shard that this request has read or written, by name.
	seen sync.Map
}

type shard struct {
	once sync.Once
	rows map[string]row
	blob blob
	err  error
}

// reload reads the head, and makes it if the user has none.
func (c *catalog) reload(ctx context.Context) error {
	for {
		c.head = head{Recent: map[string]row{}, Leases: map[string]lease{}, Staged: map[string]staging{}}
		_, stored, err := c.sessions.load(ctx, c.sessions.headKey(), &c.head)
		c.version = stored.version
		if !errors.Is(err, bucket.ErrNotFound) {
			return err
		}
		c.ID, c.Swept = rand.Text(), c.sessions.now()
		if err := c.save(ctx); !errors.Is(err, bucket.ErrConflict) {
			return err
		}
	}
}

func (c *catalog) save(ctx context.Context) error {
	c.Seq++
	body, err := c.sessions.codec.Encode(c.head)
	if err != nil {
		return err
	}
	c.version, err = c.sessions.bucket.Put(ctx, c.sessions.headKey(), body, c.version)
	return err
}

// view runs step on the current catalog. It runs it again if a newer head made a blob vanish under
// it, or made its own write of the head fail.
func (s *Sessions) view(ctx context.Context, step func(*catalog) error) error {
	c := &catalog{sessions: s}
	for attempt := range maxAttempts {
		if err := c.reload(ctx); err != nil {
			return err
		}
		err := step(c)
		if !errors.Is(err, bucket.ErrNotFound) && !errors.Is(err, bucket.ErrConflict) {
			return err
		}
		select {
		case <-time.After(mathrand.N(time.Millisecond << min(attempt, 8))):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return protocol.Errorf(protocol.CodeUnavailable, "Your sessions are changing too fast to be read or saved, or part of them is missing from storage. Try again.")
}

// shard returns the rows of one shard, which the caller must not change.
func (c *catalog) shard(ctx context.Context, index int) (map[string]row, error) {
	name := c.Shards[index].Name
	if name == "" {
		return map[string]row{}, nil
	}
	value, _ := c.seen.LoadOrStore(name, &shard{})
	part := value.(*shard)
	part.once.Do(func() { _, part.blob, part.err = c.sessions.load(ctx, c.sessions.shardsDir()+name, &part.rows) })
	return part.rows, part.err
}

// row returns a session's row, whose Rev is zero if it has none.
func (c *catalog) row(ctx context.Context, id string) (row, error) {
	if r, ok := c.Recent[id]; ok {
		return r, nil
	}
	rows, err := c.shard(ctx, frame.Shard(id))
	return rows[id], err
}

// put replaces a row, as of the next publish. That ends all uploads for the old revision.
func (c *catalog) put(old, next row) row {
	next.Rev = c.Seq + 1
	c.Recent[next.Summary.ID] = next
	c.Bytes += next.Bytes - old.Bytes
	delete(c.Staged, next.Summary.ID)
	return next
}

// publish makes the changes take effect, or fails with bucket.ErrConflict.
func (c *catalog) publish(ctx context.Context) error {
	for len(c.Recent) > maxRecent {
		if err := c.spill(ctx); err != nil {
			return err
		}
	}
	if err := c.save(ctx); err != nil {
		return err
	}
	for name, value := range c.seen.Range {
		if !c.usesShard(name.(string)) {
			c.sessions.discard(ctx, value.(*shard).blob)
		}
	}
	return nil
}

func (c *catalog) usesShard(name string) bool {
	return slices.ContainsFunc(c.Shards[:], func(ref shardRef) bool { return ref.Name == name })
}

// spill rewrites the one shard that takes the most rows out of the head.
func (c *catalog) spill(ctx context.Context) error {
	var recent [frame.Shards][]string
	index := 0
	for id := range c.Recent {
		i := frame.Shard(id)
		if recent[i] = append(recent[i], id); len(recent[i]) > len(recent[index]) {
			index = i
		}
	}
	rows, err := c.shard(ctx, index)
	if err != nil {
		return err
	}
	rows = maps.Clone(rows)
	ref := c.Shards[index]
	for _, id := range recent[index] {
		rows[id] = c.Recent[id]
		ref.Rev = max(ref.Rev, rows[id].Rev)
		delete(c.Recent, id)
	}
	body, err := c.sessions.codec.Encode(rows)
	if err != nil {
		return err
	}
	ref.Name = blobName(c.Seq, frame.Hash(body))
	part := &shard{rows: rows}
	part.once.Do(func() { part.blob, err = c.sessions.create(ctx, c.sessions.shardsDir()+ref.Name, body) })
	c.seen.Store(ref.Name, part)
	c.Shards[index] = ref
	return err
}
