package disk

import (
	"context"
	"errors"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/bucket"
)

// List implements bucket.Bucket.
func (b *Bucket) List(ctx context.Context, prefix string) iter.Seq2[bucket.Entry, error] {
	return func(yield func(bucket.Entry, error) bool) {
		if err := bucket.CheckPrefix(prefix); err != nil {
			yield(bucket.Entry{}, err)
			return
		}
		b.walk(ctx, prefix, yield)
	}
}

// walk yields name, or all that is under it if it ends in '/'. It reports whether to go on.
func (b *Bucket) walk(ctx context.Context, name string, yield func(bucket.Entry, error) bool) bool {
	var children []string
	err := ctx.Err()
	switch {
	case err != nil:
	case strings.HasSuffix(name, "/"):
		children, err = b.children(name)
	default:
		var entry bucket.Entry
		if entry, err = b.stat(name); err == nil {
			return yield(entry, nil)
		}
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		yield(bucket.Entry{}, err)
		return false
	}
	for _, child := range children {
		if !b.walk(ctx, child, yield) {
			return false
		}
	}
	return true
}

// children returns what a folder holds. Folders end in '/', which puts them in the order of their keys.
func (b *Bucket) children(prefix string) ([]string, error) {
	dir, err := b.root.Open(strings.TrimSuffix(prefix, "/"))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	if info, err := dir.Stat(); err != nil || !info.IsDir() {
		return nil, err
	}
	entries, err := dir.ReadDir(-1)
	var names []string
	for _, entry := range entries {
		switch {
		case bucket.CheckKey(entry.Name()) != nil: // left by a file manager, such as .DS_Store
		case entry.IsDir():
			names = append(names, prefix+entry.Name()+"/")
		default:
			names = append(names, prefix+entry.Name())
		}
	}
	slices.Sort(names)
	return names, err
}
