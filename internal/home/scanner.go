package home

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"
)

// Stamp changes whenever the files that it was taken of do. It is zero if none of them exists.
type Stamp uint64

// clockTick is more than the step of a file system's clock. A file that changed within it may change
// again and keep its times.
const clockTick = 20 * time.Millisecond

type fileState struct{ size, modified, changed int64 }

// Scanner notices change in many sessions cheaply. It is safe for concurrent use. Close it after use.
type Scanner struct {
	// Root is the folder of all sessions, or nil if the home has none yet.
	Root   *os.Root
	folder *os.File
	fd     uintptr
	began  int64

	terminals *terminals
}

// Scanner starts one pass over the sessions.
func (h Home) Scanner() (*Scanner, error) {
	root, err := h.OpenSessions()
	if errors.Is(err, fs.ErrNotExist) {
		return &Scanner{}, nil
	}
	if err != nil {
		return nil, err
	}
	folder, err := root.Open(".")
	if err != nil {
		return nil, errors.Join(err, root.Close())
	}
	return &Scanner{Root: root, folder: folder, fd: folder.Fd(), began: time.Now().UnixNano(), terminals: h.terminals()}, nil
}

// Close releases the folder.
func (s *Scanner) Close() error {
	if s.Root == nil {
		return nil
	}
	return errors.Join(s.folder.Close(), s.Root.Close())
}

// IDs returns the names that may be sessions, in no order. It can be called once.
func (s *Scanner) IDs() ([]string, error) {
	if s.Root == nil {
		return nil, nil
	}
	names, err := s.folder.Readdirnames(0)
	return slices.DeleteFunc(names, func(name string) bool { return !ValidID(name) }), err
}

// Open opens a session's folder.
func (s *Scanner) Open(id string) (*Session, error) {
	if s.Root == nil {
		return nil, ErrNotFound
	}
	return openIn(s.Root, id, s.terminals)
}

// Opened changes when a terminal opens or closes a session, which changes none of the session's files.
func (s *Scanner) Opened(id string) int64 {
	if s.Root == nil {
		return 0
	}
	return s.terminals.opened()[id].UnixMilli()
}

// Stamp returns the stamp of a path below the folder of all sessions, and when it was last modified,
// in Unix nanoseconds.
func (s *Scanner) Stamp(path string) (stamp Stamp, modified int64) {
	if s.Root == nil {
		return 0, 0
	}
	state := s.stat(path)
	stamp = stamp.With(state.size).With(state.modified).With(state.changed)
	if age := time.Duration(s.began - state.changed); -time.Minute < age && age < clockTick {
		stamp = stamp.With(s.began)
	}
	return stamp, state.modified
}

// With returns a stamp that also depends on n.
func (s Stamp) With(n int64) Stamp {
	const odd = 0x9e3779b97f4a7c15
	mixed := (s ^ Stamp(n)) * odd
	return mixed ^ mixed>>32
}
