package home

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
)

// newSession is where a Stage puts a session together.
const newSession = "session"

// Stage is a hidden folder beside a session, for files that are not ready to be seen. What it holds
// outlasts an interruption, until Discard. Close it after use.
type Stage struct {
	*Session
	sessions *os.Root
	name     string
}

// Stage opens the stage that user has for a session, and makes it and the home if they are missing.
func (h Home) Stage(user, id string) (*Stage, error) {
	sessions, err := h.makeSessions()
	if err != nil {
		return nil, err
	}
	name := ".hangar-" + user + "-" + id
	var root *os.Root
	if err = makeFolder(sessions, name); err == nil {
		root, err = openFolder(sessions, name)
	}
	if err == nil {
		err = root.RemoveAll(newSession)
	}
	if err != nil {
		return nil, errors.Join(err, sessions.Close())
	}
	return &Stage{Session: sessionOf(root, id), sessions: sessions, name: name}, nil
}

// Close releases the folder.
func (s *Stage) Close() error { return errors.Join(s.Root.Close(), s.sessions.Close()) }

// Discard removes the stage and what it holds.
func (s *Stage) Discard() error { return s.sessions.RemoveAll(s.name) }

// Add makes a staged file part of the session that Publish will create.
func (s *Stage) Add(staged, name string) error {
	return s.move(staged, path.Join(s.name, newSession), name)
}

// MoveTo makes a staged file part of the existing session, in place of any file of that name.
func (s *Stage) MoveTo(staged, name string) error {
	if err := s.move(staged, s.ID, name); err != nil {
		return err
	}
	return syncFolder(s.sessions, path.Join(s.ID, path.Dir(name)))
}

// move follows no link, since one inside a session could lead into another.
func (s *Stage) move(staged, folder, name string) error {
	dir := ""
	for part := range strings.SplitSeq(path.Join(folder, path.Dir(name)), "/") {
		dir = path.Join(dir, part)
		if err := makeFolder(s.sessions, dir); err != nil {
			return err
		}
		if info, err := s.sessions.Lstat(dir); err != nil || !info.IsDir() {
			return errors.Join(err, fmt.Errorf("cannot write %s because %s is a link or a file", name, part))
		}
	}
	return s.sessions.Rename(path.Join(s.name, staged), path.Join(folder, name))
}

// Publish makes the added files appear as a session, all at once. It fails with fs.ErrExist if there is one.
func (s *Stage) Publish() error {
	if err := syncFolder(s.Root, newSession); err != nil {
		return err
	}
	return s.sessions.Rename(path.Join(s.name, newSession), s.ID)
}
