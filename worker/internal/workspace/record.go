package workspace

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/hangar-project/hangar/internal/home"
)

const recordsDir = "workspaces-v1"

// record is what this worker knows about where a session runs. It is out of the agent's reach.
type record struct {
	// Dir is the working directory here, and Origin the one on the machine that the session came from.
	Dir    string `json:"dir,omitempty"`
	Origin origin `json:"origin,omitzero"`
	// Name is that of the workspace that the server made, inside the session's folder in Box.Workspaces.
	Name       string `json:"name,omitempty"`
	Repository string `json:"repository,omitempty"`
	// Branch is the one that was asked for when it was made.
	Branch string `json:"branch,omitempty"`
	// Work identifies the saved work that the workspace holds.
	Work string `json:"work,omitempty"`
	// Saved is set while all that is in the workspace is pushed, ignored or saved with the session.
	Saved bool `json:"saved,omitempty"`
	// Kept is set for good once its folder holds something that is not this session's to discard.
	Kept bool      `json:"kept,omitempty"`
	Used time.Time `json:"used,omitzero"`
}

type origin struct {
	Cwd     string `json:"cwd,omitempty"`
	GitRoot string `json:"gitRoot,omitempty"`
}

func (m *Manager) recordPath(id string) string { return filepath.Join(m.Box.State, recordsDir, id) }

// Sessions returns the ids of the sessions that have a record.
func (m *Manager) Sessions() (ids []string) {
	files, _ := os.ReadDir(filepath.Join(m.Box.State, recordsDir)) // It is made with the first record.
	for _, file := range files {
		ids = append(ids, file.Name())
	}
	return ids
}

// read returns an empty record where there is none, or none that can be read.
func (m *Manager) read(id string) (r record) {
	if text, err := os.ReadFile(m.recordPath(id)); err != nil || json.Unmarshal(text, &r) != nil {
		return record{}
	}
	return r
}

func (m *Manager) update(id string, change func(*record)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.read(id)
	change(&r)
	text, err := json.Marshal(r)
	if err := errors.Join(err, os.MkdirAll(filepath.Join(m.Box.State, recordsDir), 0o700)); err != nil {
		return err
	}
	records, err := home.OpenFolder(m.Box.State, recordsDir)
	if err != nil {
		return err
	}
	defer records.Close()
	return records.Replace(id, text)
}
