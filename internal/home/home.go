// Package home reads and changes a Copilot home on disk, in the CLI's own format.
//
// The agent can write to its home, and the worker may have more rights than the agent. So every file is
// reached through an os.Root, and a link planted in a home leads nowhere outside it.
package home

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// The names that the CLI uses.
const (
	SessionsDir   = "session-state"
	LogFile       = "events.jsonl"
	WorkspaceFile = "workspace.yaml"
	PlanFile      = "plan.md"
	StoreFile     = "session-store.db"
)

const maxIDBytes = 128

// ErrNotFound means that there is no session with that id.
var ErrNotFound = errors.New("no such session")

// ValidID reports whether id can name a session's folder.
// Ids are usually UUIDs, but a program that uses the SDK may choose its own.
func ValidID(id string) bool {
	for i := range len(id) {
		c := id[i]
		alphanumeric := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9'
		if !alphanumeric && (i == 0 || c != '.' && c != '_' && c != '-') {
			return false
		}
	}
	return id != "" && len(id) <= maxIDBytes
}

// Home is a Copilot home, such as ~/.copilot. It need not exist yet.
type Home struct {
	// Dir itself is trusted: the folder that holds it must be out of the reach of a less privileged agent.
	Dir string
	// Confined says that the agent has fewer rights than this process, even if it has the same uid.
	Confined bool
}

// Session is one session's folder. Close it after use.
type Session struct {
	Folder
	ID string
	// terminals is nil for a folder that is not in its place yet.
	terminals *terminals
}

func sessionOf(root *os.Root, id string) *Session {
	return &Session{Root: root, label: "session " + id, ID: id}
}

// Open opens a session's folder. It returns ErrNotFound for an invalid id too.
func (h Home) Open(id string) (*Session, error) {
	sessions, err := h.OpenSessions()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	if err != nil {
		return nil, err
	}
	defer sessions.Close()
	return openIn(sessions, id, h.terminals())
}

func openIn(sessions *os.Root, id string, terminals *terminals) (*Session, error) {
	if !ValidID(id) {
		return nil, fmt.Errorf("%w: %q is not a valid id", ErrNotFound, id)
	}
	info, err := sessions.Lstat(id)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return nil, fmt.Errorf("%w: %s is a link or a file, not a session's folder", ErrNotFound, id)
	}
	root, err := openFolder(sessions, id)
	if err != nil {
		return nil, err
	}
	session := sessionOf(root, id)
	session.terminals = terminals
	return session, nil
}

// Create opens a session's folder, and makes it and the home if they are missing.
func (h Home) Create(id string) (*Session, error) {
	if !ValidID(id) {
		return nil, fmt.Errorf("%q is not a valid session id", id)
	}
	sessions, err := h.makeSessions()
	if err != nil {
		return nil, err
	}
	defer sessions.Close()
	if err := makeFolder(sessions, id); err != nil {
		return nil, err
	}
	return openIn(sessions, id, h.terminals())
}

func (h Home) makeSessions() (*os.Root, error) {
	if err := os.MkdirAll(h.Dir, 0o700); err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(h.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	if err := makeFolder(root, SessionsDir); err != nil {
		return nil, err
	}
	return h.OpenSessions()
}

// OpenSessions opens the folder that holds all sessions. Only in our own home may that be a link to elsewhere.
func (h Home) OpenSessions() (*os.Root, error) {
	if h.Ours() {
		return os.OpenRoot(filepath.Join(h.Dir, SessionsDir) + asFolder)
	}
	root, err := os.OpenRoot(h.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return openFolder(root, SessionsDir)
}

// Ours reports whether the home belongs to the user that this process runs as. If it does, nothing
// planted in it can make us do what its planter could not.
func (h Home) Ours() bool {
	info, err := os.Stat(h.Dir)
	return err == nil && ours(info) && !h.Confined
}

// IDs returns the names of the session folders, in no order.
func (h Home) IDs() ([]string, error) {
	scanner, err := h.Scanner()
	if err != nil {
		return nil, err
	}
	defer scanner.Close()
	return scanner.IDs()
}

// Remove deletes a session's folder. Links inside it are removed, not followed.
func (h Home) Remove(id string) error {
	if !ValidID(id) {
		return fmt.Errorf("%w: %q is not a valid id", ErrNotFound, id)
	}
	sessions, err := h.OpenSessions()
	if err != nil {
		return err
	}
	defer sessions.Close()
	// The rename takes the whole session away at once, so an interruption never leaves half of one.
	doomed := ".deleted-" + id
	if err := sessions.RemoveAll(doomed); err != nil {
		return err
	}
	if err := sessions.Rename(id, doomed); err != nil {
		return err
	}
	return sessions.RemoveAll(doomed)
}
