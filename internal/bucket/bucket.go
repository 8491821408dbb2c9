// Package bucket is the storage under the functions: named blobs with conditional writes.
package bucket

import (
	"context"
	"errors"
	"iter"
	"time"
)

var (
	// ErrNotFound means that the key does not exist.
	ErrNotFound = errors.New("no such key")
	// ErrConflict means that a write's condition did not hold, and that nothing was changed.
	ErrConflict = errors.New("the key was changed by someone else")
)

// Bucket holds blobs of a few megabytes at most. It is safe for many goroutines and many processes.
// A key is one or more segments of lower-case letters, digits, '.', '_' and '-', joined by '/'.
// No segment starts with a dot, and no key is a directory of another.
type Bucket interface {
	// Get returns a whole blob and its version, never part of a write.
	Get(ctx context.Context, key string) (body []byte, version string, err error)

	// Put replaces key only if its version is still ifVersion; "" means that it must not exist.
	// When it returns without error, the blob survives a crash of the machine.
	Put(ctx context.Context, key string, body []byte, ifVersion string) (version string, err error)

	// Delete removes key only if its version is still ifVersion. A key that does not exist is no error.
	Delete(ctx context.Context, key, ifVersion string) error

	// List yields every blob whose key starts with prefix, which ends in '/', in the order of their keys.
	List(ctx context.Context, prefix string) iter.Seq2[Entry, error]
}

// Entry describes a blob.
type Entry struct {
	Key      string
	Version  string
	Size     int64
	Modified time.Time
}
