package store

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/internal/bucket"
)

// Erase deletes all of the user's data. The account goes last, so that after a failure its user is still
// signed in and can try again. Passes repeat until one finds nothing, to catch writes that were under way.
func (u *User) Erase(ctx context.Context) error {
	for range maxUpdateAttempts {
		var account *bucket.Entry
		found := 0
		group, groupCtx := errgroup.WithContext(ctx)
		group.SetLimit(32)
		remove := func(entry bucket.Entry) error {
			if err := u.bucket.Delete(groupCtx, entry.Key, entry.Version); !errors.Is(err, bucket.ErrConflict) {
				return err
			}
			return nil
		}
		for entry, err := range u.bucket.List(groupCtx, u.prefix) {
			switch {
			case err != nil:
				return errors.Join(group.Wait(), err)
			case entry.Key == u.prefix+accountName:
				account = &entry
			default:
				found++
				group.Go(func() error { return remove(entry) })
			}
		}
		if found == 0 && account != nil {
			found++
			group.Go(func() error { return remove(*account) })
		}
		if err := group.Wait(); err != nil || found == 0 {
			return err
		}
	}
	return ErrBusy
}
