package sandbox

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Places is where a user may work.
type Places struct {
	// Home is what ~ means, and Start is where a new session works unless its user chooses otherwise.
	Home, Start string
}

// Resolve returns the absolute path of a directory that the user named.
func (p Places) Resolve(path string) (string, error) {
	dir := strings.TrimSpace(path)
	if dir == "~" || strings.HasPrefix(filepath.ToSlash(dir), "~/") {
		dir = p.Home + dir[1:]
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(p.Start, dir)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", protocol.Errorf(protocol.CodeNoDirectory, "There is no directory %s on this machine. Choose another working directory.", path)
	}
	return filepath.Clean(dir), nil
}

// Browse lists the directories in one, apart from hidden ones.
func (p Places) Browse(path string) (protocol.Directories, error) {
	dir, err := p.Resolve(path)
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
		if child, err := p.Resolve(filepath.Join(dir, entry.Name())); err == nil {
			listing.Children = append(listing.Children, child)
		}
	}
	return listing, nil
}
