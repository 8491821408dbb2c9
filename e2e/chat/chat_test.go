// Package chat tests the worker through its socket, with the real binary and the real runtime.
package chat

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

type world struct {
	*rig.Machine
	t      *testing.T
	hub    *fakehub.Hub
	server *rig.Server
}

func serve(t *testing.T, env ...string) world {
	t.Helper()
	t.Parallel()
	hub := rig.Hub(t)
	m := rig.NewMachine(t, hub)
	m.Setenv(env...)
	return world{Machine: m, t: t, hub: hub, server: m.Serve()}
}

// onANewServer is Restart for a test with no tab open. Only a connection that a server ends keeps its port from
// being given to another test meanwhile.
func (w world) onANewServer() world {
	w.server.Kill()
	w.server = w.Serve()
	return w
}

func (w world) tab() *tabs.Tab { return tabs.Connect(w.t, tabs.Client(w.server.URL, "gho_alice")) }

func (w world) newChat() *tabs.Tab { return w.tab().NewChat(protocol.Options{Cwd: w.Work}) }

func TestATurnLooksTheSameLiveAndFromTheLog(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	script := "<<think Let me see.>><<say Looking.>>" + fakehub.Bash("echo out; exit 3") + "<<stream 50 0>>"
	tab.Ask(script)

	want := []string{"user done " + script, "reasoning done Let me see.", "assistant done Looking.", "tool failed out\n", "assistant done " + fakehub.Streamed(50)}
	assert.Equal(t, want, tab.Lines())
	assert.Equal(t, "echo out; exit 3", tab.Items[3].Tool.Command)
	assert.Equal(t, new(3), tab.Items[3].Tool.ExitCode)

	w.server.Stop()
	w.server.Restart()
	assert.Equal(t, want, w.tab().Open(tab.Session.ID).Lines())
	assert.NoFileExists(t, filepath.Join(w.SessionDir(tab.Session.ID), "hangar-journal.jsonl"))
}

func TestTheCLIAndTheBrowserTakeTurnsOnOneSession(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	tab.Ask("<<say osprey>>")

	assert.Contains(t, w.Resume(tab.Session.ID, "<<recall osprey>><<say  kestrel>>"), "recalled=true")
	tab.Sees("kestrel").Until("the CLI to let go", func() bool { return tab.Session.HeldBy == "" })
	assert.Equal(t, "recalled=true", tab.Ask("<<recall kestrel>>"))
}

func TestASessionInATerminalIsFollowedAndNotWritten(t *testing.T) {
	w := serve(t)
	id, _ := w.Prompt("<<say first>>")
	tab := w.tab().Open(id)
	w.Start(rig.CLI(t), "--resume="+id, "-p", "<<wait terminal>><<say second>>")
	tab.Until("the terminal's prompt", func() bool { return tab.Session.HeldBy != "" && tab.Last().Kind == protocol.KindUser })

	prompt := protocol.PromptArgs{Session: id, Prompt: protocol.Prompt{ID: "p", Text: "me too"}}
	tabs.RequireCode(t, protocol.CodeConflict, tab.Try(protocol.OpPrompt, prompt, nil))
	w.hub.Release("terminal")
	tab.Sees("second").Until("the CLI to let go", func() bool { return tab.Session.HeldBy == "" })
	assert.Equal(t, "recalled=true", tab.Ask("<<recall second>>"))
}

func TestFollowUpsWaitTheirTurnAndCanBeWithdrawn(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	tab.Send("<<wait first>><<say one>>")
	withdrawn, last := tab.Send("<<say two>>"), tab.Send("<<say three>>")
	tab.Until("the queue", func() bool { return len(tab.Items) == 1 && len(tab.Session.Queue) == 2 })
	tab.Call(protocol.OpUnqueue, protocol.TargetArgs{Session: tab.Session.ID, ID: withdrawn.ID}, nil)
	w.hub.Release("first")
	tab.Finish(last)

	assert.Equal(t, []string{"user done <<wait first>><<say one>>", "assistant done one", "user done <<say three>>", "assistant done three"}, tab.Lines())
}

