package home

import (
	"errors"
	"io/fs"
	"os"
	"path"
)

// dismissedDir has an empty file for each session that the user deleted here. It is in the home, so that it
// holds for every server, and so that a home that was wiped can be pulled again in full.
const dismissedDir = ".hangar-dismissed"

// Dismiss remembers that the user does not want a session here, so that a pull does not bring it back.
func (h Home) Dismiss(id string) error {
	sessions, err := h.makeSessions()
	if err != nil {
		return err
	}
	defer sessions.Close()
	if err := makeFolder(sessions, dismissedDir); err != nil {
		return err
	}
	marker, err := Folder{Root: sessions, label: SessionsDir}.OpenOwned(path.Join(dismissedDir, id), os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return err
	}
	return marker.Close()
}

// Undismiss undoes Dismiss.
func (h Home) Undismiss(id string) error {
	sessions, err := h.OpenSessions()
	if err != nil {
		return err
	}
	defer sessions.Close()
	return unlessMissing(sessions.Remove(path.Join(dismissedDir, id)))
}

// Dismissed returns the set of dismissed sessions.
func (h Home) Dismissed() (map[string]bool, error) {
	dismissed := map[string]bool{}
	sessions, err := h.OpenSessions()
	if err != nil {
		return dismissed, unlessMissing(err)
	}
	defer sessions.Close()
	ids, err := Folder{Root: sessions}.Names(dismissedDir)
	for _, id := range ids {
		dismissed[id] = true
	}
	return dismissed, unlessMissing(err)
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
