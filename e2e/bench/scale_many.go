package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/console"
	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// addShort adds sessions of one turn, oldest first, and returns their ids.
func (m *meter) addShort(count int) []string {
	ids := make([]string, count)
	for n := range ids {
		w := homes.Workspace{Name: fmt.Sprint("Task ", n), Cwd: m.Work}
		s := homes.NewSession(m.b.seed<<32+uint64(n), time.Unix(1_700_000_000+600*int64(n), 0), w)
		require.NoError(m.b, s.Turn("why does the request time out?", fmt.Sprintf("See needle%dx.", n)).Save(m.CopilotHome))
		ids[n] = s.ID
	}
	return ids
}

func manySessions(m *meter, count int) {
	ids := m.addShort(count)
	m.run("first index", "Task 7", "--list", "--search", "needle7x")
	m.run("list", fmt.Sprint("Task ", count-1), "--list")
	m.run("search, rare word", "Task 7", "--list", "--search", "needle7x")
	m.run("search, common word", fmt.Sprint(count, " matches"), "--list", "--search", "request")
	m.run("search, common phrase", fmt.Sprint(count, " matches"), "--list", "--search", `"time out"`)
	m.run("show", "needle7x", "show", ids[7])
	m.run("doctor", fmt.Sprint(count, " sessions with nothing wrong"), "doctor")

	// The CLI's own time to start is not ours.
	bin := m.b.TempDir()
	m.Output("sh", "-c", `printf '#!/bin/sh\necho "$@"\nexec cat\n' > "$0" && chmod +x "$0"`, filepath.Join(bin, "copilot"))
	path := m.Getenv("PATH")
	m.Setenv("PATH=" + bin + ":" + path)
	p := m.picker(fmt.Sprintf("needle%dx", count-1))
	// The first search waits for the look at all files that starts with the first frame, so it comes straight after.
	p.press("first search", "/needle8x"+console.Enter, ids[8], "1 session ")
	p.press("back to all", console.Esc, "Task 10 ")
	p.press("next search", "/needle7x"+console.Enter, ids[7], "1 session ")
	p.press("rename", "r again"+console.Enter, "Renamed 1 session.")
	p.press("resume, up to starting the CLI", console.Enter, "--resume="+ids[7])
	p.quit()
	m.Setenv("PATH=" + path)

	m.run("rename", "Renamed", "rename", ids[7], "Seven")
	m.run("delete", "Deleted", "delete", "--yes", ids[7])
	require.NoDirExists(m.b, m.SessionDir(ids[7]))
	manySessionsServed(m.serve(), ids)
}

func manySessionsServed(s meteredServer, ids []string) {
	list := func(work, search string) protocol.Listing {
		return s.ask[protocol.Listing](work, protocol.OpList, protocol.Query{Search: search, Limit: 90})
	}
	require.Equal(s.b, len(ids)-1, list("first list", "").Total)
	require.Equal(s.b, ids[len(ids)-1], list("list", "").Sessions[0].ID)
	require.Equal(s.b, ids[8], list("search, rare word", "needle8x").Sessions[0].ID)
	require.Equal(s.b, len(ids)-1, list("search, common word", "request").Total)

	one := protocol.SessionArgs{Session: ids[8]}
	require.Equal(s.b, one, s.ask[protocol.SessionArgs]("resolve a prefix", protocol.OpResolve, protocol.SessionArgs{Session: ids[8][:13]}))
	s.order("rename", protocol.OpRename, protocol.RenameArgs{Session: ids[8], Name: "Eight"})
	s.order("pin", protocol.OpMark, protocol.MarkArgs{Session: ids[8], Pinned: new(true)})
	summary := s.ask[protocol.Preview]("preview", protocol.OpPreview, one).Summary
	require.True(s.b, summary.Title == "Eight" && summary.Pinned, "%+v", summary)
	s.measure("resume, up to an answer", func() { require.Equal(s.b, "recalled=true", s.tab.Open(ids[9]).Ask("<<recall needle9x>>")) })
	s.order("delete", protocol.OpDelete, one)
	require.NoDirExists(s.b, s.m.SessionDir(ids[8]))
}

// bulkSessions has what depends on the amount of text, and on the CLI's database.
func bulkSessions(m *meter, count int) {
	sessions, err := homes.Bulk(m.CopilotHome, count, m.b.seed)
	require.NoError(m.b, err)
	newest := sessions[count-1]
	m.run("first index", newest.ID, "--json", "--search", fmt.Sprint("needle", count-1))
	m.run("search, common phrase", "best 30 of", "--list", "--search", `"the request"`)
	require.NoError(m.b, os.Chtimes(filepath.Join(m.CopilotHome, home.StoreFile), time.Now(), time.Now()))
	m.run("list, after the CLI has run", newest.ID[:8], "--list")

	doomed := slices.DeleteFunc(slices.Clone(sessions[:count-1]), func(s *homes.Session) bool { return s.Repository != "acme/service-17" })
	m.run("delete", "Deleted", "delete", "--yes", newest.ID)
	p := m.picker(doomed[len(doomed)-1].ID, "--search", "repo:acme/service-17")
	p.press("delete one in 40", "axy", fmt.Sprintf("Deleted %d sessions.", len(doomed)))
	p.quit()
	require.Len(m.b, listedSessions(m.b, m.Machine, "--list", "0"), count-1-len(doomed))
}

// manySessionsSynced has fewer sessions, as each waits for the disk several times.
func manySessionsSynced(m *meter, count int) { m.syncAll(m.addShort(count)[0], count) }

func (m *meter) syncAll(id string, count int) {
	m.run("first push", fmt.Sprintf(" %d pushed", count), "sync", "push")
	m.say(id)
	m.run("status", " 1 to push", "sync", "status")
	m.run("push of a turn", " 1 pushed", "sync", "push")
	m.Setenv("COPILOT_HOME=" + m.b.TempDir())
	m.run("first pull", fmt.Sprintf(" %d pulled", count), "sync", "pull")
	m.Setenv("COPILOT_HOME=" + m.CopilotHome)
}
