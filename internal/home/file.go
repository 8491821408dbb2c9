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
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxTextBytes bounds the files that are read whole, such as workspace.yaml and the plan.
const maxTextBytes = 4 << 20

// asFolder ends a path that must be a folder. A FIFO in its place is then an error, where it would block.
const asFolder = string(filepath.Separator) + "."

// Folder is a folder that someone with fewer rights than this process may control. No name leads out of it,
// a FIFO is refused instead of waited on, and what is made in it belongs to its owner. Close it after use.
type Folder struct {
	*os.Root
	// label names the folder in errors.
	label string
}

// OpenFolder opens the folder name inside dir. Only dir is trusted.
func OpenFolder(dir, name string) (Folder, error) {
	parent, err := os.OpenRoot(dir)
	if err != nil {
		return Folder{}, err
	}
	defer parent.Close()
	root, err := openFolder(parent, name)
	return Folder{Root: root, label: filepath.Join(dir, name)}, err
}

// Open opens a regular file for reading.
func (s Folder) Open(name string) (*os.File, error) {
	file, _, err := s.openRegular(name, os.O_RDONLY)
	return file, err
}

// OpenOwned opens a regular file for writing. A new one belongs to the folder's owner.
func (s Folder) OpenOwned(name string, flag int) (*os.File, error) {
	file, info, err := s.openRegular(name, flag)
	if err == nil && info.Size() == 0 {
		if err := inherit(s.Root, file); err != nil {
			return nil, errors.Join(err, file.Close())
		}
	}
	return file, err
}

func (s Folder) openRegular(name string, flag int) (*os.File, fs.FileInfo, error) {
	file, err := s.OpenFile(name, flag|nonBlocking, 0o600)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s of %s is not a regular file", name, s.label)
	}
	if err == nil && foreignLink(s.Root, info) {
		err = fmt.Errorf("%s of %s is a hard link to someone else's file", name, s.label)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

// MakeAll makes a folder and those that lead to it, unless they exist.
func (s Folder) MakeAll(name string) error {
	dir := ""
	for part := range strings.SplitSeq(filepath.ToSlash(name), "/") {
		dir = filepath.Join(dir, part)
		if err := makeFolder(s.Root, dir); err != nil {
			return err
		}
	}
	return nil
}

// Entries lists a folder, in the order of the names.
func (s Folder) Entries(folder string) ([]fs.DirEntry, error) {
	dir, err := s.OpenFile(folder, os.O_RDONLY|nonBlocking, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(0)
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return entries, err
}

// ReadFile reads a regular file of at most 4 MiB.
func (s Folder) ReadFile(name string) ([]byte, error) {
	file, info, err := s.openRegular(name, os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info.Size() > maxTextBytes {
		return nil, fmt.Errorf("%s of %s is larger than %d MiB", name, s.label, maxTextBytes>>20)
	}
	return io.ReadAll(io.LimitReader(file, maxTextBytes))
}

// readText reads a file that a person may have saved. One that is missing is empty.
func (s Folder) readText(name string) (string, error) {
	data, err := s.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	// The decoders replace what they cannot read, and so never fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return strings.ReplaceAll(strings.ToValidUTF8(string(text), "\ufffd"), "\r\n", "\n"), err
}

// Names returns the names in a folder, in no order. "." is this one.
func (s Folder) Names(folder string) ([]string, error) {
	dir, err := s.OpenFile(folder, os.O_RDONLY|nonBlocking, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdirnames(0)
}

// Replace makes a file hold data. See ReplaceWith.
func (s Folder) Replace(name string, data []byte) error {
	return s.ReplaceWith(name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// ReplaceWith makes a file hold what write writes. Readers see the old content or the new, also after a
// crash, and an error leaves the old. The file belongs to the folder's owner.
func (s Folder) ReplaceWith(name string, write func(io.Writer) error) error {
	temporary := filepath.Join(filepath.Dir(name), ".hangar-"+rand.Text()+".tmp")
	file, err := s.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	err = errors.Join(write(buffered), buffered.Flush(), inherit(s.Root, file), file.Sync(), file.Close())
	if err == nil {
		err = s.Rename(temporary, name)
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
