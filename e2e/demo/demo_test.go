package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestTheTourFixesTheSampleBug(t *testing.T) {
	t.Parallel()
	m := newMachine(t)

	_, answer := m.Prompt("hello")
	require.Contains(t, answer, "scripted model")
	require.Contains(t, answer, "Both tests pass")
	require.Contains(t, m.Output("git", "diff"), "+"+fix)
}

func TestEveryModeHasAScript(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	server := m.Serve()
	chat := func(mode protocol.Mode) *tabs.Tab {
		return tabs.Connect(t, tabs.Client(server.URL, "gho_alice")).NewChat(protocol.Options{Cwd: m.Work, Mode: mode})
	}
	reply := func(tab *tabs.Tab, reply protocol.Reply) {
		id := tab.Until("a question", func() bool { return len(tab.Session.Questions) > 0 }).Session.Questions[0].ID
		tab.Call(protocol.OpReply, protocol.ReplyArgs{Session: tab.Session.ID, ID: id, Reply: reply}, nil)
		tab.Until("it to go", func() bool { return len(tab.Session.Questions) == 0 || tab.Session.Questions[0].ID != id })
	}

	fleet, asking, planning := chat(protocol.ModeFleet), chat(protocol.ModeAsk), chat(protocol.ModePlan)
	fleet.Send("hello")
	asking.Send("Question")
	prompt := planning.Send("hello")
	reply(asking, protocol.Reply{Text: "To the even cent"})
	asking.Sees("> User selected: To the even cent")
	for _, finding := range findings {
		fleet.Sees(finding[1])
	}
	fleet.Sees("An agent has reported back")
	reply(planning, protocol.Reply{Text: "Fewer steps"})
	reply(planning, protocol.Reply{Mode: protocol.ModeAutopilot})
	planning.Sees("Both tests pass").Finish(prompt)
	require.NotEmpty(t, planning.Session.Plan)

	autopilot := chat(protocol.ModeAutopilot)
	autopilot.Ask("hello")
	require.Contains(t, autopilot.Last().Text, "Both tests pass")
}
