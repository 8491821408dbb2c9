package worker

import (
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/checkout"
	"github.com/hangar-project/hangar/worker/internal/live"
)

// locate returns a directory on this worker. A session that came from another machine has none until it runs.
func (s *socket) locate(where protocol.Where) (dir string, err error) {
	if dir, err = s.user.box.Resolve(where.Dir); err == nil || where.Session == "" {
		return dir, err
	}
	err = s.withSession(where.Session, nil, func(session *live.Session) (err error) {
		dir, err = session.Directory(s.ctx)
		return err
	})
	return dir, err
}

func (s *socket) files(args protocol.FilesArgs) (files protocol.Files, err error) {
	if args.Dir, err = s.locate(args.Where); err != nil {
		return files, err
	}
	return s.user.finder.Find(s.user.ctx, s.user.box, args)
}

func (s *socket) changes(args protocol.ChangesArgs) (changes protocol.ChangedFiles, err error) {
	if args.Dir, err = s.locate(args.Where); err != nil {
		return changes, err
	}
	return checkout.Changes(s.ctx, s.user.box, args)
}

func (s *socket) diff(args protocol.DiffArgs) (diff protocol.Diff, err error) {
	if args.Dir, err = s.locate(args.Where); err != nil {
		return diff, err
	}
	return checkout.Diff(s.ctx, s.user.box, args)
}
