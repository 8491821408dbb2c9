package worker

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/agent"
	"github.com/hangar-project/hangar/worker/internal/live"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

// user is everything that the worker runs for one person. A socket reaches data only through its user.
type user struct {
	id      int64
	worker  *Worker
	box     *sandbox.Box
	runtime *agent.Runtime
	pool    *live.Pool
	library *library.Library
	// ctx ends when the user is revoked or unloaded, or the worker closes.
	ctx    context.Context
	cancel context.CancelFunc

	// The worker's lock guards these.
	uses     int
	released time.Time

	mu      sync.Mutex
	access  protocol.Access
	checked time.Time
	// sockets are in the order in which they connected.
	sockets []*socket
	// listers counts the sockets that show a list. The library is watched while there are any.
	listers      int
	stopWatching context.CancelFunc
}

func newUser(w *Worker, id int64) *user {
	u := &user{id: id, worker: w}
	u.box = sandbox.Personal(w.Config, w.UserHome, w.WorkDir, u.token)
	u.ctx, u.cancel = context.WithCancel(w.ctx)
	u.runtime = agent.NewRuntime(agent.Options{
		Program: w.program.ready, Env: w.Config.RuntimeEnv(), Mark: w.mark.Child(strconv.FormatInt(id, 10)),
		Home: w.Config.CopilotHome, Dir: w.UserHome, Token: u.token, Provider: w.Config.Provider, Model: w.Config.Model,
	})
	u.library = library.New(u.box.Copilot, u.box.State)
	u.pool = live.NewPool(live.Options{
		Home: u.library.Home(), Box: u.box, Runtime: u.runtime, TTL: w.Config.SessionTTL,
		OnStatus: u.libraryChanged, Log: w.Log.With("user", id),
	})
	return u
}

// run keeps the user's access fresh, and unloads them once they have been idle for long enough.
func (u *user) run() {
	defer u.library.Close()
	defer u.runtime.Close()
	defer u.pool.Close()
	defer u.cancel()
	ticker := time.NewTicker(u.worker.Recheck)
	defer ticker.Stop()
	for !u.unload() {
		select {
		case <-u.ctx.Done():
		case <-ticker.C:
			u.recheck(u.ctx)
		}
	}
}

// unload takes a user who has ended, or has nothing going on, out of the worker.
func (u *user) unload() bool {
	w := u.worker
	w.mu.Lock()
	defer w.mu.Unlock()
	if u.ctx.Err() == nil && (u.uses > 0 || time.Since(u.released) < w.Config.SessionTTL || !u.pool.Empty()) {
		return false
	}
	delete(w.users, u.id)
	return true
}

func (u *user) release() {
	u.worker.mu.Lock()
	defer u.worker.mu.Unlock()
	u.uses--
	u.released = time.Now()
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
	u.access, u.checked = access, time.Now()
	if limit := u.worker.Config.MaxSockets; len(u.sockets) >= limit {
		at := max(0, slices.IndexFunc(u.sockets, (*socket).silent))
		u.sockets[at].close(protocol.CloseDisplaced, fmt.Sprintf("More than %d tabs and devices were connected, so this one was dropped.", limit))
		u.sockets = slices.Delete(u.sockets, at, at+1)
	}
	u.sockets = append(u.sockets, s)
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

func (u *user) libraryChanged() { u.eachSocket(func(s *socket) { signal(s.libraryChanged) }) }

// recheck asks the functions whether the user and their devices are still signed in. If the functions
// cannot be reached, nothing changes: an outage must not stop an agent.
func (u *user) recheck(ctx context.Context) {
	const recent, timeout = 250 * time.Millisecond, 3 * time.Second
	u.mu.Lock()
	renew, checked := protocol.Renew{Grant: u.access.Grant}, u.checked
	for _, s := range u.sockets {
		renew.Devices = append(renew.Devices, s.device)
	}
	u.mu.Unlock()
	if renew.Grant == "" || time.Since(checked) < recent {
		return
	}

	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	access, err := u.worker.functions.renew(ctx, renew)
	switch {
	case isRefusal(err):
		u.worker.Log.Info("user revoked", "user", u.id)
		u.eachSocket(func(s *socket) { s.close(protocol.CloseSignedOut, "You no longer have access to this server.") })
		u.cancel()
	case err != nil:
		u.worker.Log.Warn("access could not be renewed", "user", u.id, "error", err)
	default:
		u.mu.Lock()
		u.access, u.checked = access, time.Now()
		u.mu.Unlock()
		u.eachSocket(func(s *socket) {
			if slices.Contains(access.SignedOut, s.device) {
				s.close(protocol.CloseSignedOut, "This device has been signed out.")
			}
		})
	}
}

// signal wakes the one receiver of a channel with room for one value.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default: // It has yet to take the last signal.
	}
}
