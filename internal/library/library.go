// Package library lists, searches and changes the sessions of a Copilot home.
//
// The session folders are the truth. The index is a cache of them that any number of processes may share,
// and that can be deleted at any time. A session enters it in two steps: describing it is cheap and makes it
// appear in lists, and reading its log counts its turns and makes its content searchable.
package library

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/hangar-project/hangar/internal/home"
)

var errClosed = errors.New("the session library has been closed")

// Library is the sessions of one home. It is safe for concurrent use. Close it after use.
type Library struct {
	home     home.Home
	cacheDir string

	// lifetime ends at Close, which then waits for the goroutines in background.
	lifetime   context.Context
	end        context.CancelFunc
	background sync.WaitGroup

	// changing keeps two edits of one file from losing one of them.
	changing sync.Mutex

	mu    sync.Mutex
	index *index
	// scratch holds the index when the cache folder cannot.
	scratch string
	// catchingUp is set while a goroutine indexes, and again asks it for one more pass.
	catchingUp, again bool
}

// New returns the library of a home, with its index in cacheDir. It touches neither until it is used.
func New(h home.Home, cacheDir string) *Library {
	lifetime, end := context.WithCancel(context.Background())
	return &Library{home: h, cacheDir: cacheDir, lifetime: lifetime, end: end}
}

// Home returns the home that the library is of.
func (l *Library) Home() home.Home { return l.home }

// IndexPath is the file that holds the index. Several homes can share a cache folder.
func (l *Library) IndexPath() string {
	sum := sha256.Sum256([]byte(l.home.Dir))
	return filepath.Join(l.cacheDir, fmt.Sprintf("index-v%d-%x.db", indexVersion, sum[:8]))
}

// Close stops the indexing and the watches. What has been indexed so far is kept.
func (l *Library) Close() error {
	l.mu.Lock()
	l.end()
	l.mu.Unlock()
	l.background.Wait()

	l.mu.Lock()
	defer l.mu.Unlock()
	var err error
	if l.index != nil {
		err = l.index.db.Close()
		l.index = nil
	}
	return errors.Join(err, os.RemoveAll(l.scratch))
}

// joinBackground makes Close wait until the caller calls background.Done.
func (l *Library) joinBackground() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lifetime.Err() != nil {
		return errClosed
	}
	l.background.Add(1)
	return nil
}

// withIndex runs use, and runs it once more on a new index if the old one proves damaged or was replaced.
func (l *Library) withIndex(ctx context.Context, use func(*index) error) error {
	first, err := l.currentIndex(ctx)
	if err != nil {
		return err
	}
	if err = use(first); err == nil || ctx.Err() != nil {
		return err
	}
	if damaged(err) && first.onDisk() {
		// Closing first lets Windows remove the files.
		_ = first.db.Close()
		removeIndex(first.path)
	}
	second, openErr := l.currentIndex(ctx)
	if openErr != nil || second == first {
		return errors.Join(err, openErr)
	}
	return use(second)
}

func (l *Library) currentIndex(ctx context.Context) (*index, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lifetime.Err() != nil {
		return nil, errClosed
	}
	if l.index != nil {
		if l.index.onDisk() {
			return l.index, nil
		}
		_ = l.index.db.Close() // Its file is gone, so there is nothing to lose.
	}
	var err error
	if l.index, err = openIndex(ctx, l.IndexPath()); damaged(err) {
		removeIndex(l.IndexPath())
		l.index, err = openIndex(ctx, l.IndexPath())
	}
	if err != nil && ctx.Err() == nil {
		// A cache folder that cannot be written costs speed, not results.
		if l.scratch == "" {
			l.scratch, _ = os.MkdirTemp("", "hangar-index-")
		}
		if l.scratch != "" {
			l.index, err = openIndex(ctx, filepath.Join(l.scratch, "index.db"))
		}
	}
	if err != nil {
		return nil, fmt.Errorf("open the session index %s: %w", l.IndexPath(), err)
	}
	return l.index, nil
}
