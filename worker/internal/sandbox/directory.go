package sandbox

import (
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
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", protocol.Errorf(protocol.CodeNoDirectory, "There is no directory %s on this machine. Choose another working directory.", path)
	}
	return filepath.Clean(dir), nil
}

// Browse lists the directories in one, apart from hidden ones.
func (b *Box) Browse(path string) (protocol.Directories, error) {
	dir, err := b.Resolve(path)
	if err != nil {
		return protocol.Directories{}, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return protocol.Directories{}, protocol.Errorf(protocol.CodeInvalid, "That directory cannot be listed: %v.", err)
	}
	listing := protocol.Directories{Path: dir, Children: []string{}}
	if parent := filepath.Dir(dir); parent != dir {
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
