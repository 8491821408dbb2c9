package chat

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

func question(tab *tabs.Tab) protocol.Question {
	return tab.Until("a question", func() bool { return len(tab.Session.Questions) > 0 }).Session.Questions[0]
}

func reply(tab *tabs.Tab, reply protocol.Reply) error {
	id := question(tab).ID
	err := tab.Try(protocol.OpReply, protocol.ReplyArgs{Session: tab.Session.ID, ID: id, Reply: reply}, nil)
	if err == nil {
		tab.Until("the question to go", func() bool { return len(tab.Session.Questions) == 0 || tab.Session.Questions[0].ID != id })
	}
	return err
}

func TestAQuestionWaitsForAnyDevice(t *testing.T) {
	w := serve(t)
	first := w.newChat()
	prompt := first.Send(`<<tool ask_user {"question":"Which bird?","choices":["egret","ibis"]}>>`)
	assert.Equal(t, []string{"egret", "ibis"}, question(first).Choices)
	first.Conn.Close()

	tab := w.tab().Open(first.Session.ID)
	assert.Equal(t, protocol.StatusWaiting, tab.Session.Status)
	tabs.RequireCode(t, protocol.CodeInvalid, reply(tab, protocol.Reply{Text: " "}))
	require.NoError(t, reply(tab, protocol.Reply{Text: "ibis"}))
	tab.Finish(prompt)
	assert.Contains(t, tab.Last().Text, "ibis")
}

func TestAnEditedPlanReachesTheAgent(t *testing.T) {
	w := serve(t)
	tab := w.tab().NewChat(protocol.Options{Cwd: w.Work, Mode: protocol.ModePlan})
	id := tab.Session.ID
	file := filepath.Join(w.SessionDir(id), "plan.md")
	const exit = `<<tool exit_plan_mode {"summary":"Feed the birds"}>>`
	prompt := tab.Send(fmt.Sprintf(`<<tool create {"path":%q,"file_text":"- [ ] egret\n"}>>`, file) + exit + exit)
	assert.Equal(t, protocol.QuestionPlan, question(tab).Kind)
	require.NoError(t, reply(tab, protocol.Reply{Text: "Think of the curlew"}))
	question(tab)

	var plan protocol.Plan
	tab.Call(protocol.OpPlan, protocol.SessionArgs{Session: id}, &plan)
	assert.Equal(t, "- [ ] egret\n", plan.Text)
	save := func(text string) error {
		return tab.Try(protocol.OpSavePlan, protocol.SavePlanArgs{Session: id, Plan: protocol.Plan{Text: text, Revision: plan.Revision}}, nil)
	}
	// The stand-in takes its script from the newest message, which will be the edited plan.
	require.NoError(t, save("- [ ] "+fakehub.Bash("touch made")+`<<tool task_complete {"summary":"Fed."}>>`))
	tabs.RequireCode(t, protocol.CodeConflict, save("- [ ] merlin\n"))
	require.NoError(t, reply(tab, protocol.Reply{Mode: protocol.ModeAutopilot}))
	tab.Finish(prompt)

	assert.FileExists(t, filepath.Join(w.Work, "made"))
	assert.Equal(t, protocol.ModeAutopilot, tab.Session.Options.Mode)
	requests := w.hub.Requests("Feed the birds")
	assert.Contains(t, fmt.Sprint(requests[len(requests)-1].ToolResults), "curlew")

	revision := tab.Session.Plan
	require.NoError(t, os.WriteFile(file, []byte("- [ ] nightjar\n"), 0o600))
	tab.Until("the edit on disk", func() bool { return tab.Session.Plan != revision })
	tab.Call(protocol.OpConfigure, protocol.ConfigureArgs{Session: id, Options: protocol.Options{Mode: protocol.ModeAsk}}, nil)
	assert.Equal(t, "recalled=true", tab.Ask("<<recall nightjar>>"))
}

