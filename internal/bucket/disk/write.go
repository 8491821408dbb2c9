package disk

import (
	"context"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"time"

	"github.com/gofrs/flock"

	"github.com/hangar-project/hangar/internal/bucket"
)

// stripe guards the keys that hash to it: turn among goroutines, and a file lock among processes.
type stripe struct {
	turn chan struct{}
	name string
}

// change calls apply with the key's current version, "" if it has none, and the name of a scratch file.
// The lock is held until the change is durable, so a writer that is told "it exists" can rely on that.
func (b *Bucket) change(ctx context.Context, key string, apply func(current, scratch string) error) error {
	if err := errors.Join(bucket.CheckKey(key), ctx.Err()); err != nil {
		return err
	}
	s := &b.stripes[crc32.ChecksumIEEE([]byte(key))%uint32(len(b.stripes))]
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	lock := flock.New(filepath.Join(b.root.Name(), s.name+".lock"))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()

	entry, err := b.stat(key)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return apply(entry.Version, s.name+".new")
}

func (b *Bucket) writeScratch(name, version string, body []byte) error {
	file, err := b.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.WriteString(format + version + "\n"); err == nil {
		_, err = file.Write(body)
	}
	return errors.Join(err, file.Sync(), file.Close())
}

// publish moves a scratch file to its key. It tries again if a Delete prunes the folder in between.
func (b *Bucket) publish(scratch, key string) error {
	err := b.root.Rename(scratch, key)
	newFolder := errors.Is(err, fs.ErrNotExist)
	for tries := 0; (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrExist)) && tries < 100; tries++ {
		if err = b.root.MkdirAll(path.Dir(key), 0o700); err == nil {
			err = b.root.Rename(scratch, key)
		}
	}
	if err != nil {
		return err
	}
	if runtime.GOOS == "windows" {
		// Folders cannot be flushed there. Flushing the file commits NTFS's log, and the new name with it.
		return b.flush(key, os.O_WRONLY)
	}
	for dir := path.Dir(key); ; dir = path.Dir(dir) {
		if err := b.flush(dir, os.O_RDONLY); err != nil || !newFolder || dir == "." {
			return err
		}
	}
}

// remove deletes a blob, then the folders that it leaves empty, whose names say what was stored.
func (b *Bucket) remove(key string) error {
	if err := b.root.Remove(key); err != nil {
		return err
	}
	dir := path.Dir(key)
	for dir != "." && b.root.Remove(dir) == nil {
		dir = path.Dir(dir)
	}
	if runtime.GOOS == "windows" {
		return nil
	}
	err := b.flush(dir, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // another Delete pruned it, and flushes its parent
	}
	return err
}

func (b *Bucket) flush(name string, flag int) error {
	file, err := b.root.OpenFile(name, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
