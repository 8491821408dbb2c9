package replica

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestAPersonalServerStoresOnlyWhatItsUserChanges(t *testing.T) {
	t.Parallel()
	hub := rig.Hub(t)
	desktop, laptop := rig.NewMachine(t, hub), rig.NewMachine(t, hub)
	continued, untouched := saved(t, desktop, "quince"), saved(t, desktop, "rowan")
	server := desktop.Serve()
	connect := func() *tabs.Tab { return tabs.Connect(t, tabs.Client(server.URL, "gho_alice")) }
	tab := connect().Open(untouched.ID).Sees("rowan-answer")
	tab.Open(continued.ID).Ask("<<say in-the-browser>>")

	sync(t, laptop, "pull", server.URL)
	require.Equal(t, []string{continued.ID}, sessionsOf(t, laptop))
	assert.Contains(t, read(t, laptop.SessionDir(continued.ID), "events.jsonl"), `"content":"in-the-browser"`)

	pushed := saved(t, laptop, "sloe")
	sync(t, laptop, "push")
	sync(t, desktop, "push", server.URL)
	requireRecalled(t, tab.Ask, "quince-answer", "in-the-browser")
	sync(t, desktop, "push")
	assert.Len(t, list(connect(), ""), 3)
	assert.ElementsMatch(t, []string{continued.ID, untouched.ID}, sessionsOf(t, desktop), "a pushed session stays out of the home until it is opened")

	require.Zero(t, server.Stop())
	require.NoError(t, os.RemoveAll(desktop.CopilotHome))
	server.Restart()
	tab = connect()
	assert.Len(t, list(tab, ""), 3)
	requireRecalled(t, tab.Open(continued.ID).Ask, "quince-answer", "in-the-browser")

	tab.Open(pushed.ID).Sees("sloe-answer")
	tab.Call(protocol.OpDelete, protocol.SessionArgs{Session: pushed.ID}, nil)
	sync(t, laptop, "push")
	assert.Len(t, list(connect(), ""), 2)
	assert.DirExists(t, laptop.SessionDir(pushed.ID))
}