func TestStopKeepsWhatWasSaidAndHoldsTheQueue(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	tab.Send("<<think Hmm.>><<say Half an answer>><<wait never>>")
	next := tab.Send("<<say later>>")
	tab.Sees("Half an answer").Do(protocol.OpStop)
	tab.Status(protocol.StatusIdle)
	assert.Equal(t, []protocol.Prompt{next}, tab.Session.Queue)

	tab.Do(protocol.OpContinue)
	tab.Finish(next)
	assert.Equal(t, []string{"assistant interrupted Half an answer", "user done <<say later>>", "assistant done later"}, tab.Lines()[2:])
	w.server.Stop()
	w.server.Restart()
	assert.Equal(t, tab.Lines()[2:], w.tab().Open(tab.Session.ID).Lines()[2:])
}

func TestACommandLeftRunningDoesNotHoldUpTheNextPrompt(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	prompt := tab.Send(`<<tool bash {"command":"touch up; sleep 600","description":"Serve","mode":"async"}>><<say Serving.>>`)
	tab.Answer(protocol.Allow)
	tab.Finish(prompt)
	assert.Equal(t, "next", tab.Ask("<<say next>>"))
}

func TestSessionsRunAtOnce(t *testing.T) {
	w := serve(t)
	slow := w.newChat()
	prompt := slow.Send("<<wait slow>><<say slow>>")
	assert.Equal(t, "quick", w.newChat().Ask("<<say quick>>"))
	w.hub.Release("slow")
	slow.Finish(prompt)
	assert.Equal(t, "slow", slow.Last().Text)
}

func TestModelEffortAndDirectoryChangeMidConversation(t *testing.T) {
	w := serve(t)
	var models protocol.Models
	tab := w.tab()
	tab.Call(protocol.OpModels, nil, &models)
	require.GreaterOrEqual(t, len(models.Models), 2)
	first, second := models.Models[len(models.Models)-1], models.Models[len(models.Models)-2]
	tab.NewChat(protocol.Options{Cwd: w.Work, Model: first.ID})
	assert.Equal(t, "model="+first.ID, tab.Ask("<<model>>"))

	elsewhere := t.TempDir()
	options := protocol.Options{Model: second.ID, Effort: "high", Cwd: elsewhere, Mode: protocol.ModeAsk}
	tab.Call(protocol.OpConfigure, protocol.ConfigureArgs{Session: tab.Session.ID, Options: options}, nil)
	assert.Equal(t, "model="+second.ID, tab.Ask(fakehub.Bash("pwd")+"<<model>>"))
	assert.Contains(t, tab.Lines(), "tool done "+elsewhere+"\n")
	assert.Equal(t, "high", w.hub.Requests("pwd")[0].Effort)

	w.server.Stop()
	w.server.Restart()
	assert.Equal(t, options, w.tab().Open(tab.Session.ID).Session.Options)
}

func TestADraftKeepsTheDirectoryChosenLast(t *testing.T) {
	w := serve(t)
	tab := w.tab().NewChat(protocol.Options{Cwd: t.TempDir()})
	awaitFile(t, filepath.Join(w.SessionDir(tab.Session.ID), "workspace.yaml"))
	w.Output("git", "init", "--initial-branch=topic")
	tab.Call(protocol.OpConfigure, protocol.ConfigureArgs{Session: tab.Session.ID, Options: protocol.Options{Cwd: w.Work}}, nil)
	prompt := protocol.Prompt{ID: "p", Text: "hello"}
	tab.Call(protocol.OpPrompt, protocol.PromptArgs{Session: tab.Session.ID, Prompt: prompt, New: &protocol.Options{}}, nil)
	tab.Finish(prompt)

	w.server.Stop()
	w.server.Restart()
	session := w.tab().Open(tab.Session.ID).Session
	assert.Equal(t, w.Work, session.Options.Cwd)
	assert.Equal(t, "topic", session.Branch)
}

func awaitFile(t *testing.T, path string) {
	t.Helper()
	require.Eventually(t, func() bool { _, err := os.Stat(path); return err == nil }, time.Minute, 10*time.Millisecond)
}

