package live

import (
	"errors"
	"io/fs"

	"github.com/hangar-project/hangar/internal/home"
)

// contextFile keeps what a session that came without its log was continued from. The runtime builds the
// system message anew at each resume, so the text has to be given again every time.
const contextFile = "hangar-context.md"

func (s *Session) readContext(folder *home.Session) error {
	kept, err := folder.ReadFile(contextFile)
	switch {
	case !errors.Is(err, fs.ErrNotExist):
		s.disk.context = string(kept)
		return err
	case s.disk.log != nil || len(s.queue.waiting) > 0: // A new session is named before its log is written.
		return nil
	default:
		s.disk.context, err = folder.Context()
		return err
	}
}

func (s *Session) keepContext() error {
	if s.disk.context == "" || s.disk.log != nil {
		return nil
	}
	folder, err := s.pool.Box.Copilot.Open(s.id)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Replace(contextFile, []byte(s.disk.context))
}
