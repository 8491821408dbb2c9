package store

import (
	"context"
	"errors"
	"log/slog"
	"path"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/internal/bucket"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	// sweepEvery is how often a commit also looks for what failed requests left behind. There is no
	// scheduler, and a function may be frozen once it has replied, so the sweep is part of the request.
	sweepEvery = 24 * time.Hour
	sweepTime  = 10 * time.Second
	// abandonAfter is how long an interrupted upload can be resumed.
	abandonAfter = 72 * time.Hour
)

// tidy removes what commits made obsolete. They have taken effect, so a failure here is not theirs:
// the next sweep finds what is left.
func (s *Sessions) tidy(ctx context.Context, commits []*pending, sweep bool) {
	var group errgroup.Group
	group.SetLimit(parallelBlobs)
	for _, p := range commits {
		group.Go(func() error {
			if p.litter {
				return s.collect(ctx, p.next)
			}
			s.discard(ctx, p.replaced)
			return nil
		})
	}
	err := group.Wait()
	if sweep {
		err = errors.Join(err, s.sweep(ctx))
	}
	if err != nil {
		slog.WarnContext(ctx, "unused session data is left for the next sweep", "error", err)
	}
}

// discard removes a blob that is garbage, or else leaves it to the next sweep.
func (s *Sessions) discard(ctx context.Context, garbage blob) {
	if garbage.version != "" {
		_ = s.bucket.Delete(ctx, garbage.key, garbage.version)
	}
}

// collect removes a session's blobs that are older than a row and that it does not use.
func (s *Sessions) collect(ctx context.Context, r row) error {
	snap, err := s.snapshot(ctx, r)
	if errors.Is(err, bucket.ErrNotFound) {
		return nil // A newer commit has come, and the sweep will go by that.
	}
	if err != nil {
		return err
	}
	return s.removeOlder(ctx, s.sessionDir(r.Summary.ID), r.Rev, func(name string) bool {
		return name == r.Snapshot || snap.Packs[name] > 0
	})
}

func (s *Sessions) removeOlder(ctx context.Context, dir string, rev int64, used func(name string) bool) error {
	var group errgroup.Group
	group.SetLimit(parallelBlobs)
	for entry, err := range s.bucket.List(ctx, dir) {
		if err != nil {
			return errors.Join(err, group.Wait())
		}
		if name, base, _ := splitName(entry.Key); base < rev && !used(name) {
			group.Go(func() error { return s.bucket.Delete(ctx, entry.Key, entry.Version) })
		}
	}
	return group.Wait()
}

// claimSweep reports whether a sweep is due. Of all who ask, only one gets to publish that.
func (c *catalog) claimSweep() bool {
	now := c.sessions.now()
	if now.Sub(c.Swept) < sweepEvery {
		return false
	}
	c.Swept = now
	return true
}

// sweep removes all garbage, for the price of a listing and one read for each session that has some.
func (s *Sessions) sweep(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, sweepTime)
	defer cancel()
	if err := s.abandonUploads(ctx); err != nil {
		return err
	}
	blobs := map[string][]bucket.Entry{}
	for entry, err := range s.bucket.List(ctx, s.dataDir()) {
		if err != nil {
			return err
		}
		dir := path.Dir(entry.Key) + "/"
		blobs[dir] = append(blobs[dir], entry)
	}
	err := s.view(ctx, func(c *catalog) error {
		for r, err := range c.rows(ctx, 0, "") {
			dir := s.sessionDir(r.Summary.ID)
			if err == nil && len(blobs[dir]) > r.Blobs {
				err = s.collect(ctx, r)
			}
			if err != nil {
				return err
			}
			delete(blobs, dir)
		}
		return s.removeOlder(ctx, s.shardsDir(), c.Seq, c.usesShard)
	})
	for _, rowless := range blobs {
		for _, entry := range rowless {
			if err == nil && s.now().Sub(entry.Modified) > abandonAfter {
				err = s.abandonFirstCommit(ctx, entry.Key)
			}
		}
	}
	return err
}

// abandonFirstCommit removes what is left of a session whose first commit never reached the head.
func (s *Sessions) abandonFirstCommit(ctx context.Context, key string) error {
	var snap snapshot
	if _, _, err := s.load(ctx, key, &snap); errors.Is(err, bucket.ErrNotFound) {
		return nil // It went with another blob of its session.
	} else if err != nil || snap.Session == "" {
		return err
	}
	var current row
	err := s.view(ctx, func(c *catalog) (err error) {
		if current, err = c.row(ctx, snap.Session); err != nil || current.Rev != 0 {
			return err
		}
		current = c.put(current, voidRow(snap.Session))
		return c.publish(ctx)
	})
	if err != nil {
		return err
	}
	return s.collect(ctx, current)
}

// voidRow is a tombstone that matches no session, and so holds back no push.
func voidRow(id string) row {
	return row{Summary: protocol.Summary{ID: id}, Deleted: true}
}

// abandonUploads gives each session with an old upload a new revision, which makes its packs garbage.
func (s *Sessions) abandonUploads(ctx context.Context) error {
	return s.view(ctx, func(c *catalog) error {
		for id, staged := range c.Staged {
			if s.now().Sub(staged.At) < abandonAfter {
				continue
			}
			old, err := c.row(ctx, id)
			if err != nil {
				return err
			}
			if old.Rev == 0 {
				old = voidRow(id)
			}
			c.put(old, old)
		}
		return c.publish(ctx)
	})
}
