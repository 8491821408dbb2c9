package store

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/protocol"
)

// pending is a commit on its way into the catalog.
type pending struct {
	protocol.Commit
	inline []byte
	// refusal is why it will not get there.
	refusal *protocol.Error
	// next is set once the new snapshot is stored, which a retry need not do again.
	old, next row
	replaced  blob
	// litter is set when there are packs to remove, and not only the old snapshot.
	litter bool
}

// Commit applies a batch. data is the inline data of each commit in turn. The usual commit costs five
// operations: it reads the head and the snapshot, writes both, and removes the old snapshot.
func (s *Sessions) Commit(ctx context.Context, batch protocol.Batch, data []byte) ([]protocol.CommitResult, error) {
	commits, err := splitBatch(batch, data)
	if err != nil {
		return nil, err
	}
	var accepted []*pending
	var sweepDue bool
	err = s.view(ctx, func(c *catalog) error {
		if batch.Catalog != c.ID {
			return protocol.Errorf(protocol.CodeStale, "The sessions on the server were erased or belong to another account. Sync again.")
		}
		if err := s.prepareAll(ctx, c, commits); err != nil {
			return err
		}
		accepted = nil
		for _, p := range commits {
			if p.refusal == nil && !errors.As(c.checkQuota(p.next.Bytes-p.old.Bytes-c.Staged[p.Revision.Session].Bytes), &p.refusal) {
				p.litter = p.litter || c.Staged[p.Revision.Session].Bytes > 0
				p.next = c.put(p.old, p.next)
				accepted = append(accepted, p)
			}
		}
		if accepted == nil {
			return nil
		}
		sweepDue = c.claimSweep()
		return c.publish(ctx)
	})
	if err != nil {
		return nil, err
	}
	s.tidy(ctx, accepted, sweepDue)
	results := make([]protocol.CommitResult, len(commits))
	for i, p := range commits {
		if results[i].Error = p.refusal; p.refusal == nil {
			results[i].Entry = &p.next.Entry
		}
	}
	return results, nil
}

func splitBatch(batch protocol.Batch, data []byte) ([]*pending, error) {
	if err := checkCount(len(batch.Commits)); err != nil {
		return nil, err
	}
	var commits []*pending
	seen := map[string]bool{}
	for _, commit := range batch.Commits {
		id, size := commit.Revision.Session, commit.Inline.Size
		if seen[id] || size < 0 || size > int64(len(data)) {
			return nil, protocol.Errorf(protocol.CodeInvalid, "Session %.140q is in the batch twice, or its data is missing.", id)
		}
		seen[id] = true
		p := &pending{Commit: commit, inline: data[:size]}
		errors.As(p.check(), &p.refusal)
		commits, data = append(commits, p), data[size:]
	}
	return commits, nil
}

// check refuses a commit that is wrong whatever the session holds.
func (p *pending) check() error {
	if err := checkID(p.Revision.Session); err != nil {
		return err
	}
	if len(p.Writes)+len(p.Remove) > 2*protocol.MaxSessionFiles {
		return errTooManyFiles()
	}
	if frame.Hash(p.inline) != p.Inline.Hash {
		return protocol.Errorf(protocol.CodeInvalid, "The data does not match its hash. Send it again.")
	}
	for _, w := range p.Writes {
		if !protocol.SafePath(w.Path) || protocol.StaysLocal(w.Path) {
			return protocol.Errorf(protocol.CodeInvalid, "%.260q is not a path that can be synced.", w.Path)
		}
		if w.Length < 0 || !frame.ValidHash(w.Hash) && (w.Hash != "" || !protocol.StaysStored(w.Path)) {
			return protocol.Errorf(protocol.CodeInvalid, "%q has no valid length or hash.", w.Path)
		}
	}
	return nil
}

// prepareAll checks each commit against the catalog, and stores the snapshots of those that pass.
func (s *Sessions) prepareAll(ctx context.Context, c *catalog, commits []*pending) error {
	var group errgroup.Group
	group.SetLimit(parallelBlobs)
	room := c.room()
	for _, p := range commits {
		id := p.Revision.Session
		if p.refusal != nil || errors.As(c.admit(id, p.Lease), &p.refusal) {
			continue
		}
		group.Go(func() (err error) {
			if p.old, err = c.row(ctx, id); err == nil && p.old.Rev != p.Revision.Base {
				err = errStale(id)
			}
			if err == nil && p.next.Snapshot == "" {
				err = s.prepare(ctx, p, room+c.Staged[id].Bytes)
			}
			if errors.As(err, &p.refusal) {
				return nil
			}
			return err
		})
	}
	return group.Wait()
}

func (s *Sessions) prepare(ctx context.Context, p *pending, room int64) error {
	snap, err := s.snapshot(ctx, p.old)
	if err != nil {
		return err
	}
	// Nothing may be written for a user who is over the quota, as a refused commit's blobs are not counted.
	if room <= 0 && len(p.inline) > 0 {
		return s.errQuota()
	}
	source, err := s.source(ctx, p, snap)
	if err != nil {
		return err
	}
	if err := snap.apply(p.Commit, source); err != nil {
		return err
	}
	if err := s.seal(ctx, p.Revision, snap); err != nil {
		return err
	}
	p.replaced, p.litter = snap.blob, snap.prune()
	body, next, err := s.encode(ctx, p.Revision, snap)
	if err != nil {
		return err
	}
	if next.Bytes-p.old.Bytes > max(room, 0) {
		return s.errQuota()
	}
	if _, err = s.create(ctx, s.sessionDir(p.Revision.Session)+next.Snapshot, body); err == nil {
		p.next = next
	}
	return err
}

// source returns the extents that hold a commit's new bytes, and adds its packs to the snapshot.
func (s *Sessions) source(ctx context.Context, p *pending, snap *snapshot) ([]extent, error) {
	var source []extent
	if len(p.Packs) > 0 {
		staged, err := s.staged(ctx, p.Revision)
		if err != nil {
			return nil, err
		}
		for _, pack := range p.Packs {
			if staged[pack.Hash] == 0 || pack.Size <= 0 || pack.Size > protocol.MaxSyncDataBytes {
				return nil, errStale(p.Revision.Session)
			}
			name := blobName(p.Revision.Base, pack.Hash)
			snap.Packs[name] = staged[pack.Hash]
			source = append(source, extent{Pack: name, Length: pack.Size})
		}
	}
	if len(p.inline) > 0 {
		source = append(source, extent{Length: int64(len(p.inline)), data: p.inline})
	}
	return source, nil
}
