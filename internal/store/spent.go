package store

import (
	"context"
	"errors"
	"maps"
	"time"

	"github.com/hangar-project/hangar/internal/bucket"
)

const ticketsName = "tickets.json"

// ErrSpent means that a ticket or link has been used before.
var ErrSpent = errors.New("already used")

// SpendTicket records the use of a ticket. Only one call with the same id succeeds.
func (u *User) SpendTicket(ctx context.Context, id string, now, expires time.Time) error {
	return spend(ctx, u.bucket, u.prefix+ticketsName, id, now, expires)
}

// SpendLink is SpendTicket for a sign-in link. It is the server's record, so that deleting the owner's data
// does not make a used link work again.
func (s *Store) SpendLink(ctx context.Context, id string, now, expires time.Time) error {
	return spend(ctx, s.bucket, "server/links.json", id, now, expires)
}

func spend(ctx context.Context, b bucket.Bucket, key, id string, now, expires time.Time) error {
	const clockSkew = time.Minute
	_, err := update(ctx, b, key, func(record *map[string]time.Time) error {
		if _, used := (*record)[id]; used {
			return ErrSpent
		}
		spent := map[string]time.Time{id: expires}
		maps.Copy(spent, *record)
		maps.DeleteFunc(spent, func(_ string, until time.Time) bool { return now.Sub(until) > clockSkew })
		*record = spent
		return nil
	})
	return err
}
