package replica

import (
	"crypto/sha256"
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/home"
)

func isDatabase(name string) bool { return path.Ext(name) == ".db" }

// copyFile writes a file as it travels, and returns the size and hash of what it wrote.
func (j *job) copyFile(w io.Writer, name string) (size int64, hash string, err error) {
	if name == home.WorkspaceFile {
		if text := j.portrayed(); text != nil {
			n, err := w.Write(text)
			return int64(n), frame.Hash(text), err
		}
	}
	h := sha256.New()
	err = j.withFile(name, func(file *os.File) (err error) {
		size, err = io.Copy(io.MultiWriter(h, w), file)
		return err
	})
	return size, sum(h), err
}

// portrayed returns workspace.yaml as it travels, or nil if it travels as it is.
func (j *job) portrayed() []byte {
	if j.portray == nil {
		return nil
	}
	text, readErr := j.folder.ReadFile(home.WorkspaceFile)
	here, parseErr := home.ParseWorkspace(text)
	changes := j.portray(j.ID, here)
	if readErr != nil || parseErr != nil || len(changes) == 0 {
		return nil
	}
	text, _ = home.EditWorkspace(text, changes) // One that cannot be edited travels as it is.
	return text
}

// withFile opens a file, or a consistent copy if it is a database in use.
func (j *job) withFile(name string, use func(*os.File) error) error {
	open := j.folder.Open
	if isDatabase(name) && (j.live || j.has(name+"-wal") || j.has(name+"-journal")) {
		dir, err := os.MkdirTemp("", "hangar-db-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		open = func(name string) (*os.File, error) { return j.snapshotDatabase(name, filepath.Join(dir, "copy.db")) }
	}
	file, err := open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return use(file)
}

func (j *job) has(name string) bool {
	info, err := j.folder.Lstat(name)
	return err == nil && info.Size() > 0
}

// snapshotDatabase makes one self-contained file of a database that may be in use. SQLite would open the
// original by its path, where a link may have been planted. So the files are copied until two copies in a
// row are equal, which is what a crash at one moment would have left, and SQLite recovers that.
func (j *job) snapshotDatabase(name, target string) (*os.File, error) {
	var previous []byte
	for range 2 * maxRounds {
		h := sha256.New()
		for _, suffix := range []string{"", "-wal", "-journal"} {
			if err := j.copyOut(name+suffix, target+suffix, h); err != nil && (suffix == "" || !errors.Is(err, fs.ErrNotExist)) {
				return nil, err
			}
		}
		if current := h.Sum(nil); !slices.Equal(current, previous) {
			previous = current
			continue
		}
		db, err := sql.Open("sqlite", target)
		if err != nil {
			return nil, err
		}
		// This fails for a file that only has a database's name, and that travels as it is.
		_, _ = db.Exec(`SELECT 1 FROM sqlite_schema; PRAGMA wal_checkpoint(TRUNCATE)`)
		if err := db.Close(); err != nil {
			return nil, err
		}
		return os.Open(target)
	}
	return nil, errStale
}

func (j *job) copyOut(name, target string, also io.Writer) error {
	out, err := os.Create(target)
	if err != nil {
		return err
	}
	defer out.Close()
	in, err := j.folder.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	_, err = io.Copy(io.MultiWriter(out, also), in)
	return err
}
