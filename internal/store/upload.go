package store

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/protocol"
)

// maxStagings bounds the head.
const maxStagings = 1000

// staging counts a session's uploaded packs against the quota until a commit uses them.
type staging struct {
	Bytes int64     `json:"bytes"`
	At    time.Time `json:"at"`
}

// Upload stores a pack for a later commit.
func (s *Sessions) Upload(ctx context.Context, upload protocol.PackUpload, data []byte) error {
	id := upload.Revision.Session
	if err := checkID(id); err != nil {
		return err
	}
	if len(data) > protocol.MaxSyncDataBytes || frame.Hash(data) != upload.Hash {
		return protocol.Errorf(protocol.CodeInvalid, "The pack does not match its hash, or is larger than %d bytes.", protocol.MaxSyncDataBytes)
	}
	body, err := s.codec.Encode(nil, data)
	if err != nil {
		return err
	}
	// The room is claimed first, so that no pack is ever stored uncounted.
	err = s.view(ctx, func(c *catalog) error {
		current, err := c.row(ctx, id)
		if err != nil {
			return err
		}
		if current.Rev != upload.Revision.Base {
			return errStale(id)
		}
		if err := c.checkQuota(int64(len(body))); err != nil {
			return err
		}
		if c.Staged[id] = (staging{Bytes: c.Staged[id].Bytes + int64(len(body)), At: s.now()}); len(c.Staged) > maxStagings {
			return protocol.Errorf(protocol.CodeLimit, "%d uploads are unfinished, which is the limit. Finish them first.", maxStagings)
		}
		return c.publish(ctx)
	})
	if err == nil {
		_, err = s.create(ctx, s.sessionDir(id)+blobName(upload.Revision.Base, upload.Hash), body)
	}
	return err
}

// Staged returns the hashes of the packs that need not be uploaded again for a revision.
func (s *Sessions) Staged(ctx context.Context, revision protocol.Revision) ([]string, error) {
	if err := checkID(revision.Session); err != nil {
		return nil, err
	}
	staged, err := s.staged(ctx, revision)
	return slices.Sorted(maps.Keys(staged)), err
}

// staged maps those hashes to the packs' stored sizes.
func (s *Sessions) staged(ctx context.Context, revision protocol.Revision) (map[string]int64, error) {
	staged := map[string]int64{}
	for entry, err := range s.bucket.List(ctx, s.sessionDir(revision.Session)) {
		if err != nil {
			return nil, err
		}
		if _, base, hash := splitName(entry.Key); base == revision.Base {
			staged[hash] = entry.Size
		}
	}
	return staged, nil
}

// room is what is left of the quota.
func (c *catalog) room() int64 {
	room := c.sessions.quota - c.Bytes
	for _, staged := range c.Staged {
		room -= staged.Bytes
	}
	return room
}

func (c *catalog) checkQuota(growth int64) error {
	if growth > max(c.room(), 0) {
		return c.sessions.errQuota()
	}
	return nil
}

func (s *Sessions) errQuota() error {
	return protocol.Errorf(protocol.CodeLimit,
		"Your %d MB of storage on the server are used up. Delete sessions in the browser, or ask the operator to raise HANGAR_STORAGE_QUOTA_MB.", s.quota>>20)
}
