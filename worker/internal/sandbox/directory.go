package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Resolve returns the absolute path of a directory that the user named.
func (b *Box) Resolve(path string) (string, error) {
	dir := strings.TrimSpace(path)
	if dir == "~" || strings.HasPrefix(filepath.ToSlash(dir), "~/") {
		dir = b.Home + dir[1:]
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(b.Start, dir)
	}
	if b.member != nil && !within(dir, b.Home) {
		return "", protocol.Errorf(protocol.CodeNoDirectory, "%s is not among your folders on this server. Choose a working directory in ~.", path)
	}
	if !b.isDirectory(dir) {
		return "", protocol.Errorf(protocol.CodeNoDirectory, "There is no directory %s on this machine. Choose another working directory.", path)
	}
	return filepath.Clean(dir), nil
}

func (b *Box) isDirectory(dir string) bool {
	if b.member == nil {
		info, err := os.Stat(dir)
		return err == nil && info.IsDir()
	}
	folder, err := b.Open(dir)
	return err == nil && folder.Close() == nil
}

// within reports whether a path is dir or lies in it, going by the names alone.
func within(path, dir string) bool {
	name, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(name)
}

func (b *Box) entries(dir string) ([]fs.DirEntry, error) {
	folder, err := b.Open(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Entries(".")
}

// Browse lists the directories in one, apart from hidden ones.
func (b *Box) Browse(path string) (protocol.Directories, error) {
	dir, err := b.Resolve(path)
	if err != nil {
		return protocol.Directories{}, err
	}
	entries, err := b.entries(dir)
	if err != nil {
		return protocol.Directories{}, protocol.Errorf(protocol.CodeInvalid, "That directory cannot be listed: %v.", err)
	}
	listing := protocol.Directories{Path: dir, Children: []string{}}
	if parent := filepath.Dir(dir); parent != dir && (b.member == nil || dir != b.Home) {
		listing.Parent = parent
	}
	for _, entry := range entries {
		if entry.Type().IsRegular() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		if child, err := b.Resolve(filepath.Join(dir, entry.Name())); err == nil {
			listing.Children = append(listing.Children, child)
		}
	}
	return listing, nil
}
