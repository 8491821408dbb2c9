package worker

import (
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/live"
)

func (s *socket) compact(args protocol.SessionArgs) (any, error) {
	return nil, s.withSession(args.Session, nil, func(session *live.Session) error { return session.Compact(s.ctx) })
}

func (s *socket) rewind(args protocol.RewindArgs) (any, error) {
	return nil, s.withSession(args.Session, nil, func(session *live.Session) error { return session.Rewind(s.ctx, args.ID, args.Files) })
}

func (s *socket) fork(args protocol.TargetArgs) (fork protocol.SessionArgs, err error) {
	err = s.withSession(args.Session, nil, func(session *live.Session) error {
		fork.Session, err = session.Fork(s.ctx, args.ID)
		return err
	})
	return fork, err
}

func (s *socket) usage(args protocol.SessionArgs) (usage protocol.Usage, err error) {
	err = s.withSession(args.Session, nil, func(session *live.Session) error {
		usage, err = session.Usage(s.ctx)
		return err
	})
	return usage, err
}

func (s *socket) quota(struct{}) (protocol.Quota, error) { return s.user.runtime.Quota(s.ctx) }
