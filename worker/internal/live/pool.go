// Package live keeps sessions running and lets viewers watch and steer them.
//
// A run belongs to its session, not to a viewer. Viewers change a session's state under its lock, and never
// wait for the runtime. One goroutine per session, the driver, does all that does.
package live

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/agent"
	"github.com/hangar-project/hangar/worker/internal/inbox"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
	"github.com/hangar-project/hangar/worker/internal/saving"
	"github.com/hangar-project/hangar/worker/internal/workspace"
)

// Options are what one user's sessions run with.
type Options struct {
	Box     *sandbox.Box
	Runtime *agent.Runtime
	// Store leases and saves the sessions, and Workspaces finds their directories.
	Store      *saving.Store
	Workspaces *workspace.Manager
	// TTL is how long an idle session that nobody watches stays loaded.
	TTL time.Duration
	// OnStatus is called when a session's status changes. It must not block.
	OnStatus func()
	Inbox    *inbox.Inbox
	Log      *slog.Logger
}

// Pool holds one user's loaded sessions.
type Pool struct {
	Options
	// ctx ends when the pool closes.
	ctx     context.Context
	cancel  context.CancelFunc
	drivers sync.WaitGroup
	grants  grants

	mu       sync.Mutex
	sessions map[string]*Session
	// warm is the newest draft. It alone is opened in the runtime ahead of its first prompt.
	warm *Session
}

// NewPool returns an empty pool.
func NewPool(options Options) *Pool {
	ctx, cancel := context.WithCancel(context.Background())
	return &Pool{Options: options, ctx: ctx, cancel: cancel, sessions: map[string]*Session{}}
}

// Open returns a session, which stays loaded until Release. If there is no such session it makes a draft
// with the given options, or, without them, fails.
func (p *Pool) Open(id string, draft *protocol.Options) (*Session, error) {
	if !home.ValidID(id) {
		return nil, protocol.Errorf(protocol.CodeNotFound, "%q is not a session id.", id)
	}
	p.mu.Lock()
	if p.ctx.Err() != nil {
		p.mu.Unlock()
		return nil, protocol.Errorf(protocol.CodeUnavailable, "The server is shutting down.")
	}
	s := p.sessions[id]
	if s == nil {
		s = newSession(p, id)
		p.sessions[id] = s
		p.drivers.Go(func() { s.drive(p.ctx) })
	}
	s.users++
	p.mu.Unlock()

	isDraft, err := s.open(draft)
	if err != nil {
		s.Release()
		return nil, err
	}
	if isDraft {
		p.mu.Lock()
		p.warm = s
		p.mu.Unlock()
		s.wake.Send()
	}
	return s, nil
}

// Release ends one use of the session.
func (s *Session) Release() {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	s.users--
	s.released = time.Now()
}

// Statuses returns the status of each loaded session. It knows better than their files do.
func (p *Pool) Statuses() map[string]protocol.Status {
	p.mu.Lock()
	defer p.mu.Unlock()
	statuses := make(map[string]protocol.Status, len(p.sessions))
	for id, s := range p.sessions {
		if status := s.ownStatus.Load(); status != nil {
			statuses[id] = *status
		}
	}
	return statuses
}

// Empty reports whether no session is loaded.
func (p *Pool) Empty() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return len(p.sessions) == 0
}

// Close lets go of every session. Turns in progress are left as interrupted.
func (p *Pool) Close() {
	p.mu.Lock()
	p.cancel()
	p.mu.Unlock()
	p.drivers.Wait()
}

// usage reports whether someone is using the session, when the last one stopped, and whether it is the warm draft.
func (p *Pool) usage(s *Session) (used bool, released time.Time, warm bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return s.users > 0, s.released, p.warm == s
}

// remove takes a session out of the pool, unless someone has used it since the given release.
func (p *Pool) remove(s *Session, released time.Time) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s.users > 0 || !s.released.Equal(released) {
		return false
	}
	delete(p.sessions, s.id)
	if p.warm == s {
		p.warm = nil
	}
	return true
}
