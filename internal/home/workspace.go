package home

import (
	"errors"
	"fmt"
	"io/fs"

	"gopkg.in/yaml.v3"
)

// Workspace is what workspace.yaml says about a session. Any field may be empty.
type Workspace struct {
	Cwd        string `yaml:"cwd"`
	GitRoot    string `yaml:"git_root"`
	Repository string `yaml:"repository"`
	Branch     string `yaml:"branch"`
	// Name is the user's own if UserNamed is set, and otherwise automatic. Older CLIs write Summary instead.
	Name      string `yaml:"name"`
	UserNamed bool   `yaml:"user_named"`
	Summary   string `yaml:"summary"`
	// The times are kept as they were written. UpdatedAt does not move on every turn.
	CreatedAt string `yaml:"created_at"`
	UpdatedAt string `yaml:"updated_at"`
}

// Workspace reads workspace.yaml. A session without one has the zero Workspace.
func (s *Session) Workspace() (Workspace, error) {
	var w Workspace
	text, err := s.ReadFile(WorkspaceFile)
	if errors.Is(err, fs.ErrNotExist) {
		return w, nil
	}
	if err != nil {
		return w, err
	}
	if err := yaml.Unmarshal(text, &w); err != nil {
		return w, fmt.Errorf("%s of session %s: %w", WorkspaceFile, s.ID, err)
	}
	return w, nil
}
