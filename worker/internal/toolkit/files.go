// Package toolkit does for a user's Setup what the runtime does not: it reads prompt files, tells good MCP
// entries from bad ones, and calls webhooks.
package toolkit

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

// The sources of a file.
const (
	Home       = "home"
	Repository = "repository"
)

// Root returns the top of the repository that a directory is in, or else the directory.
func Root(box *sandbox.Box, cwd string) string {
	for dir := cwd; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		folder, err := box.Open(dir)
		if err != nil {
			break
		}
		_, err = folder.Lstat(".git")
		if folder.Close(); err == nil {
			return dir
		}
	}
	return cwd
}

// readText reads a file that a person saved. One that is missing is empty. It never follows a link out of dir.
func readText(box *sandbox.Box, dir, name string) (string, error) {
	var data []byte
	folder, err := box.Open(dir)
	if err == nil {
		defer folder.Close()
		data, err = folder.ReadFile(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n"), err
}
