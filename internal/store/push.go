package store

import "context"

const pushKey = "server/push.json"

// UpdatePushIdentity applies change, which must be safe to repeat, to the server's sealed Web Push keys.
// They are "" until they have been made.
func (s *Store) UpdatePushIdentity(ctx context.Context, change func(sealed *string) error) error {
	_, err := update(ctx, s.bucket, pushKey, change)
	return err
}
