package workspace

import (
	"errors"
	"io"
	"io/fs"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// Fork gives a session's new copy what its own workspace will be made from, which the runtime leaves out:
// the repository, and the unpushed work as it was last saved.
func (m *Manager) Fork(id, forkID string) error {
	source, err := m.Box.Copilot.Open(id)
	if err != nil {
		return err
	}
	defer source.Close()
	fork, err := m.Box.Copilot.Open(forkID)
	if err != nil {
		return err
	}
	defer fork.Close()
	if m.owner(m.read(id).Dir) == id {
		if err := m.portrayIn(fork, id); err != nil {
			return err
		}
	}
	work, err := source.Open(protocol.ChangesFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer work.Close()
	return fork.ReplaceWith(protocol.ChangesFile, func(w io.Writer) error {
		_, err := io.Copy(w, work)
		return err
	})
}

// portrayIn makes a fork's workspace.yaml say what the stored one of its source does.
func (m *Manager) portrayIn(fork *home.Session, source string) error {
	recorded, err := fork.Workspace()
	if err != nil {
		return err
	}
	text, err := fork.ReadFile(home.WorkspaceFile)
	if err != nil {
		return err
	}
	if text, err = home.EditWorkspace(text, m.Portray(source, recorded)); err != nil {
		return err
	}
	return fork.Replace(home.WorkspaceFile, text)
}
