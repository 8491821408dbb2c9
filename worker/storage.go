package worker

import (
	"path/filepath"
	"slices"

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
	u.store, err = saving.Open(saving.Options{
		Replica: replica.Options{
			Home: u.box.Copilot, Client: u.functions(), Account: u.id, StateDir: filepath.Join(u.box.State, "sync"),
			Disposable: w.Config.Team, Portray: u.workspaces.Portray, Codec: w.frames,
		},
		Library: u.library, Watched: u.watched, Log: log,
		Needed: u.needs, Crowded: u.crowded, WithWorkspaces: u.workspaces.Sessions,
		OnSession: func(id string) { u.pool.Wake(id) }, OnRemoved: u.workspaces.Remove, OnList: u.libraryChanged,
	})
	return err
}

// needs reports whether a session has to stay on the disk. The inbox takes one that is gone for deleted.
func (u *user) needs(id string) bool {
	return u.pool.Loaded(id) || u.workspaces.Superseded(id) ||
		slices.ContainsFunc(u.inbox.Entries(), func(entry protocol.InboxEntry) bool { return entry.Session == id })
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
