package replica_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/synchub"
	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/replica"
)

const id = "session-A"

var (
	push = replica.Run{Push: true}
	pull = replica.Run{Pull: true}
	both = replica.Run{Push: true, Pull: true}
)

// device is a home with its replica.
type device struct {
	*replica.Replica
	t       *testing.T
	options replica.Options
}

func newDevice(t *testing.T, hub *synchub.Hub, worker bool) *device {
	d := &device{t: t, options: replica.Options{Home: home.Home{Dir: t.TempDir()}, Client: hub.Client(), Worker: worker, Disposable: worker, RetryDelay: time.Microsecond}}
	d.forget()
	return d
}

func laptops(t *testing.T) (hub *synchub.Hub, a, b *device) {
	t.Parallel()
	hub = synchub.OnDisk(t)
	return hub, newDevice(t, hub, false), newDevice(t, hub, false)
}

// share gives both devices the same session.
func share(a, b *device) {
	a.write(id, home.WorkspaceFile, "id: "+id+"\nname: Shared\n")
	a.say(id, "first")
	a.sync(push)
	b.sync(pull)
}

// forget loses the state of sync.
func (d *device) forget() {
	d.options.StateDir = d.t.TempDir()
	opened, err := replica.Open(d.options)
	require.NoError(d.t, err)
	d.t.Cleanup(func() { require.NoError(d.t, opened.Close()) })
	d.Replica = opened
}

func (d *device) sync(run replica.Run) []replica.Outcome {
	d.t.Helper()
	outcomes, err := d.Sync(d.t.Context(), run)
	require.NoError(d.t, err)
	require.NoError(d.t, replica.Failures(outcomes))
	return outcomes
}

func (d *device) path(id, name string) string {
	return filepath.Join(d.options.Home.Dir, home.SessionsDir, id, name)
}

func (d *device) write(id, name, text string) {
	require.NoError(d.t, os.MkdirAll(filepath.Dir(d.path(id, name)), 0o700))
	require.NoError(d.t, os.WriteFile(d.path(id, name), []byte(text), 0o600))
}

// read returns "" for a missing file.
func (d *device) read(id, name string) string {
	text, _ := os.ReadFile(d.path(id, name))
	return string(text)
}

func (d *device) log(id string) string { return d.read(id, home.LogFile) }

func event(words string) string {
	return fmt.Sprintf(`{"type":"user.message","data":{"content":%q},"id":"e-%.20s","timestamp":"2026-06-01T00:00:00.000Z"}`+"\n", words, words)
}

func (d *device) say(id, words string) { d.appendLog(id, event(words)) }

func (d *device) appendLog(id, text string) {
	require.NoError(d.t, os.MkdirAll(d.path(id, ""), 0o700))
	log, err := os.OpenFile(d.path(id, home.LogFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	require.NoError(d.t, err)
	_, err = log.WriteString(text)
	require.NoError(d.t, err)
	require.NoError(d.t, log.Close())
}

// hold makes a session live.
func (d *device) hold(id string) (release func()) {
	lock := fmt.Sprintf("inuse.%d.lock", os.Getpid())
	d.write(id, lock, fmt.Sprint(os.Getpid()))
	return func() { require.NoError(d.t, os.Remove(d.path(id, lock))) }
}

func (d *device) ids() []string {
	ids, err := d.options.Home.IDs()
	require.NoError(d.t, err)
	return ids
}

func (d *device) edit(id string, change func(*home.Session) error) {
	session, err := d.options.Home.Open(id)
	require.NoError(d.t, err)
	defer session.Close()
	require.NoError(d.t, change(session))
}

func (d *device) title(id string) string {
	w, err := home.ParseWorkspace([]byte(d.read(id, home.WorkspaceFile)))
	require.NoError(d.t, err)
	return w.Title(id, "")
}

func (d *device) files(id string) map[string]string {
	files := map[string]string{}
	require.NoError(d.t, fs.WalkDir(os.DirFS(d.path(id, "")), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = d.read(id, name)
		}
		return err
	}))
	return files
}

// blobs counts the session data in the bucket.
func blobs(t *testing.T, hub *synchub.Hub) (n int) {
	for entry, err := range hub.Bucket.List(t.Context(), "users/") {
		require.NoError(t, err)
		if strings.Contains(entry.Key, "/data/") {
			n++
		}
	}
	return n
}

// age makes a log look last written some time ago.
func (d *device) age(id string, by time.Duration) {
	then := time.Now().Add(-by)
	require.NoError(d.t, os.Chtimes(d.path(id, home.LogFile), then, then))
}

// sameBytes compares by hash, so that a failure does not print megabytes.
func sameBytes(t *testing.T, a, b string) {
	t.Helper()
	require.Equal(t, frame.Hash([]byte(a)), frame.Hash([]byte(b)))
}

// dropped returns what the server keeps aside of a session.
func (d *device) dropped(id string) string {
	var events strings.Builder
	require.NoError(d.t, d.Dropped(d.t.Context(), id, &events))
	return events.String()
}
