package worker

import (
	"context"
	"encoding/json"
	"path/filepath"
	"time"

	"github.com/shirou/gopsutil/v4/disk"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/replica"
	"github.com/hangar-project/hangar/worker/internal/saving"
	"github.com/hangar-project/hangar/worker/internal/workspace"
)

// openStorage gives the user their workspaces and their store. Neither calls the pool before the first socket.
func (u *user) openStorage() (err error) {
	w := u.worker
	log := w.Log.With("user", u.id)
	u.workspaces = workspace.New(workspace.Options{
		Box: u.box, GitHub: w.Config.GitHub.ServerURL, Scratch: w.Config.Team || w.Apart, Crowded: u.crowded, Log: log,
		InUse: func(id string) bool { return u.pool.Loaded(id) || u.store.Saving(id) },
	})
	functions := *w.functions.Client
	functions.Token = func(context.Context) (string, error) {
		u.mu.Lock()
		defer u.mu.Unlock()
		return u.access.Grant, nil
	}
	u.store, err = saving.Open(saving.Options{
		Replica: replica.Options{
			Home: u.box.Copilot, Client: &functions, Account: u.id, StateDir: filepath.Join(u.box.State, "sync"),
			Disposable: w.Config.Team, Portray: u.workspaces.Portray,
		},
		Library: u.library, Watched: u.watched, Log: log,
		OnSession: func(id string) { u.pool.Wake(id) }, OnRemoved: u.workspaces.Remove, OnList: u.libraryChanged,
	})
	return err
}

// crowded reports whether the disk has less than a fifth and less than 2 GiB free, or the user has filled
// three quarters of their share of it.
func (u *user) crowded() bool {
	if usage, err := disk.Usage(u.box.Workspaces); err == nil && usage.Free < min(usage.Total/5, 2<<30) {
		return true
	}
	most := u.worker.Config.UserDisk / 4 * 3
	return u.disk.used.Load() > most && u.box.DiskUsed() > most
}

// watched reports whether any of the user's tabs is on a screen.
func (u *user) watched() (yes bool) {
	u.eachSocket(func(s *socket) { yes = yes || !s.hidden.Load() })
	return yes
}

// pong answers a ping, which says whether its tab is on a screen.
func (s *socket) pong(args protocol.PingArgs) (any, error) {
	if s.hidden.Swap(args.Hidden) && !args.Hidden {
		s.user.store.Recheck()
	}
	return nil, nil
}

// runStored runs a request. The session that it names is fetched first, and saved after a change.
func (s *socket) runStored(op op, request protocol.Request) (result any, err error) {
	var target protocol.WatchArgs
	_ = json.Unmarshal(request.Args, &target) // The request itself refuses bad arguments.
	id, store := target.Session, s.user.store
	switch request.Op {
	case protocol.OpWatch, protocol.OpResolve, protocol.OpDelete:
		return op.run(s, request.Args)
	case protocol.OpPreview:
		err = store.Glance(s.ctx, id)
	default:
		err = s.await(s.ctx, store.Bring(id, target.New != nil || request.Op == protocol.OpConfigure))
	}
	if err == nil {
		result, err = op.run(s, request.Args)
	}
	// A worker in a cloud may lose its disk with its process, so only storage can vouch for a prompt. The turn does not wait.
	if c := s.user.worker.Config; err == nil && request.Op == protocol.OpPrompt && (c.Team || c.WorkerURL != "") {
		store.Save(id)
		store.Flush(s.ctx, id)
	}
	// Elsewhere a prompt is saved by its turn, and options by the next one.
	if err != nil || op.effect != changes || request.Op == protocol.OpPrompt || request.Op == protocol.OpConfigure {
		return result, err
	}
	if made, ok := result.(protocol.SessionArgs); ok {
		id = made.Session
	}
	store.Save(id)
	return result, nil
}

// await waits for a session, and tells the client of the progress if that takes a while.
func (s *socket) await(ctx context.Context, arrival *saving.Arrival) error {
	if arrival == nil {
		return nil
	}
	var told string
	defer func() {
		if told != "" {
			s.send(protocol.Message{Progress: new("")})
		}
	}()
	for ticks := time.Tick(quickFetch); ; {
		select {
		case <-arrival.Done:
			return arrival.Err
		case <-ctx.Done():
			return ctx.Err()
		case <-ticks:
			if text := arrival.Progress(); text != told {
				told = text
				s.send(protocol.Message{Progress: &text})
			}
		}
	}
}
