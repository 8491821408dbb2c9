package replica

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// localFile is a file as it would travel.
type localFile struct {
	Stamp home.Stamp `json:"stamp"`
	Size  int64      `json:"size"`
	Hash  string     `json:"hash"`
	// Log is set for the log, whose Size ends with its last complete event.
	Log *logState `json:"log,omitempty"`
}

// local returns an empty file for a path that is not here.
func (j *job) local(path string) *localFile {
	if f := j.rec.Files[path]; f != nil {
		return f
	}
	return &localFile{}
}

func (r *Replica) travels(name string) bool {
	// ReplaceWith's temporary files may be in any folder.
	temporary := strings.HasPrefix(path.Base(name), ".hangar-")
	return !temporary && !protocol.StaysLocal(name) && !protocol.StaysStored(name) &&
		(r.worker || !strings.EqualFold(name, protocol.JournalFile))
}

// walk lists the files of a session. It stamps everything before reading it, so that a change during the
// sync is noticed by the next one.
type walk struct {
	*Replica
	job     *job
	scanner *home.Scanner
	paths   []string
	all     home.Stamp
	files   map[string]home.Stamp
	unfit   error
	// unsynced is set if the folder has something of worth that does not travel.
	unsynced bool
}

func (r *Replica) walk(j *job, scanner *home.Scanner) (*walk, error) {
	w := &walk{Replica: r, job: j, scanner: scanner, files: map[string]home.Stamp{}}
	return w, w.folder(".")
}

func (w *walk) stamp(name string) home.Stamp {
	stamp, _ := w.scanner.Stamp(w.job.ID + "/" + name)
	w.paths, w.all = append(w.paths, name), w.all.With(int64(stamp))
	return stamp
}

func (w *walk) folder(dir string) error {
	w.stamp(dir)
	entries, err := w.job.folder.Entries(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		switch {
		case !w.travels(name) || !entry.IsDir() && !entry.Type().IsRegular():
			w.unsynced = w.unsynced || w.travels(name) || strings.HasPrefix(name, home.LogFile)
		case !protocol.SafePath(name):
			w.unfit = fmt.Errorf("%q was left out: a path may have %d bytes, and no backslash or control character", name, protocol.MaxSyncPathBytes)
		case entry.IsDir():
			if err := w.folder(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		case dir != "." && len(w.files) >= protocol.MaxSessionFiles*9/10:
			// The rest of the room is for the log and its neighbours, which matter most.
			w.unfit = fmt.Errorf("some files were left out: a session's folders may hold %d", protocol.MaxSessionFiles*9/10)
		case isDatabase(name):
			w.files[name] = w.stamp(name).With(int64(w.stamp(name + "-wal"))).With(int64(w.stamp(name + "-journal")))
		default:
			w.files[name] = w.stamp(name)
		}
	}
	return nil
}

// scan finds the session's files, and hashes those that have changed.
func (r *Replica) scan(j *job) error {
	holders, err := j.folder.Holders()
	if err != nil {
		return err
	}
	j.live = len(holders) > 0
	scanner, err := r.home.Scanner()
	if err != nil {
		return err
	}
	defer scanner.Close()
	w, err := r.walk(j, scanner)
	if err != nil {
		return err
	}
	files := map[string]*localFile{}
	for name, stamp := range w.files {
		f := j.local(name)
		if name == home.LogFile {
			f, err = j.scanLog(stamp)
		} else if f.Stamp != stamp {
			f = &localFile{Stamp: stamp}
			f.Size, f.Hash, err = j.copyFile(io.Discard, name)
		}
		if errors.Is(err, fs.ErrNotExist) {
			return errStale
		}
		if err != nil {
			return err
		}
		// A log with no event is like none: it must never replace a stored one.
		if name != home.LogFile || f.Size > 0 {
			files[name] = f
		}
	}
	j.rec.Files, j.stamp, j.unfit, j.unsynced = files, w.all, w.unfit, w.unsynced
	j.rec.paths = strings.Join(w.paths, "\x00")
	return nil
}

// isDraft reports whether there is nothing to continue the session from.
func (j *job) isDraft() bool {
	if j.local(home.LogFile).Size > 0 || j.local(protocol.JournalFile).Size > 0 {
		return false
	}
	context, err := j.folder.Context()
	return context == "" && err == nil
}