func TestAFleetsAgentsEachHaveAStatusAndOutput(t *testing.T) {
	w := serve(t)
	tab := w.tab().NewChat(protocol.Options{Cwd: w.Work, Mode: protocol.ModeFleet})
	// The sub-agent's script is escaped, so that only the sub-agent's model reads it as one.
	task := func(name string) string {
		return fmt.Sprintf(`<<tool task {"name":%[1]q,"description":%[1]q,"agent_type":"explore","mode":"background","model":"claude-sonnet-4.6",`+
			`"prompt":"\u003c\u003cwait %[1]s\u003e\u003e\u003c\u003csay from %[1]s\u003e\u003e"}>>`, name)
	}
	prompt := tab.Send(task("one") + task("two") + "<<say Dispatched.>>")
	agent := func(name string) protocol.Item {
		return tab.Items[slices.IndexFunc(tab.Items, func(item protocol.Item) bool { return item.Tool != nil && item.Tool.Title == name })]
	}
	tab.Sees("Dispatched.")
	w.hub.Release("two")
	tab.Until("the second to end", func() bool {
		return agent("two").Status == protocol.ItemDone && agent("one").Status == protocol.ItemRunning
	})
	assert.Equal(t, protocol.StatusWorking, tab.Session.Status)
	// Such a name can be set only by letting go of the session.
	require.Error(t, tab.Try(protocol.OpRename, protocol.RenameArgs{Session: tab.Session.ID, Name: `The "fleet"`}, nil))
	// Nothing shows when the main agent comes to rest, so this asks for a while.
	for range 20 {
		require.ErrorContains(t, tab.Try(protocol.OpRewind, protocol.RewindArgs{Session: tab.Session.ID, ID: tab.Items[0].ID}, nil), "Stop it first")
		tabs.RequireCode(t, protocol.CodeConflict, tab.Try(protocol.OpDelete, protocol.SessionArgs{Session: tab.Session.ID}, nil))
		time.Sleep(25 * time.Millisecond)
	}
	w.hub.Release("one")
	tab.Until("the first to end", func() bool { return agent("one").Status == protocol.ItemDone }).Finish(prompt)

	assert.Contains(t, tab.Items[0].Text, prompt.Text)
	for _, name := range []string{"one", "two"} {
		assert.True(t, slices.ContainsFunc(tab.Items, func(item protocol.Item) bool { return item.Text == "from "+name && item.Parent == agent(name).ID }), tab.Lines())
	}
}

func TestForkAndRewindCutAtAPrompt(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	id, made := tab.Session.ID, filepath.Join(w.Work, "made")
	tab.Ask("<<say egr>><<say et>>")
	prompt := tab.Send(fmt.Sprintf(`<<tool create {"path":%q,"file_text":"x"}>><<say ib>><<say is>>`, made))
	tab.Answer(protocol.Allow)
	tab.Finish(prompt)
	second := tab.Items[2].ID
	w.server.Stop()
	w.server.Restart()

	var fork protocol.SessionArgs
	tab = w.tab().Open(id)
	tab.Call(protocol.OpFork, protocol.TargetArgs{Session: id, ID: second}, &fork)
	forked := w.tab().Open(fork.Session)
	assert.Contains(t, forked.Session.Title, "(fork)")
	assert.Equal(t, "recalled=truerecalled=false", forked.Ask("<<recall egret>><<recall ibis>>"))

	tab.Call(protocol.OpRewind, protocol.RewindArgs{Session: id, ID: second, Files: true}, nil)
	tab.Until("the shorter transcript", func() bool { return len(tab.Items) == 2 })
	assert.NoFileExists(t, made)
	assert.Equal(t, "recalled=truerecalled=false", tab.Ask("<<recall egret>><<recall ibis>>"))
}

func TestAForkThatCannotTakeTheWorkAlongLeavesNoCopy(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	tab.Ask("<<say egret>>")
	folder := w.SessionDir(tab.Session.ID)
	require.NoError(t, os.Mkdir(filepath.Join(folder, protocol.ChangesFile), 0o700))

	require.Error(t, tab.Try(protocol.OpFork, protocol.TargetArgs{Session: tab.Session.ID}, nil))
	logs, err := filepath.Glob(filepath.Join(w.SessionDir("*"), "events.jsonl"))
	require.NoError(t, err)
	assert.Equal(t, []string{filepath.Join(folder, "events.jsonl")}, logs)
}

func TestCostContextAndCompaction(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	session := protocol.SessionArgs{Session: tab.Session.ID}
	tab.Ask(fakehub.Bash("echo one") + "<<stream 500 0>>")
	tab.Ask("second")
	require.NotNil(t, tab.Session.Window)
	assert.Less(t, tab.Session.Window.Used, tab.Session.Window.Limit)
	w.server.Stop()
	w.server.Restart()

	tab = w.tab().Open(session.Session)
	assert.NotNil(t, tab.Session.Window)
	var usage protocol.Usage
	tab.Call(protocol.OpUsage, session, &usage)
	assert.Equal(t, protocol.Cost{InputTokens: 300, OutputTokens: 30, PremiumRequests: 2}, usage.Total)
	assert.Equal(t, protocol.TurnCost{Prompt: "second", Cost: protocol.Cost{InputTokens: 100, OutputTokens: 10, PremiumRequests: 1}}, usage.Turns[1])
	var quota protocol.Quota
	tab.Call(protocol.OpQuota, nil, &quota)
	assert.Equal(t, protocol.Quota{Used: 60, Allowance: 300, ResetsOn: quota.ResetsOn}, quota)
	assert.Regexp(t, `^\d{4}-\d\d-01$`, quota.ResetsOn)

	tab.Do(protocol.OpCompact)
	tab.Sees("summarised").Status(protocol.StatusIdle)
	assert.Equal(t, "recalled=false", tab.Ask("<<recall w499>>"))
}
