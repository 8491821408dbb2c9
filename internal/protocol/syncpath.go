package protocol

import (
	"io/fs"
	"path"
	"strings"
	"unicode"
)

// SafePath reports whether a path names a file inside a session's folder on every system.
func SafePath(name string) bool {
	return name != "." && len(name) <= MaxSyncPathBytes && fs.ValidPath(name) && !strings.HasPrefix(name[1:], ":") &&
		!strings.ContainsFunc(name, func(r rune) bool { return r == '\\' || unicode.IsControl(r) })
}

// StaysLocal reports whether a file belongs to one machine: a lock, a half-written file, a backup of the
// log or part of an open database. Letter case is ignored, as some file systems ignore it.
func StaysLocal(name string) bool {
	lower := strings.ToLower(name)
	switch path.Ext(lower) {
	case ".db-wal", ".db-shm", ".db-journal":
		return true
	case ".lock", ".tmp":
		// Further down, such a file is the agent's work, like a yarn.lock.
		return !strings.Contains(name, "/")
	}
	return strings.HasPrefix(lower, "inuse.") || strings.HasPrefix(lower, "events.jsonl") && name != "events.jsonl"
}

// StaysStored reports whether a file exists only on the server.
func StaysStored(name string) bool {
	return strings.EqualFold(name, SearchFile) || strings.EqualFold(name, DroppedFile)
}
