// Package replica tests the worker as a replica of storage, with the real binaries, runtime and CLI.
package replica

import (
	"crypto/sha256"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/synchub"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

func newCloud(t *testing.T) *synchub.Cloud {
	t.Parallel()
	return synchub.NewCloud(t)
}

func sync(t *testing.T, m *rig.Machine, args ...string) {
	t.Helper()
	m.Output(rig.Hangar(t), append([]string{"sync"}, args...)...)
}

func sh(m *rig.Machine, script string) string { return m.Output("sh", "-ec", script) }

// run has the agent run a command, which the user allows, and returns its output.
func run(tab *tabs.Tab, command string) string {
	prompt := tab.Send(fakehub.Bash(command+"; touch $(git rev-parse --git-dir)/ran") + "<<say Done.>>")
	tab.Answer(protocol.Allow)
	tab.Finish(prompt)
	return tab.Items[len(tab.Items)-2].Text
}

// requireRecalled checks that the model was given the texts as history when it was sent the last prompt.
func requireRecalled(t *testing.T, ask func(prompt string) string, texts ...string) {
	t.Helper()
	var prompt string
	for _, text := range texts {
		prompt += "<<recall " + text + ">>"
	}
	answer := ask(prompt)
	require.Equal(t, len(texts), strings.Count(answer, "recalled=true"), "%q was answered with %q", prompt, answer)
}

func list(tab *tabs.Tab, search string) []protocol.Summary {
	var listing protocol.Listing
	tab.Call(protocol.OpList, protocol.Query{Search: search}, &listing)
	return listing.Sessions
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !condition(); time.Sleep(100 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "waiting for %s", what)
	}
}

func sessionsOf(t *testing.T, m *rig.Machine) []string {
	ids, err := home.Home{Dir: m.CopilotHome}.IDs()
	require.NoError(t, err)
	return ids
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return string(text)
}

func TestASessionGoesFromLaptopToBrowserToLaptop(t *testing.T) {
	cloud := newCloud(t)
	a := cloud.Laptop()
	id, _ := a.Prompt("<<say apple>>")
	sync(t, a, "push")

	first := cloud.Worker()
	tab := first.Tab().Open(id).Sees("apple")
	assert.Equal(t, "banana", tab.Ask("<<say banana>>"))
	first.Kill()

	tab = cloud.Worker().Tab().Open(id).Sees("banana")
	requireRecalled(t, tab.Ask, "apple", "banana")
	tab.Ask("<<say cherry>>")

	b := cloud.Laptop()
	sync(t, b, "pull")
	requireRecalled(t, func(prompt string) string { return b.Resume(id, prompt+"<<say damson>>") }, "apple", "banana", "cherry")

	// The worker's runtime still has the session loaded, with the history from before the laptop's turn.
	sync(t, b, "push")
	requireRecalled(t, tab.Ask, "apple", "cherry", "damson")
	sync(t, b, "pull")
	assert.Equal(t, []string{id}, sessionsOf(t, b), "taking turns makes no fork")
}

func TestStoredSessionsAreListedFoundAndChangedWithoutTheirLogs(t *testing.T) {
	cloud := newCloud(t)
	laptop := cloud.Laptop()
	var ids []string
	for _, word := range []string{"quince", "rowan", "sloe", "tamarind"} {
		ids = append(ids, saved(t, laptop, word).ID)
	}
	sync(t, laptop, "push")
	worker := cloud.Worker()
	tab := worker.Tab()
	require.Len(t, list(tab, ""), 4)
	eventually(t, "the search text", func() bool { return len(list(tab, "rowan-answer")) == 1 })
	var resolved protocol.SessionArgs
	tab.Call(protocol.OpResolve, protocol.SessionArgs{Session: ids[0][:8]}, &resolved)
	assert.Equal(t, ids[0], resolved.Session)
	assert.Empty(t, sessionsOf(t, worker.Machine))

	var preview protocol.Preview
	tab.Call(protocol.OpPreview, protocol.SessionArgs{Session: ids[0]}, &preview)
	assert.Equal(t, "quince-answer", preview.Recent[1].Text)
	tab.Call(protocol.OpRename, protocol.RenameArgs{Session: ids[1], Name: "Renamed"}, nil)
	tab.Call(protocol.OpMark, protocol.MarkArgs{Session: ids[2], Pinned: new(true)}, nil)
	tab.Call(protocol.OpDelete, protocol.SessionArgs{Session: ids[3]}, nil)
	tab.Call(protocol.OpExport, protocol.ExportArgs{Session: ids[0], Format: "md"}, new(protocol.Download))
	tab.Call(protocol.OpDelete, protocol.SessionArgs{Session: ids[0]}, nil)
	assert.ElementsMatch(t, ids[1:3], sessionsOf(t, worker.Machine))
	tabs.RequireCode(t, protocol.CodeNotFound, tab.Try(protocol.OpWatch, protocol.WatchArgs{Session: ids[3]}, nil))
	require.Zero(t, worker.Stop())

	sync(t, laptop, "push")
	rows := list(cloud.Worker().Tab(), "")
	require.Len(t, rows, 2)
	assert.True(t, rows[0].Pinned && rows[0].ID == ids[2])
	assert.Equal(t, "Renamed", rows[1].Title)
}

