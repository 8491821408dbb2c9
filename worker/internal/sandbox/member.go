package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// What a user's folder holds. The folder is the worker's, so that none of these can be swapped for a link.
const (
	homeDir    = "home"
	copilotDir = "copilot"
	tempDir    = "tmp"
	// mountedTempDir is the user's /tmp where there are mounts.
	mountedTempDir = "system-tmp"
	// setupDir may be read by the user, and stateDir not.
	setupDir = "setup"
	stateDir = "state"

	// lockFile is held by the worker that has the user loaded. It alone outlasts a deleted account.
	lockFile   = "lock"
	recordFile = "account.json"
)

const recordVersion = 1

// record says whose data is in a user's folder.
type record struct {
	Version int    `json:"version"`
	Account string `json:"account"`
	// UID is zero on a worker that cannot change its own.
	UID int `json:"uid"`
	// Grant lets the worker ask whether the account still exists while its user is away.
	Grant string `json:"grant,omitempty"`
}

// member is a user's folder, locked.
type member struct {
	dir    string
	lock   *flock.Flock
	record record
	plan   plan
}

// claim locks a user's folder. The worker before this one, or its janitor, gets until ctx ends to let go.
func claim(ctx context.Context, dir string) (*member, error) {
	m := &member{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	locked, err := m.lock.TryLock()
	if err == nil && !locked {
		locked, _ = m.lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	if err == nil && !locked {
		err = protocol.Errorf(protocol.CodeUnavailable, "Another worker is using your folder. Each worker needs its own HANGAR_DATA_DIR.")
	}
	if err != nil {
		return nil, err
	}
	if m.record, err = readRecord(dir); err != nil {
		m.release()
		return nil, err
	}
	return m, nil
}

func (m *member) release() { _ = m.lock.Close() } // Closing the file unlocks it, whatever else happens.

func readRecord(dir string) (r record, err error) {
	path := filepath.Join(dir, recordFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return r, nil
	}
	if err == nil && (json.Unmarshal(text, &r) != nil || r.Version != recordVersion) {
		err = fmt.Errorf("%s is damaged, or needs a newer Hangar", path)
	}
	return r, err
}

func (m *member) save() error {
	folder, err := home.OpenFolder(m.dir, ".")
	if err != nil {
		return err
	}
	defer folder.Close()
	m.record.Version = recordVersion
	text, _ := json.Marshal(m.record) // Strings and numbers always encode.
	return folder.Replace(recordFile, text)
}

// wipe removes all of the user's data. The record goes last, so that a wipe that was cut short is done again.
func (m *member) wipe() error {
	sweepUID(m.record.UID)
	if err := m.remove(homeDir, copilotDir, tempDir, mountedTempDir, setupDir, stateDir); err != nil {
		return err
	}
	m.record = record{}
	return m.remove(recordFile)
}

func (m *member) remove(names ...string) error {
	root, err := os.OpenRoot(m.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range names {
		if root.RemoveAll(name) == nil {
			continue
		}
		// A worker that is not root has to unlock folders first, such as those of Go's module cache.
		_ = fs.WalkDir(root.FS(), name, func(path string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = root.Chmod(path, 0o700)
			}
			return nil
		})
		if err := root.RemoveAll(name); err != nil {
			return err
		}
	}
	return nil
}