func TestAMissingDirectoryIsAskedFor(t *testing.T) {
	w := serve(t)
	gone := t.TempDir()
	tab := w.tab().NewChat(protocol.Options{Cwd: gone})
	tab.Ask("<<say one>>")
	w.server.Stop()
	require.NoError(t, os.Remove(gone))
	w.server.Restart()

	tab = w.tab().Open(tab.Session.ID)
	prompt := tab.Send(fakehub.Bash("pwd"))
	tab.Until("the problem", func() bool { return tab.Session.Problem != nil })
	assert.Equal(t, protocol.CodeNoDirectory, tab.Session.Problem.Code)
	tab.Call(protocol.OpConfigure, protocol.ConfigureArgs{Session: tab.Session.ID, Options: protocol.Options{Cwd: w.Work}}, nil)
	tab.Finish(prompt)
	assert.Contains(t, tab.Lines(), "tool done "+w.Work+"\n")
}

func TestTheAgentsShellSeesNoSecret(t *testing.T) {
	w := serve(t, "SESSION_SECRET="+strings.Repeat("canary", 8), "DATABASE_PASSWORD=canary")
	tab := w.tab().NewChat(protocol.Options{Mode: protocol.ModeAutopilot})
	tab.Ask(fakehub.Bash("env") + `<<tool task_complete {"summary":"All done."}>>`)
	env := tab.Items[1].Text
	assert.Contains(t, env, "PATH=")
	assert.NotContains(t, env, "canary")
	assert.NotContains(t, env, "gho_")
	assert.Contains(t, tab.Lines(), "assistant done All done.")
}

func TestALongSessionOpensAtItsEndAndPagesBack(t *testing.T) {
	w := serve(t)
	long, err := homes.Long(w.CopilotHome, 300, 1)
	require.NoError(t, err)
	tab := w.tab().Open(long.ID)
	assert.Less(t, len(tab.Items), 100)

	items := tab.Items
	for before := tab.Before; before != ""; {
		var page protocol.Page
		tab.Call(protocol.OpHistory, protocol.HistoryArgs{Session: long.ID, Before: before}, &page)
		items, before = append(page.Items, items...), page.Before
	}
	prompts := map[string]int{}
	for _, item := range items {
		if item.Kind == protocol.KindUser {
			prompts[item.ID]++
			require.Equal(t, 1, prompts[item.ID])
		}
	}
	assert.Len(t, prompts, 300)
}

func TestASessionWithoutALogContinuesFromItsPlan(t *testing.T) {
	w := serve(t)
	dir := w.SessionDir("planned")
	require.NoError(t, os.MkdirAll(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "workspace.yaml"), []byte("id: planned\nname: Ledger\nuser_named: true\ncwd: "+w.Work+"\n"), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "plan.md"), []byte("- [ ] feed the albatross\n"), 0o600))

	for range 2 {
		tab := w.tab().Open("planned")
		assert.Contains(t, tab.Session.Notice, "plan")
		assert.Equal(t, "recalled=true", tab.Ask("<<recall feed the albatross>>"))
		assert.Equal(t, "Ledger", tab.Session.Title)
		w.server.Stop()
		w.server.Restart()
	}
}

func TestAnUnusedDraftLeavesNothingBehind(t *testing.T) {
	w := serve(t)
	dir := w.SessionDir(w.newChat().Session.ID)
	awaitFile(t, dir)
	w.server.Stop()
	assert.NoDirExists(t, dir)
}

func TestALongRunHoldsOnlyItsEndAndLosesNothing(t *testing.T) {
	w := serve(t)
	first := w.newChat()
	for range 8 {
		first.Ask("<<say " + strings.Repeat("word ", 1900) + ">><<say Done.>>")
	}
	second := w.tab().Open(first.Session.ID)
	assert.Less(t, len(second.Items), len(first.Items))
	var earlier protocol.Page
	second.Call(protocol.OpHistory, protocol.HistoryArgs{Session: first.Session.ID, Before: second.Before}, &earlier)
	second.Items = append(earlier.Items, second.Items...)
	assert.Equal(t, first.Lines(), second.Lines())
}
