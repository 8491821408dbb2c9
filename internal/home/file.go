package home

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// maxTextBytes bounds the files that are read whole, such as workspace.yaml and the plan.
const maxTextBytes = 4 << 20

// asFolder ends a path that must be a folder. A FIFO in its place is then an error, where it would block.
const asFolder = string(filepath.Separator) + "."

// Open opens a regular file for reading. Unlike os.Root's, it refuses a FIFO instead of waiting on it.
func (s *Session) Open(name string) (*os.File, error) {
	file, _, err := s.openRegular(name)
	return file, err
}

func (s *Session) openRegular(name string) (*os.File, fs.FileInfo, error) {
	file, err := s.OpenFile(name, os.O_RDONLY|nonBlocking, 0)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s of session %s is not a regular file", name, s.ID)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// ReadFile reads a regular file of at most 4 MiB.
func (s *Session) ReadFile(name string) ([]byte, error) {
	file, info, err := s.openRegular(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > maxTextBytes {
		return nil, fmt.Errorf("%s of session %s is larger than %d MiB", name, s.ID, maxTextBytes>>20)
	}
	return io.ReadAll(io.LimitReader(file, maxTextBytes))
}

// readText reads a file that a person may have saved. One that is missing is empty.
func (s *Session) readText(name string) (string, error) {
	data, err := s.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	text := strings.ToValidUTF8(strings.TrimPrefix(string(data), "\ufeff"), "\ufffd")
	return strings.ReplaceAll(text, "\r\n", "\n"), err
}

// Names returns the names in one of the session's folders, in no order. "." is the session's own.
func (s *Session) Names(folder string) ([]string, error) {
	dir, err := s.OpenFile(folder, os.O_RDONLY|nonBlocking, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0)
}

// Replace makes a file hold data. See ReplaceWith.
func (s *Session) Replace(name string, data []byte) error {
	return s.ReplaceWith(name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// ReplaceWith makes a file hold what write writes. Readers see the old content or the new, also after a
// crash, and an error leaves the old. The file belongs to the owner of the session's folder.
func (s *Session) ReplaceWith(name string, write func(io.Writer) error) error {
	temporary := filepath.Join(filepath.Dir(name), ".hangar-"+rand.Text()+".tmp")
	file, err := s.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	err = errors.Join(write(buffered), buffered.Flush(), inherit(s.Root, file), file.Sync(), file.Close())
	if err == nil {
		err = s.Root.Rename(temporary, name)
	}
	if err != nil {
		return errors.Join(err, s.Remove(temporary))
	}
	return syncFolder(s.Root, filepath.Dir(name))
}

func openFolder(parent *os.Root, name string) (*os.Root, error) {
	return parent.OpenRoot(name + asFolder)
}

// makeFolder makes a folder for the owner of its parent, unless it exists.
func makeFolder(parent *os.Root, name string) error {
	if _, err := parent.Lstat(name); err == nil {
		return nil
	}
	if err := parent.MkdirAll(name, 0o700); err != nil {
		return err
	}
	folder, err := parent.OpenFile(name+asFolder, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer folder.Close()
	return inherit(parent, folder)
}
