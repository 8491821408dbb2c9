package store

import (
	"context"
	"maps"
	"slices"

	"github.com/hangar-project/hangar/internal/bucket"
)

const (
	workersKey = "server/workers.json"
	ownersKey  = "server/owners.json"
	usersKey   = "server/users.json"
)

// claims gives names to user ids for good.
type claims = map[string]int64

// claim gives name to id unless it is taken, and returns who has it.
func claim(ctx context.Context, b bucket.Bucket, key, name string, id int64) (int64, error) {
	all, err := update(ctx, b, key, func(all *claims) error {
		if *all == nil {
			*all = claims{}
		}
		if _, taken := (*all)[name]; !taken {
			(*all)[name] = id
		}
		return nil
	})
	return all[name], err
}

// BoundWorkers returns the user of each worker that can serve only one, by the worker's address.
func (s *Store) BoundWorkers(ctx context.Context) (map[string]int64, error) {
	bound, _, err := read[claims](ctx, s.bucket, workersKey)
	return bound, err
}

// BindWorker binds a free worker to userID, and returns the user that it is bound to.
func (s *Store) BindWorker(ctx context.Context, worker string, userID int64) (int64, error) {
	return claim(ctx, s.bucket, workersKey, worker, userID)
}

// PinOwner returns the first GitHub id that was seen with the owner's login, which may be githubID.
func (s *Store) PinOwner(ctx context.Context, login string, githubID int64) (int64, error) {
	return claim(ctx, s.bucket, ownersKey, login, githubID)
}

// Enrol notes that a user has an account, so that Users need not list every blob of everyone.
func (s *Store) Enrol(ctx context.Context, accountID string, userID int64) error {
	_, err := claim(ctx, s.bucket, usersKey, accountID, userID)
	return err
}

// Withdraw undoes Enrol.
func (s *Store) Withdraw(ctx context.Context, userID int64) error {
	_, err := update(ctx, s.bucket, usersKey, func(all *claims) error {
		maps.DeleteFunc(*all, func(_ string, id int64) bool { return id == userID })
		return nil
	})
	return err
}

// Users returns the ids of the users who have an account.
func (s *Store) Users(ctx context.Context) ([]int64, error) {
	all, _, err := read[claims](ctx, s.bucket, usersKey)
	return slices.Compact(slices.Sorted(maps.Values(all))), err
}

// Ping checks that the bucket can be read.
func (s *Store) Ping(ctx context.Context) error {
	_, err := s.BoundWorkers(ctx)
	return err
}