func TestALaptopsTurnShowsInAnOpenTab(t *testing.T) {
	cloud := newCloud(t)
	laptop := cloud.Laptop()
	session := saved(t, laptop, "quince")
	sync(t, laptop, "push")
	tab := cloud.Worker().Tab().Open(session.ID).Sees("quince-answer")
	laptop.Start(rig.Hangar(t), "sync", "push", "--watch")

	require.NoError(t, session.Interrupted("Build it.", homes.Shell("make", "")).Save(laptop.CopilotHome))
	tab.Until("the laptop's turn", func() bool { return tab.Session.HeldBy != "" && tab.Session.Status == protocol.StatusWorking })
	require.NoError(t, session.Turn("And?", "from-the-laptop").Save(laptop.CopilotHome))
	tab.Sees("from-the-laptop").Status(protocol.StatusIdle)

	fresh := saved(t, laptop, "rowan")
	eventually(t, "the new row", func() bool {
		return slices.ContainsFunc(list(tab, "rowan-answer"), func(row protocol.Summary) bool { return row.ID == fresh.ID })
	})
}

func TestUploadsFollowTheirSessionToAnEmptyWorker(t *testing.T) {
	cloud := newCloud(t)
	first := cloud.Worker()
	tab := first.Tab().NewChat(protocol.Options{})
	attach := func(text, name, content string) protocol.Prompt {
		attachment, err := tab.Upload(first.URL(), map[string]string{name: content})
		require.NoError(t, err)
		prompt, err := tab.SendWith(text, attachment)
		require.NoError(t, err)
		return prompt
	}
	pdf := "%PDF-1.7\n" + strings.Repeat("\x00\xff\r\n", 1<<20)
	sent := attach("<<say read>><<wait model>>", "report.pdf", pdf)
	tab.Sees("read")
	queued := attach("<<say counted>>", "orders.csv", "a,b\n")
	require.Zero(t, first.Stop())
	cloud.GitHub.Release("model")

	second := cloud.Worker()
	tab = second.Tab().Open(tab.Session.ID).Status(protocol.StatusInterrupted)
	assert.Equal(t, sent.Attachments, *tab.Items[0].Attachments)
	kept, err := tab.Download(second.URL(), tab.Session.ID, sent.Attachments[0])
	require.NoError(t, err)
	assert.Equal(t, sha256.Sum256([]byte(pdf)), sha256.Sum256([]byte(kept)))

	tab.Do(protocol.OpContinue)
	tab.Finish(queued)
	file := filepath.Join(second.Machine.SessionDir(tab.Session.ID), "files", "uploads", queued.Attachments[0].Upload, "orders.csv")
	assert.Equal(t, "a,b\n", read(t, file))
	assert.Len(t, cloud.GitHub.Requests(file), 1, "the model is told where the file is now")
}

func TestOnlyTheFunctionsMayAnnounceAChange(t *testing.T) {
	worker := client.New(newCloud(t).Worker().URL(), nil)
	announce := func(key string) error {
		worker.WorkerKey = key
		return worker.JSON(t.Context(), http.MethodPost, protocol.ChangedPath+"1", nil, nil)
	}
	assert.Equal(t, http.StatusUnauthorized, client.Status(announce("")))
	assert.Equal(t, http.StatusUnauthorized, client.Status(announce("another key")))
	assert.NoError(t, announce(synchub.WorkerKey))
}
