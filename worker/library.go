package worker

import (
	"cmp"
	"context"
	"errors"

	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/live"
)

// maxListed bounds one window of a list. Listing.Total says how many more there are.
const maxListed = 500

func (s *socket) list(query protocol.Query) (protocol.Listing, error) {
	s.listing.Do(func() { context.AfterFunc(s.ctx, s.user.watchLibrary()) })
	if query.Offset < 0 || query.Limit < 0 || query.Limit > maxListed {
		return protocol.Listing{}, protocol.Errorf(protocol.CodeLimit, "A list has up to %d sessions at a time, from an offset of 0 or more.", maxListed)
	}
	query.Limit = cmp.Or(query.Limit, maxListed)
	s.awaitCatalog(s.ctx)
	indexing := s.user.store.Indexing()
	listing, err := s.user.library.List(s.ctx, library.Query{Query: query, Freshness: library.Affordable, Statuses: s.user.pool.Statuses()})
	listing.Indexing += indexing
	return listing, err
}

// watchLibrary has the user's sockets told of changes on disk, until its result is called.
func (u *user) watchLibrary() (stop func()) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.listers++; u.listers == 1 {
		var ctx context.Context
		ctx, u.stopWatching = context.WithCancel(u.ctx)
		go func() {
			for range u.library.Watch(ctx) {
				u.libraryChanged()
			}
		}()
	}
	return func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.listers--; u.listers == 0 {
			u.stopWatching()
		}
	}
}

func (s *socket) resolve(args protocol.SessionArgs) (protocol.SessionArgs, error) {
	id, err := s.user.store.Resolve(s.ctx, args.Session)
	return protocol.SessionArgs{Session: id}, err
}

func (s *socket) preview(args protocol.SessionArgs) (protocol.Preview, error) {
	preview, err := s.user.library.Preview(s.ctx, args.Session)
	preview.Summary.Status = cmp.Or(s.user.pool.Statuses()[args.Session], preview.Summary.Status)
	return preview, err
}

func (s *socket) mark(args protocol.MarkArgs) (any, error) {
	return nil, s.user.library.Mark(s.ctx, args)
}

func (s *socket) rename(args protocol.RenameArgs) (any, error) {
	defer s.user.inboxChanged()
	name, err := library.CheckName(args.Name)
	if err != nil {
		return nil, err
	}
	return nil, s.withSession(args.Session, nil, func(session *live.Session) error {
		if err := session.Rename(s.ctx, name, func() error { return s.user.library.Rename(s.ctx, args.Session, name) }); err != nil {
			return err
		}
		return s.user.library.Refresh(s.ctx, args.Session)
	})
}

func (s *socket) delete(args protocol.SessionArgs) (any, error) {
	defer s.user.inboxChanged()
	remove := func() error { return s.user.store.Delete(s.ctx, args.Session) }
	err := s.withSession(args.Session, nil, func(session *live.Session) error { return session.Unloaded(s.ctx, remove) })
	if refusal, ok := errors.AsType[*protocol.Error](err); ok && refusal.Code == protocol.CodeNotFound {
		err = remove() // It may be stored, and not here.
	}
	return nil, err
}
