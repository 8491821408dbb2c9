//go:build linux

package replica

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/cloud"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestATeamsWorkerEvictsAnUnusedSessionWhichThenGoesOn(t *testing.T) {
	t.Parallel()
	c := cloud.AzureWith(t, cloud.Options{Env: []string{"SESSION_POOL_TTL_MS=100"}})
	connect := func() *tabs.Tab { return tabs.Connect(t, tabs.Client(c.URL, "gho_alice")) }
	tab := connect().NewChat(protocol.Options{})
	tab.Ask("<<say quince>>")
	tab.Do(protocol.OpLook)
	id, before := tab.Session.ID, list(tab, "")[0]
	tab.NewChat(protocol.Options{}).Ask("<<say unread>>")
	unread := tab.Session.ID
	tab.NewChat(protocol.Options{})
	user := filepath.Join(c.WorkerData(), "users", strconv.FormatInt(c.Hub.UserID("alice"), 10))
	folder := func(id string) string { return filepath.Join(user, "copilot", "session-state", id) }
	eventually(t, "the runtime to let go, and the inbox to be saved", func() bool {
		locks, _ := filepath.Glob(filepath.Join(folder(id), "inuse.*.lock"))
		others, _ := filepath.Glob(filepath.Join(folder(unread), "inuse.*.lock"))
		files, _ := filepath.Glob(filepath.Join(user, "state", "inbox-*.json"))
		inbox, _ := os.ReadFile(strings.Join(files, ""))
		return len(locks)+len(others) == 0 && strings.Contains(string(inbox), unread) && !strings.Contains(string(inbox), id)
	})

	c.RestartWorker()
	// The unread one is the older, so it would have gone first.
	for id, age := range map[string]time.Duration{id: 25 * time.Hour, unread: 26 * time.Hour} {
		then := time.Now().Add(-age)
		require.NoError(t, os.Chtimes(folder(id), then, then))
	}
	tab = connect()
	eventually(t, "the eviction", func() bool {
		found := list(tab, "quince")
		return len(found) == 1 && found[0].Remote
	})
	assert.NoDirExists(t, folder(id))
	assert.DirExists(t, folder(unread), "it is in the inbox")
	assert.Equal(t, before.Turns, list(tab, "quince")[0].Turns)
	requireRecalled(t, tab.Open(id).Sees("quince").Ask, "quince")
}
