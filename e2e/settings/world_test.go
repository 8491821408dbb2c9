// Package settings tests that what a user sets up reaches the real runtime.
package settings

import (
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

type world struct {
	*rig.Machine
	t      *testing.T
	server *rig.Server
}

func serve(t *testing.T, env ...string) world {
	t.Helper()
	t.Parallel()
	m := rig.NewMachine(t, rig.Hub(t))
	m.Setenv(env...)
	return world{Machine: m, t: t, server: m.Serve()}
}

func (w world) tab() *tabs.Tab { return tabs.Connect(w.t, tabs.Client(w.server.URL, "gho_alice")) }

func (w world) chat() *tabs.Tab { return w.tab().NewChat(protocol.Options{Cwd: w.Work}) }

// change saves a change as the page does.
func (w world) change(tab *tabs.Tab, change protocol.SetupChange) {
	w.t.Helper()
	require.NoError(w.t, tabs.Client(w.server.URL, "gho_alice").JSON(w.t.Context(), http.MethodPatch, "/api/setup", change, &protocol.Setup{}))
	tab.Call(protocol.OpReloadSetup, nil, nil)
}

func (w world) write(dir, name, text string) {
	path := filepath.Join(dir, name)
	require.NoError(w.t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(w.t, os.WriteFile(path, []byte(text), 0o600))
}

// told runs a turn, and returns all that the model was sent.
func (w world) told(tab *tabs.Tab) string {
	w.t.Helper()
	require.Equal(w.t, "ready", tab.Ask("<<say ready>>"))
	requests := w.Hub.Requests("<<say ready>>")
	return string(requests[len(requests)-1].Body)
}

// use has the agent call a tool, allows it, and returns what the agent then says.
func use(tab *tabs.Tab, tool string) string {
	prompt := tab.Send("<<tool " + tool + " {}>>")
	tab.Answer(protocol.Allow)
	tab.Finish(prompt)
	return tab.Last().Text
}

func (w world) inventory(tab *tabs.Tab) (inventory protocol.Inventory) {
	tab.Call(protocol.OpInventory, protocol.DirectoriesArgs{Path: w.Work}, &inventory)
	return inventory
}

func (w world) find(inventory protocol.Inventory, name string) protocol.Found {
	w.t.Helper()
	at := slices.IndexFunc(inventory.Found, func(found protocol.Found) bool { return found.Name == name })
	require.GreaterOrEqual(w.t, at, 0, "%s is not in %v", name, inventory.Found)
	return inventory.Found[at]
}

// countingListener is an https address on loopback, and the number of connections that it has had.
func countingListener(t *testing.T) (string, *atomic.Int32) {
	server, connections := httptest.NewUnstartedServer(http.NotFoundHandler()), new(atomic.Int32)
	server.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
	server.StartTLS()
	t.Cleanup(server.Close)
	return server.URL, connections
}
