package worker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/agent"
	"github.com/hangar-project/hangar/worker/internal/checkout"
	"github.com/hangar-project/hangar/worker/internal/inbox"
	"github.com/hangar-project/hangar/worker/internal/live"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
	"github.com/hangar-project/hangar/worker/internal/saving"
	"github.com/hangar-project/hangar/worker/internal/workspace"
)

// user is everything that the worker runs for one person. A socket reaches data only through its user.
type user struct {
	id      int64
	worker  *Worker
	box     *sandbox.Box
	runtime *agent.Runtime
	pool    *live.Pool
	library *library.Library
	// store keeps the home in step with storage.
	store      *saving.Store
	workspaces *workspace.Manager
	inbox      *inbox.Inbox
	finder     checkout.Finder
	// openUploads counts the uploads that are announced and not finished.
	openUploads atomic.Int32
	searchScope atomic.Pointer[searchScope]
	// account is whose data this is: a user who has deleted theirs comes back with another.
	account string
	// loaded is closed once the fields above, or err, are set, and gone once nothing of the user's runs.
	loaded, gone chan struct{}
	err          error
	// ctx ends when the user is revoked or unloaded, or the worker closes.
	ctx    context.Context
	cancel context.CancelCauseFunc
	// active is when a session's status last changed, in Unix seconds.
	active atomic.Int64
	disk   diskUse
	// renewing is full while the functions are being asked about the user's access.
	renewing chan struct{}

	// The worker's lock guards these.
	uses     int
	released time.Time

	mu      sync.Mutex
	access  protocol.Access
	renewed renewal
	// sockets are in the order in which they connected.
	sockets []*socket
	// listers counts the sockets that show a list. The library is watched while there are any.
	listers      int
	stopWatching context.CancelFunc
}

func (u *user) token() string {
	u.mu.Lock()
	defer u.mu.Unlock()
	return cmp.Or(u.access.GitHubToken, u.worker.Config.EnvToken())
}

// attach adds a socket. Past the limit one has to go: one that has fallen silent, since a phone leaves those
// behind at every change of network, and otherwise the oldest.
func (u *user) attach(s *socket, access protocol.Access) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.access, u.renewed.ended = access, time.Now()
	if limit := u.worker.Config.MaxSockets; len(u.sockets) >= limit {
		at := max(0, slices.IndexFunc(u.sockets, (*socket).silent))
		u.sockets[at].close(protocol.CloseDisplaced, fmt.Sprintf("More than %d tabs and devices were connected, so this one was dropped.", limit))
		u.sockets = slices.Delete(u.sockets, at, at+1)
	}
	u.sockets = append(u.sockets, s)
}

// warm starts the runtime, and opens in it the draft with that id, if there is one.
func (u *user) warm(draft string, settings protocol.Settings) {
	u.runtime.Warm()
	if session, err := u.pool.Open(draft, &protocol.Options{Cwd: settings.Cwd, Model: settings.Model, Effort: settings.Effort}); err == nil {
		session.Release()
	}
}

func (u *user) detach(s *socket) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.sockets = slices.DeleteFunc(u.sockets, func(other *socket) bool { return other == s })
}

func (u *user) eachSocket(do func(*socket)) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, s := range u.sockets {
		do(s)
	}
}

func (u *user) libraryChanged() { u.eachSocket(func(s *socket) { s.libraryChanged.Send() }) }

// security logs an event for those who watch over the server. It never holds a secret, or what anyone wrote.
func (u *user) security(event string, details ...any) {
	u.worker.metrics.count(event)
	u.worker.Log.Info("security", append([]any{"event", event, "user", u.id}, details...)...)
}
