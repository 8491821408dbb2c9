package main

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/console"
	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/internal/protocol"
)

func longSession(m *meter, turns int) {
	session, err := homes.Long(m.CopilotHome, turns, m.b.seed)
	require.NoError(m.b, err)
	m.oneSession(session, func(s meteredServer) {
		require.Equal(m.b, turns, bytes.Count(s.export(session.ID), []byte("\n## You\n")))
		items := len(s.tab.Items)
		s.measure("page back through all of it", func() {
			for page := (protocol.Page{Before: s.tab.Before}); page.Before != ""; items += len(page.Items) {
				args := protocol.HistoryArgs{Session: session.ID, Before: page.Before}
				page = protocol.Page{}
				s.tab.Call(protocol.OpHistory, args, &page)
			}
		})
		require.Equal(m.b, 3*turns-1, items)
		// The first pages are cheaper than the rest, as the page does not hold all the rows that it will yet.
		from := turns - 100
		s.draw("pageBack", map[string]any{
			"title": session.Name, "last": homes.LastAnswer, "from": fmt.Sprintf("turn%d ", from), "to": fmt.Sprintf("turn%d ", from-turns/10),
		}, "open", "scroll back 100 turns", "scroll on through a tenth")
	})
}

func largeOutput(m *meter, megabytes int) {
	const line = "ok  \texample.com/pkg\t0.01s <cached>\n"
	// This is past what a row carries, and within what "Show all" does.
	const further = "a line further in\n"
	output := strings.Repeat(line, 1000) + further + strings.Repeat(line, megabytes<<20/len(line))
	session := homes.NewSession(m.b.seed, time.Now(), homes.Workspace{Name: "A long session"})
	session.Turn("turn1 test", homes.LastAnswer, homes.Shell("make test", output))
	m.oneSession(session, func(s meteredServer) {
		require.True(m.b, bytes.Contains(s.export(session.ID), []byte(output)), "the export has all of the output")
		item := s.ask[protocol.Item]("show all", protocol.OpOutput, protocol.TargetArgs{Session: session.ID, ID: s.tab.Items[1].ID})
		require.Positive(m.b, strings.Index(item.Text, further), "show all has more than the row")
		s.draw("showAll", map[string]any{"title": session.Name, "last": homes.LastAnswer, "wanted": further}, "open", "show all")
	})
}

// oneSession measures all that can be done with a session. more is given a server that has it open.
func (m *meter) oneSession(session *homes.Session, more func(meteredServer)) {
	id := session.ID
	session.Cwd = m.Work
	require.NoError(m.b, session.Save(m.CopilotHome))
	m.run("first index", session.Name, "--list", "--search", "turn1")
	p := m.picker(homes.LastAnswer)
	p.press("open the transcript", "v", "q back")
	p.press("find what is not there", "/нигде"+console.Enter, "No match")
	p.quit()
	m.run("show the last turn", homes.LastAnswer, "show", id, "--tail", "1")
	for _, format := range []string{"md", "json", "html"} {
		m.run("export as "+format, homes.LastAnswer, "show", id, "--format", format)
	}
	m.run("doctor", "nothing wrong", "doctor", id)

	s, one := m.serve(), protocol.SessionArgs{Session: id}
	recent := s.ask[protocol.Preview]("preview", protocol.OpPreview, one).Recent
	require.Equal(m.b, homes.LastAnswer, recent[len(recent)-1].Text)
	s.measure("open", func() { s.tab.Open(id).Sees(homes.LastAnswer) })
	require.NotEmpty(m.b, s.ask[protocol.Usage]("usage", protocol.OpUsage, one).Turns)
	more(s)
	s.order("rename", protocol.OpRename, protocol.RenameArgs{Session: id, Name: "Renamed"})
	s.tab.Until("the new name", func() bool { return s.tab.Session.Title == "Renamed" })
	s.measure("resume, up to an answer", func() { s.tab.Send("<<say resumed>>"); s.tab.Sees("resumed") })
	s.Stop()

	m.syncAll(id, 1)
	m.run("delete", "Deleted", "delete", "--yes", id)
	require.NoDirExists(m.b, m.SessionDir(id))
}
