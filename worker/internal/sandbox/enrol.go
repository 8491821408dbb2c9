package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// Box readies a user's folder and returns their box. What belongs to an account that they deleted is removed.
func (t *Team) Box(ctx context.Context, tenant Tenant) (*Box, error) {
	if err := t.admit(tenant.ID); err != nil {
		return nil, err
	}
	m, err := claim(ctx, t.folder(tenant.ID))
	if err != nil {
		return nil, err
	}
	if err := t.prepare(m, tenant.Account); err != nil {
		m.release()
		return nil, fmt.Errorf("preparing %s: %w", m.dir, err)
	}
	b := &Box{
		Home: filepath.Join(m.dir, homeDir), Copilot: home.Home{Dir: filepath.Join(m.dir, copilotDir), Confined: true},
		State: filepath.Join(m.dir, stateDir), tenant: tenant, member: m,
	}
	b.Start, b.Workspaces = b.Home, filepath.Join(b.Home, "workspaces")
	if err := b.openGateway(t.config.GitHub.ServerURL); err != nil {
		m.release()
		return nil, err
	}
	if err := t.furnish(b); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// admit makes a user's folder. Where users would share a uid, the first folder binds the worker for good.
func (t *Team) admit(id int64) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.Solo() && slices.ContainsFunc(t.Users(), func(other int64) bool { return other != id }) {
		return protocol.Errorf(protocol.CodeConflict, "This worker cannot keep users apart, and belongs to someone else. "+
			"Ask the operator to add a worker to HANGAR_WORKER_URLS, or to run this one as root on Linux.")
	}
	return os.MkdirAll(t.folder(id), 0o700)
}

func (t *Team) prepare(m *member, account string) error {
	if m.record.Version != 0 && m.record.Account != account {
		if err := m.wipe(); err != nil {
			return err
		}
	}
	if err := t.enrol(m, account); err != nil {
		return err
	}
	m.plan = t.plan
	if !t.Solo() {
		m.plan.UID = m.record.UID
	}
	// With nothing of the user's running, nothing can change under the steps that follow.
	sweepUID(m.plan.UID)
	if err := m.remove(tempDir, mountedTempDir, setupDir); err != nil {
		return err
	}
	for _, name := range []string{homeDir, copilotDir, tempDir, setupDir, stateDir} {
		if err := os.MkdirAll(filepath.Join(m.dir, name), 0o700); err != nil {
			return err
		}
	}
	for _, name := range []string{homeDir, copilotDir, tempDir} {
		dir := filepath.Join(m.dir, name)
		m.plan.Own = append(m.plan.Own, dir)
		if err := give(dir, m.plan.UID); err != nil {
			return err
		}
	}
	if t.Solo() {
		return nil
	}
	return errors.Join(os.Chown(m.dir, 0, m.plan.UID), os.Chmod(m.dir, 0o710))
}

// enrol records the account, and gives it a uid that it then keeps.
func (t *Team) enrol(m *member, account string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	before := m.record
	m.record.Account = account
	for !t.Solo() && m.record.UID == 0 {
		uid := freshUID()
		taken := slices.ContainsFunc(t.Users(), func(id int64) bool {
			other, _ := readRecord(t.folder(id)) // A damaged record's user is not served.
			return other.UID == uid
		})
		if !taken && len(processesOf(uid)) == 0 {
			m.record.UID = uid
		}
	}
	if m.record == before && before.Version != 0 {
		return nil
	}
	return m.save()
}

// give makes a folder private to a uid. One that came from a backup, or from a worker that had no uids to
// give, has another owner all the way down.
func give(dir string, uid int) error {
	info, err := os.Stat(dir)
	if err == nil && uid != 0 && owner(info) != uid {
		err = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || path == dir {
				return err
			}
			return os.Lchown(path, uid, uid)
		})
		if err == nil {
			err = os.Chown(dir, uid, uid) // Last, so that it says that the rest is done.
		}
	}
	return errors.Join(err, os.Chmod(dir, 0o700))
}
