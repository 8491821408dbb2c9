// Package store is the only package that knows bucket keys.
//
// All of a user's data is under users/<id>/, and For is the only way to it. The few records that belong to
// the server as a whole are under server/.
package store

import (
	"strconv"

	"github.com/hangar-project/hangar/internal/bucket"
	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	usersPrefix = "users/"
	ownerName   = "owner"
)

// Store is everything that the functions keep.
type Store struct {
	bucket bucket.Bucket
	codec  *frame.Codec
}

// New returns the store in b.
func New(b bucket.Bucket) *Store { return &Store{bucket: b, codec: frame.NewCodec(frame.MaxStored)} }

// User is one user's part of the store.
type User struct {
	bucket bucket.Bucket
	codec  *frame.Codec
	// prefix starts every key of this user, and ends in '/'.
	prefix string
}

// For returns the data of the user with a numeric GitHub id, or of protocol.OwnerID.
func (s *Store) For(userID int64) *User {
	name := strconv.FormatInt(userID, 10)
	if userID == protocol.OwnerID {
		name = ownerName
	}
	return &User{bucket: s.bucket, codec: s.codec, prefix: usersPrefix + name + "/"}
}
