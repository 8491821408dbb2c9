package store

import (
	"context"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Delete replaces a session by a tombstone, and removes its data.
func (s *Sessions) Delete(ctx context.Context, deletion protocol.Deletion) (protocol.Entry, error) {
	id := deletion.Session
	if err := checkID(id); err != nil {
		return protocol.Entry{}, err
	}
	var tombstone row
	err := s.view(ctx, func(c *catalog) error {
		if err := c.admit(id, 0); err != nil {
			return err
		}
		old, err := c.row(ctx, id)
		if err != nil {
			return err
		}
		summary := protocol.Summary{ID: id, UpdatedAt: old.Summary.UpdatedAt}
		tombstone = c.put(old, row{Summary: summary, Deleted: true, LogSize: old.LogSize, LogHash: old.LogHash})
		return c.publish(ctx)
	})
	if err != nil {
		return protocol.Entry{}, err
	}
	return tombstone.Entry, s.collect(ctx, tombstone)
}
