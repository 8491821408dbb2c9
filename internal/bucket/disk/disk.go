// Package disk is a bucket in a folder.
//
// A blob is a file at its key. The file starts with a line that holds a random version, so that a version
// never comes back, whatever the file system's clock does. A writer takes one of a fixed set of locks, chosen
// by the key, fills that lock's scratch file and renames it into place. Readers take no lock.
package disk

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hangar-project/hangar/internal/bucket"
)

const (
	format       = "hangar-blob 1 "
	versionChars = 24
	headerBytes  = len(format) + versionChars + len("\n")
	// workDir holds the locks and scratch files. No key starts with a dot.
	workDir = ".work"
)

// Bucket implements bucket.Bucket.
type Bucket struct {
	// On Windows, only files opened through a Root can be replaced while they are being read.
	root    *os.Root
	stripes [256]stripe
}

// Open opens the bucket in dir, and creates it if need be.
func Open(dir string) (*Bucket, error) {
	if err := os.MkdirAll(filepath.Join(dir, workDir), 0o700); err != nil {
		return nil, fmt.Errorf("cannot create the bucket: %w", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot open the bucket: %w", err)
	}
	b := &Bucket{root: root}
	for i := range b.stripes {
		b.stripes[i] = stripe{turn: make(chan struct{}, 1), name: workDir + "/" + hex.EncodeToString([]byte{byte(i)})}
	}
	return b, nil
}

// Close releases the folder.
func (b *Bucket) Close() error { return b.root.Close() }

// Get implements bucket.Bucket.
func (b *Bucket) Get(ctx context.Context, key string) ([]byte, string, error) {
	if err := errors.Join(bucket.CheckKey(key), ctx.Err()); err != nil {
		return nil, "", err
	}
	raw, err := b.root.ReadFile(key)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", bucket.ErrNotFound
	}
	if err != nil {
		return nil, "", err
	}
	version, err := parseHeader(key, raw)
	if err != nil {
		return nil, "", err
	}
	return raw[headerBytes:], version, nil
}

// Put implements bucket.Bucket.
func (b *Bucket) Put(ctx context.Context, key string, body []byte, ifVersion string) (string, error) {
	var random [versionChars / 2]byte
	_, _ = rand.Read(random[:])
	version := hex.EncodeToString(random[:])
	err := b.change(ctx, key, func(current, scratch string) error {
		if current != ifVersion {
			return bucket.ErrConflict
		}
		if err := b.writeScratch(scratch, version, body); err != nil {
			_ = b.root.Remove(scratch) // a full disk gets its space back
			return err
		}
		return b.publish(scratch, key)
	})
	if err != nil {
		return "", err
	}
	return version, nil
}

// Delete implements bucket.Bucket.
func (b *Bucket) Delete(ctx context.Context, key, ifVersion string) error {
	return b.change(ctx, key, func(current, _ string) error {
		switch current {
		case "":
			return nil
		case ifVersion:
			return b.remove(key)
		default:
			return bucket.ErrConflict
		}
	})
}

// stat describes a blob. The error is fs.ErrNotExist if there is none.
func (b *Bucket) stat(key string) (bucket.Entry, error) {
	file, err := b.root.Open(key)
	if err != nil {
		return bucket.Entry{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return bucket.Entry{}, err
	}
	header := make([]byte, headerBytes)
	n, err := file.ReadAt(header, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return bucket.Entry{}, err
	}
	version, err := parseHeader(key, header[:n])
	return bucket.Entry{Key: key, Version: version, Size: info.Size() - int64(headerBytes), Modified: info.ModTime()}, err
}

func parseHeader(key string, raw []byte) (version string, err error) {
	if len(raw) >= headerBytes {
		if version, ok := strings.CutPrefix(string(raw[:headerBytes-1]), format); ok {
			return version, nil
		}
	}
	return "", fmt.Errorf("the file of %s is damaged, or was written by a newer Hangar", key)
}
