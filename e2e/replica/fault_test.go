package replica

import (
	"archive/zip"
	"bytes"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/socket"
)

// saved writes a session of one turn into a machine's home.
func saved(t *testing.T, m *rig.Machine, word string) *homes.Session {
	return savedIn(t, m, word, homes.Workspace{Cwd: m.Work})
}

func savedIn(t *testing.T, m *rig.Machine, word string, workspace homes.Workspace) *homes.Session {
	session := homes.NewSession(uint64(word[0]), time.Now().Add(-time.Hour), workspace).Turn("Tell me.", word+"-answer")
	require.NoError(t, session.Save(m.CopilotHome))
	return session
}

func TestATurnGoesOnInAnOutageAndIsSavedAfterIt(t *testing.T) {
	cloud := newCloud(t)
	worker := cloud.Worker()
	tab := worker.Tab().NewChat(protocol.Options{})
	tab.Ask("<<say before>>")
	assert.Empty(t, tab.Session.Saving)

	cloud.Outage(true)
	assert.Equal(t, "during", tab.Ask("<<say during>>"))
	assert.Contains(t, tab.Session.Saving, "Saving is behind")
	tabs.RequireCode(t, protocol.CodeUnavailable, tab.Try(protocol.OpDelete, protocol.SessionArgs{Session: tab.Session.ID}, nil))

	// What a crash leaves unsaved is saved by the next process.
	worker.Kill()
	worker.Start()
	tab = worker.Tab().Open(tab.Session.ID).Sees("during")
	tab.Until("the warning", func() bool { return tab.Session.Saving != "" })
	cloud.Outage(false)
	tab.Until("saving to catch up", func() bool { return tab.Session.Saving == "" })
	laptop := cloud.Laptop()
	sync(t, laptop, "pull")
	assert.Contains(t, read(t, laptop.SessionDir(tab.Session.ID), "events.jsonl"), `"content":"during"`)
}

func TestATurnThatCrossedALaptopsBecomesAFork(t *testing.T) {
	cloud := newCloud(t)
	laptop := cloud.Laptop()
	session := saved(t, laptop, "quince")
	sync(t, laptop, "push")
	tab := cloud.Worker().Tab().Open(session.ID).Sees("quince-answer")
	// A hidden tab has the worker poll no more, so the laptop's push goes unnoticed.
	tab.Call(protocol.OpPing, protocol.PingArgs{Hidden: true}, nil)
	// This cuts off the worker alone, since only a worker asks for leases.
	cloud.Fails.Store(new(func(what string, _ bool) bool { return what == protocol.SyncLeasePath }))
	prompt := tab.Send("<<wait model>><<say in-the-browser>>")
	require.NoError(t, cloud.GitHub.Await(t.Context(), "model"))

	require.NoError(t, session.Turn("And?", "on-the-laptop").Save(laptop.CopilotHome))
	sync(t, laptop, "push")
	cloud.GitHub.Release("model")
	tab.Finish(prompt)
	cloud.Outage(false)

	tab.Sees("on-the-laptop").Until("word of the fork", func() bool { return tab.Session.Fork != "" && tab.Session.Saving == "" })
	fork := tab.Session.Fork
	requireRecalled(t, tab.Ask, "quince-answer", "on-the-laptop")
	tab.Open(fork).Sees("in-the-browser")
	assert.Contains(t, tab.Session.Title, "(fork ")
	requireRecalled(t, tab.Ask, "quince-answer", "in-the-browser")
	sync(t, laptop, "pull")
	assert.ElementsMatch(t, []string{session.ID, fork}, sessionsOf(t, laptop))
	log, err := os.ReadFile(filepath.Join(laptop.SessionDir(fork), "events.jsonl"))
	require.NoError(t, err)
	assert.Regexp(t, `^[^\n]*"sessionId":"`+fork, string(log))
}

func TestANewWorkerFollowsTheOldOneAndTakesOverAtSIGTERM(t *testing.T) {
	cloud := newCloud(t)
	old := cloud.Worker()
	tab := old.Tab().NewChat(protocol.Options{})
	id := tab.Session.ID
	tab.Ask("<<say first>>")
	prompt := tab.Send(fakehub.Bash("echo half >made") + "<<say Half-way.>><<wait model>>")
	tab.Answer(protocol.Allow)
	queued := tab.Sees("Half-way.").Send("<<say queued>>")

	follower := cloud.Worker().Tab().Open(id)
	follower.Until("the turn so far", func() bool {
		return len(follower.Items) >= 4 && follower.Items[2].PromptID == prompt.ID && follower.Session.HeldBy == "another worker"
	})
	err := follower.Try(protocol.OpPrompt, protocol.PromptArgs{Session: id, Prompt: protocol.Prompt{ID: "second-writer", Text: "No."}}, nil)
	tabs.RequireCode(t, protocol.CodeConflict, err)

	require.Zero(t, old.Stop())
	follower.Status(protocol.StatusInterrupted).Sees("Half-way.")
	require.Equal(t, []protocol.Prompt{queued}, follower.Session.Queue)
	follower.Do(protocol.OpContinue)
	follower.Finish(queued)
	assert.Equal(t, "queued", follower.Last().Text)
	assert.Contains(t, run(follower, "cat made"), "half")
	assert.Len(t, list(follower, ""), 1)
}

