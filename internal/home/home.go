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
	"regexp"
)

// The names that the CLI uses.
const (
	SessionsDir   = "session-state"
	LogFile       = "events.jsonl"
	WorkspaceFile = "workspace.yaml"
	PlanFile      = "plan.md"
)

// ErrNotFound means that there is no session with that id.
var ErrNotFound = errors.New("no such session")

// Ids are usually UUIDs, but a program that uses the SDK may choose its own.
var validID = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,127}$`)

// ValidID reports whether id can name a session's folder.
func ValidID(id string) bool { return validID.MatchString(id) }

// Home is a Copilot home, such as ~/.copilot. It need not exist yet.
type Home struct {
	Dir string
}

// Session is one session's folder. Close it after use.
type Session struct {
	*os.Root
	ID string
}

// Open opens a session's folder. It returns ErrNotFound for an invalid id too.
func (h Home) Open(id string) (*Session, error) {
	if !ValidID(id) {
		return nil, fmt.Errorf("%w: %q is not a valid id", ErrNotFound, id)
	}
	sessions, err := h.OpenSessions()
	if err == nil {
		defer sessions.Close()
		var root *os.Root
		if root, err = sessions.OpenRoot(id); err == nil {
			return &Session{Root: root, ID: id}, nil
		}
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %s", ErrNotFound, id)
	}
	return nil, err
}

// Create opens a session's folder, and makes it and the home if they are missing.
func (h Home) Create(id string) (*Session, error) {
	if !ValidID(id) {
		return nil, fmt.Errorf("%q is not a valid session id", id)
	}
	if err := os.MkdirAll(filepath.Join(h.Dir, SessionsDir), 0o700); err != nil {
		return nil, err
	}
	sessions, err := h.OpenSessions()
	if err != nil {
		return nil, err
	}
	defer sessions.Close()
	if err := sessions.MkdirAll(id, 0o700); err != nil {
		return nil, err
	}
	return h.Open(id)
}

// OpenSessions opens the folder that holds all sessions.
func (h Home) OpenSessions() (*os.Root, error) {
	return os.OpenRoot(filepath.Join(h.Dir, SessionsDir))
}
