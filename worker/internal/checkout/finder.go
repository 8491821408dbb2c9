package checkout

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

const (
	// freshFor is how long a listing is used before it is made again, and keepFor how long an unused one takes memory.
	freshFor = 3 * time.Second
	keepFor  = 10 * time.Minute
	// patience is how long a search waits for a new listing when it has an old one. A small directory is done by then.
	patience = 30 * time.Millisecond
	// Outside a repository, nothing says what to leave out, so the walk has limits.
	maxWalkPaths = 200_000
	maxWalkTime  = 3 * time.Second
	maxMatches   = 20
)

// Finder searches the paths of the directory that one user asked about last. The zero value is ready to use.
type Finder struct {
	mu      sync.Mutex
	current *listing
}

// listing is what is known of one directory. The finder's lock guards it.
type listing struct {
	dir   string
	index *index
	err   error
	made  time.Time
	// making is closed when the listing under way is done, and is nil if there is none.
	making chan struct{}
	expiry *time.Timer
}

// Find returns the best matches. The listing goes on for as long as ctx, which should outlast one request.
func (f *Finder) Find(ctx context.Context, box *sandbox.Box, args protocol.FilesArgs) (protocol.Files, error) {
	dir, err := box.Resolve(args.Dir)
	if err != nil {
		return protocol.Files{}, err
	}
	l, making, wait := f.refresh(ctx, box, dir)
	if making != nil {
		select {
		case <-making:
		case <-wait:
		}
	}
	f.mu.Lock()
	paths, stale, err := l.index, l.making != nil, l.err
	f.mu.Unlock()
	if paths == nil {
		return protocol.Files{}, err
	}
	folder, err := box.Open(dir)
	if err != nil {
		return protocol.Files{}, err
	}
	defer folder.Close()
	// git lists a deleted file until the deletion is staged.
	found := slices.DeleteFunc(paths.search(args.Query, maxMatches), func(path string) bool {
		_, err := folder.Lstat(path)
		return err != nil
	})
	return protocol.Files{Paths: found, Stale: stale, Partial: paths.partial}, nil
}

// refresh starts a new listing if one is due. It returns what to wait for, and a channel that ends the wait early.
func (f *Finder) refresh(ctx context.Context, box *sandbox.Box, dir string) (l *listing, making <-chan struct{}, wait <-chan time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if l = f.current; l == nil || l.dir != dir {
		if l != nil {
			l.expiry.Stop()
		}
		l = &listing{dir: dir, expiry: time.AfterFunc(keepFor, f.forget)}
		f.current = l
	}
	l.expiry.Reset(keepFor)
	if l.making == nil && time.Since(l.made) > freshFor {
		l.making = make(chan struct{})
		go f.make(ctx, box, l)
	} else if l.index != nil {
		return l, nil, nil
	}
	if l.index != nil {
		wait = time.After(patience)
	}
	return l, l.making, wait
}

func (f *Finder) forget() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.current = nil
}

func (f *Finder) make(ctx context.Context, box *sandbox.Box, l *listing) {
	paths, partial, err := at(box, l.dir).list(ctx, "ls-files", "--cached", "--others", "--exclude-standard", "--deduplicate", "-z")
	// A directory that its repository ignores gives no paths.
	if err != nil || len(paths) == 0 {
		paths, partial, err = walk(box, l.dir)
	}
	var made *index
	if err == nil {
		made = newIndex(paths, partial)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	close(l.making)
	l.index, l.err, l.made, l.making = made, err, time.Now(), nil
}

// walk lists a directory level by level, so that its limits cut off the deepest paths. It follows no link.
func walk(box *sandbox.Box, dir string) (paths []string, partial bool, err error) {
	folder, err := box.Open(dir)
	if err != nil {
		return nil, false, err
	}
	defer folder.Close()
	start := time.Now()
	for queue := []string{""}; len(queue) > 0; queue = queue[1:] {
		if len(paths) > maxWalkPaths || time.Since(start) > maxWalkTime {
			return paths, true, nil
		}
		entries, _ := folder.Entries(queue[0] + ".") // A folder that cannot be read is still offered itself.
		for _, entry := range entries {
			path := queue[0] + entry.Name()
			if entry.IsDir() {
				if path += "/"; !strings.HasPrefix(entry.Name(), ".") && entry.Name() != "node_modules" {
					queue = append(queue, path)
				}
			}
			paths = append(paths, path)
		}
	}
	return paths, false, nil
}
