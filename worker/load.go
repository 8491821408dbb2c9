package worker

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/agent"
	"github.com/hangar-project/hangar/worker/internal/live"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

// claimTimeout is how long a user's folder may still be held by the worker before this one.
const claimTimeout = 15 * time.Second

// unloadTimeout is how long the sessions of a user who is unloaded get to end by themselves.
const unloadTimeout = 10 * time.Second

// user returns a user, who stays loaded until release. One who is being unloaded is waited for, so that two
// runtimes never share a home.
func (w *Worker) user(ctx context.Context, access protocol.Access) (*user, error) {
	for {
		u, held, err := w.hold(access)
		if err != nil {
			return nil, err
		}
		if held {
			if <-u.loaded; u.err != nil {
				return nil, u.err
			}
			return u, nil
		}
		select {
		case <-u.gone:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// hold adds a use to a user, unless they are on their way out.
func (w *Worker) hold(access protocol.Access) (u *user, held bool, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.ctx.Err() != nil {
		return nil, false, protocol.Errorf(protocol.CodeUnavailable, "The server is shutting down.")
	}
	if u = w.users[access.User.ID]; u == nil {
		u = &user{
			id: access.User.ID, worker: w, account: access.Account, access: access, renewed: renewal{ended: time.Now()},
			loaded: make(chan struct{}), gone: make(chan struct{}), renewing: make(chan struct{}, 1),
		}
		u.ctx, u.cancel = context.WithCancelCause(w.ctx)
		w.users[u.id] = u
		w.running.Go(func() { u.run(access) })
	} else if w.team != nil && u.account != access.Account {
		u.cancel(nil) // The next box sees that the data is a deleted account's.
	}
	if held = u.ctx.Err() == nil; held {
		u.uses++
	}
	return u, held, nil
}

func (u *user) release() {
	u.worker.mu.Lock()
	defer u.worker.mu.Unlock()
	u.uses--
	u.released = time.Now()
}

// run loads the user, keeps their access fresh, and unloads them once they have been idle for long enough.
func (u *user) run(access protocol.Access) {
	defer u.leave()
	if u.err = u.load(access); u.err != nil {
		u.worker.Log.Error("a user could not be loaded", "user", u.id, "error", u.err)
		u.cancel(nil)
		close(u.loaded)
		return
	}
	close(u.loaded)
	defer u.unload()
	if u.worker.team != nil {
		u.watchDisk(0) // What they come with is not held against them.
	}
	ticker := time.NewTicker(u.worker.Recheck)
	defer ticker.Stop()
	for !u.ended() {
		select {
		case <-u.ctx.Done():
		case <-ticker.C:
			u.recheck(u.ctx)
		}
	}
}

func (u *user) load(access protocol.Access) (err error) {
	w := u.worker
	tenant := sandbox.Tenant{User: access.User, Account: access.Account, Token: u.freshToken, Mark: w.mark.Child(strconv.FormatInt(u.id, 10))}
	if w.team == nil {
		u.box, err = sandbox.Personal(w.Config, tenant, w.UserHome, w.WorkDir)
	} else {
		ctx, cancel := context.WithTimeout(u.ctx, claimTimeout)
		defer cancel()
		u.box, err = w.team.Box(ctx, tenant)
	}
	if err != nil {
		return err
	}
	u.library = library.New(u.box.Copilot, u.box.State)
	if err = errors.Join(w.janitor(), u.box.Remember(access.Grant)); err == nil {
		err = u.openStorage()
	}
	if err != nil {
		u.box.Close()
		return err
	}
	u.active.Store(time.Now().Unix())
	u.runtime = agent.NewRuntime(agent.Options{
		Program: u.program, Box: u.box, Token: u.token, FreshToken: u.freshToken, FixedToken: w.Config.EnvToken(),
		Setup: u.setup, Provider: u.box.Provider, Model: w.Config.Model,
	})
	u.inbox = u.openInbox()
	u.pool = live.NewPool(live.Options{
		Box: u.box, Runtime: u.runtime, TTL: w.Config.SessionTTL,
		Store: u.store, Workspaces: u.workspaces, OnStatus: u.statusChanged, Inbox: u.inbox, Log: w.Log.With("user", u.id),
	})
	return nil
}

func (u *user) statusChanged() {
	u.active.Store(time.Now().Unix())
	u.libraryChanged()
}

// ended reports whether the user is to be unloaded. From then on nobody can hold them.
func (u *user) ended() bool {
	w := u.worker
	w.mu.Lock()
	defer w.mu.Unlock()
	if u.uses == 0 && time.Since(u.released) >= w.Config.SessionTTL && u.pool.Empty() && !u.store.Busy() {
		u.cancel(nil)
	}
	return u.ctx.Err() != nil
}

func (u *user) unload() {
	// Sessions wait for their runtime, which its agent may have frozen.
	patience := time.AfterFunc(unloadTimeout, u.runtime.Close)
	u.pool.Close()
	u.runtime.Close()
	patience.Stop()
	u.inbox.Close()
	u.store.Close()
	err := u.library.Close()
	if errors.Is(context.Cause(u.ctx), errDeleted) {
		err = errors.Join(err, u.box.Discard())
	} else {
		u.mu.Lock()
		grant := u.access.Grant
		u.mu.Unlock()
		err = errors.Join(err, u.box.Remember(grant))
		u.box.Close()
	}
	if err != nil {
		u.worker.Log.Error("a user was not unloaded cleanly", "user", u.id, "error", err)
	}
}

func (u *user) leave() {
	u.worker.mu.Lock()
	defer u.worker.mu.Unlock()
	delete(u.worker.users, u.id)
	close(u.gone)
}
