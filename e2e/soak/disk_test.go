//go:build linux

package soak

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestAFullDiskIsNamedAndTheTurnIsSavedOnceThereIsRoom(t *testing.T) {
	t.Parallel()
	m := rig.NewMachine(t, rig.Hub(t))
	smallDisk(t, m.CopilotHome)
	tab := tabs.Connect(t, tabs.Client(m.Serve().URL, "gho_alice")).NewChat(protocol.Options{})
	tab.Ask("<<say before>>")
	tab.Send("<<wait full>><<stream 2000 0>>")
	require.NoError(t, m.Hub.Await(t.Context(), "full"))
	queued := tab.Send("<<say after>>")
	free := fill(t, m.CopilotHome)
	m.Hub.Release("full")
	tab.Sees(fakehub.Streamed(2000)).Status(protocol.StatusIdle)
	require.NotNil(t, tab.Session.Problem)
	assert.Contains(t, tab.Session.Problem.Message, "disk is full")
	assert.Equal(t, protocol.KindAssistant, tab.Last().Kind)

	free()
	tab.Do(protocol.OpContinue)
	tab.Finish(queued)
	assert.Equal(t, lines(tab.Items), lines(itemsOf(logOn(m, tab.Session.ID))))
	assert.Len(t, tab.Items, 6)
}

func TestWordsStreamedOnAFullDiskOutliveTheRuntime(t *testing.T) {
	t.Parallel()
	m := rig.NewMachine(t, rig.Hub(t))
	smallDisk(t, m.CopilotHome)
	server := m.Serve()
	tab := tabs.Connect(t, tabs.Client(server.URL, "gho_alice")).NewChat(protocol.Options{})
	tab.Ask("<<say before>>")
	prompt := tab.Send("<<wait full>><<stream 2000 0>><<wait never>>")
	require.Eventually(t, func() bool {
		return slices.ContainsFunc(itemsOf(logOn(m, tab.Session.ID)), func(item protocol.Item) bool { return item.PromptID == prompt.ID })
	}, rig.Patience, 10*time.Millisecond)
	free := fill(t, m.CopilotHome)
	m.Hub.Release("full")
	tab.Sees(fakehub.Streamed(2000))
	for _, p := range server.Tree() {
		if name, _ := p.Name(); strings.HasPrefix(name, "copilot") {
			require.NoError(t, p.Kill())
		}
	}
	assert.Equal(t, fakehub.Streamed(2000), tab.Status(protocol.StatusInterrupted).Last().Text)

	free()
	tab.Finish(tab.Send("<<say after>>"))
	assert.Equal(t, fakehub.Streamed(2000), itemsOf(logOn(m, tab.Session.ID))[3].Text)
}
