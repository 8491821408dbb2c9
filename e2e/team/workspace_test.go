//go:build linux

package team

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestAPushedSessionRunsInItsUsersOwnCloneAndOutlivesTheDisk(t *testing.T) {
	w := newWorld(t).serve()
	laptop := rig.NewMachine(t, w.Hub)
	laptop.Output("sh", "-ec", `git init -q -b main; echo cloned >file; git add .; git -c user.name=a -c user.email=a@example.com commit -qm one`)
	w.Hub.AddRepository("alice/app", filepath.Join(laptop.Work, ".git"))
	// The laptop's directory exists on the worker's machine too.
	session := homes.NewSession(1, time.Now(), homes.Workspace{Cwd: laptop.Work, GitRoot: laptop.Work, Repository: "alice/app", Branch: "main"})
	require.NoError(t, session.Turn("Hello.", "Hello.").Save(laptop.CopilotHome))
	laptop.Output(rig.Hangar(t), "sync", "push", w.url)
	run := func(command string) string {
		tab := w.tab("alice").Open(session.ID)
		prompt := tab.Send(fakehub.Bash(command) + "<<say Done.>>")
		tab.Answer(protocol.Allow)
		tab.Finish(prompt)
		assert.Empty(t, tab.Session.Workspace+tab.Session.Saving)
		return tab.Items[len(tab.Items)-2].Text
	}

	run("echo changed >>file")
	assert.Equal(t, "cloned", laptop.Output("cat", "file"))
	require.Zero(t, w.server.Stop())
	require.NoError(t, os.RemoveAll(w.folder("alice")))
	w.serve()
	assert.Contains(t, run("echo again >>file; cat file"), "cloned\nchanged\nagain")
}
