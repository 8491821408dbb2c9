package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/hangar-project/hangar/internal/bucket"
	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// sessionsDir holds the version of the layout.
const sessionsDir = "sync/v1/"

// parallelBlobs bounds one request's operations in flight.
const parallelBlobs = 16

// Sessions is one user's synced sessions. docs/storage.md describes the layout.
//
// Only the catalog's head is ever replaced. Every other blob is written once, and its name starts with
// the revision that it was written on top of. Only a change on top of that very revision can start to
// refer to it. So a blob from an earlier revision that nothing refers to is garbage for good, and
// removing it cannot race with a commit. A reader that misses a blob starts again from the head.
type Sessions struct {
	bucket bucket.Bucket
	prefix string
	codec  *frame.Codec
	quota  int64
	now    func() time.Time
}

// Sessions returns the user's sessions, which may take up quota bytes of storage. now is the clock of
// leases and of the sweep.
func (u *User) Sessions(quota int64, now func() time.Time) *Sessions {
	return &Sessions{bucket: u.bucket, prefix: u.prefix + sessionsDir, codec: u.codec, quota: quota, now: now}
}

// blob is a blob that is written once.
type blob struct {
	key, version string
	size         int64
}

func (s *Sessions) headKey() string   { return s.prefix + "head" }
func (s *Sessions) shardsDir() string { return s.prefix + "catalog/" }
func (s *Sessions) dataDir() string   { return s.prefix + "data/" }

// sessionDir hashes the id, which may have upper-case letters, as keys may not.
func (s *Sessions) sessionDir(id string) string {
	return s.dataDir() + frame.Hash([]byte(id))[:32] + "/"
}

func blobName(base int64, hash string) string { return strconv.FormatInt(base, 10) + "-" + hash }

// splitName undoes blobName for the last segment of a key.
func splitName(key string) (name string, base int64, hash string) {
	name = key[strings.LastIndexByte(key, '/')+1:]
	digits, hash, _ := strings.Cut(name, "-")
	base, _ = strconv.ParseInt(digits, 10, 64)
	return name, base, hash
}

// create writes a blob whose key is derived from its content, so finding it there already is success.
func (s *Sessions) create(ctx context.Context, key string, body []byte) (blob, error) {
	version, err := s.bucket.Put(ctx, key, body, "")
	if errors.Is(err, bucket.ErrConflict) {
		err = nil
	}
	return blob{key: key, version: version, size: int64(len(body))}, err
}

func (s *Sessions) load(ctx context.Context, key string, message any) ([]byte, blob, error) {
	body, version, err := s.bucket.Get(ctx, key)
	if err != nil {
		return nil, blob{}, err
	}
	data, err := s.codec.Decode(body, message)
	if err != nil {
		return nil, blob{}, fmt.Errorf("%s: %w", key, err)
	}
	return data, blob{key: key, version: version, size: int64(len(body))}, nil
}

func checkID(id string) error {
	if !home.ValidID(id) {
		return protocol.Errorf(protocol.CodeInvalid, "%.140q is not a valid session id.", id)
	}
	return nil
}

func checkCount(n int) error {
	if n > protocol.MaxSyncItems {
		return protocol.Errorf(protocol.CodeLimit, "A request may name %d items, and this one has %d. Split it.", protocol.MaxSyncItems, n)
	}
	return nil
}

func errStale(id string) error {
	return protocol.Errorf(protocol.CodeStale, "Session %s changed on the server meanwhile. Sync again.", id)
}