func TestAWorkerThatVanishesMidTurnHasSavedItsTextAndItsQueue(t *testing.T) {
	cloud := newCloud(t)
	worker := cloud.Worker()
	tab := worker.Tab().NewChat(protocol.Options{})
	tab.Send("<<say Half-way.>><<wait model>>")
	queued := tab.Sees("Half-way.").Send("<<say queued>>")
	// Of two saves from now on, the second began after both were in the journal.
	var saves atomic.Int64
	cloud.Fails.Store(new(func(what string, done bool) bool {
		if what == protocol.SyncCommitPath && done {
			saves.Add(1)
		}
		return false
	}))
	eventually(t, "two saves", func() bool {
		sh(worker.Machine, "date +%N >"+worker.Machine.SessionDir(tab.Session.ID)+"/note")
		return saves.Load() >= 2
	})
	worker.Kill()

	cloud.Ahead.Add(int64(protocol.LeaseSeconds * time.Second))
	next := cloud.Worker().Tab().Open(tab.Session.ID).Status(protocol.StatusInterrupted).Sees("Half-way.")
	assert.Equal(t, []protocol.Prompt{queued}, next.Session.Queue)
}

func TestASlowFetchShowsItsProgressAndHoldsNothingUp(t *testing.T) {
	cloud := newCloud(t)
	laptop := cloud.Laptop()
	session, err := homes.Huge(laptop.CopilotHome, 10, 1)
	require.NoError(t, err)
	sync(t, laptop, "push")
	tab := cloud.Worker().Tab()
	eventually(t, "the search text", func() bool {
		var listing protocol.Listing
		tab.Call(protocol.OpList, protocol.Query{}, &listing)
		return listing.Total == 1 && listing.Indexing == 0
	})
	var reads atomic.Int64
	arrive := make(chan struct{})
	cloud.Fails.Store(new(func(what string, done bool) bool {
		if what == protocol.SyncReadPath && !done && reads.Add(1) > 3 {
			select {
			case <-arrive:
			case <-t.Context().Done():
			}
		}
		return false
	}))

	tab.Call(protocol.OpWatch, protocol.WatchArgs{Session: session.ID}, nil)
	for progress := ""; !strings.Contains(progress, " MB"); {
		message, err := tab.Conn.Next(t.Context())
		require.NoError(t, err)
		if message.Progress != nil {
			progress = *message.Progress
		}
	}
	tab.Call(protocol.OpPing, nil, nil)
	assert.True(t, list(tab, "")[0].Remote)
	close(arrive)
	tab.Until("the transcript", func() bool { return len(tab.Items) > 0 })
}

func TestAnAcknowledgedPromptOutlivesTheWorkersDisk(t *testing.T) {
	cloud := newCloud(t)
	worker := cloud.Worker()
	tab := worker.Tab().NewChat(protocol.Options{})
	tab.Send("<<wait model>>")
	require.NoError(t, cloud.GitHub.Await(t.Context(), "model"))
	queued := tab.Send("<<say queued>>")
	worker.Kill()

	// The next worker would first wait out the lease.
	reply, err := cloud.Client().Do(t.Context(), http.MethodGet, "/api/account/export", nil, nil)
	require.NoError(t, err)
	defer reply.Body.Close()
	export, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	stored, err := zip.NewReader(bytes.NewReader(export), int64(len(export)))
	require.NoError(t, err)
	journal, err := fs.ReadFile(stored, path.Join(home.SessionsDir, tab.Session.ID, protocol.JournalFile))
	require.NoError(t, err)
	assert.Contains(t, string(journal), queued.ID)
}

func TestAWorkerThatIsSetUpForAnotherGitHubGetsNoToken(t *testing.T) {
	cloud := newCloud(t)
	worker := cloud.Worker()
	worker.Tab()
	worker.Stop()
	worker.Machine.Setenv("GITHUB_SERVER_URL=" + rig.Hub(t).URL)
	worker.Start()
	_, err := socket.Dial(t.Context(), cloud.Client())
	require.ErrorContains(t, err, "set GITHUB_SERVER_URL="+cloud.GitHub.URL)
}
