//go:build linux

package team

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/console"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/socket"
)

// detach leaves a process that has neither a parent nor an environment to give it away, and returns its uid.
func detach(t *testing.T, tab *tabs.Tab) uint32 {
	uid := uidOf(t, tab)
	shell(tab, `(env -i setsid sleep 600 </dev/null &>/dev/null &); sleep 0.2`)
	require.GreaterOrEqual(t, len(processesOf(uid)), 2)
	return uid
}

func allGone(t *testing.T, uid uint32) {
	t.Helper()
	eventually(t, "the user's processes to end", func() bool { return len(processesOf(uid)) == 0 })
}

func TestAKillLeavesNoProcess(t *testing.T) {
	eachLayering(t, func(t *testing.T, w *world) {
		alice := w.serve().chat("alice")
		uid := detach(t, alice)
		for _, p := range processesOf(uid) {
			if name, _ := p.Name(); strings.HasPrefix(name, "copilot") {
				require.NoError(t, p.Kill())
			}
		}
		allGone(t, uid)

		detach(t, w.chat("alice"))
		w.server.Kill()
		allGone(t, uid)
	})
}

func TestAnIdleRuntimeStopsAndComesBack(t *testing.T) {
	w := newWorld(t, "SESSION_POOL_TTL_MS=200").serve()
	alice := w.chat("alice")
	uid := detach(t, alice)
	alice.Conn.Close()
	allGone(t, uid)
	assert.Equal(t, "recalled=true", w.tab("alice").Open(alice.Session.ID).Ask("<<recall setsid>>"))
}

func TestARemovedUserLosesSocketsAndAgents(t *testing.T) {
	w := newWorld(t).serve()
	alice, bob := w.chat("alice"), w.chat("bob")
	uid := detach(t, alice)

	// An outage of GitHub's removes nobody.
	w.Hub.Outage(http.StatusBadGateway)
	_, err := socket.Dial(t.Context(), tabs.Client(w.url, "gho_carol"))
	require.Error(t, err)
	alice.Do(protocol.OpContinue)
	w.Hub.Outage(0)

	w.Hub.Revoke("alice")
	_, err = socket.Dial(t.Context(), tabs.Client(w.url, "gho_alice"))
	require.Error(t, err)
	assert.ErrorContains(t, closed(t, alice), "no longer have access")
	allGone(t, uid)
	assert.DirExists(t, w.folder("alice", "home"))
	assert.Equal(t, "still here", bob.Ask("<<say still here>>"))
}

func TestADeletedAccountLosesItsHome(t *testing.T) {
	w := newWorld(t).serve()
	emptied := func(login string) func() bool {
		return func() bool {
			left, _ := filepath.Glob(w.folder(login, "*"))
			return len(left) == 1 && filepath.Base(left[0]) == "lock"
		}
	}
	browser, alice := w.signIn("alice"), w.chat("alice")
	plant(t, alice)
	uid := uidOf(t, alice)
	require.Equal(t, http.StatusNoContent, w.request(browser, http.MethodDelete, "/api/account"))
	assert.ErrorContains(t, closed(t, alice), "deleted")
	eventually(t, "the folder to be emptied", emptied("alice"))
	assert.Empty(t, processesOf(uid))
	assert.NotEqual(t, uid, uidOf(t, w.chat("alice")))

	// Someone who is not loaded is found out later.
	plant(t, w.chat("bob"))
	w.server.Stop()
	users := filepath.Dir(w.folder("bob"))
	require.NoError(t, os.Rename(users, users+".away"))
	require.Equal(t, http.StatusNoContent, w.request(w.serve().signIn("bob"), http.MethodDelete, "/api/account"))
	w.server.Stop()
	require.NoError(t, os.Remove(users))
	require.NoError(t, os.Rename(users+".away", users))
	w.serve()
	eventually(t, "the absent user's folder to be emptied", emptied("bob"))
}

func TestAWorkerThatCannotChangeUIDServesOneUserForGood(t *testing.T) {
	const nobody = 65534
	w := newWorld(t).restricted("--reuid=65534", "--regid=65534", "--clear-groups")
	require.NoError(t, os.Mkdir(w.DataDir, 0o700))
	require.NoError(t, os.Chown(w.DataDir, nobody, nobody))
	alice := w.serve().chat("alice")
	layers := w.server.Await(`serves only the first user.*Isolation: (.*)`)[1]
	assert.EqualValues(t, nobody, uidOf(t, alice))
	assert.Contains(t, shell(alice, "cat /proc/"+strconv.Itoa(w.server.Pid())+"/environ"), "Permission denied")
	if strings.Contains(layers, "Landlock") {
		assert.Contains(t, shell(alice, "cat "+filepath.Join(w.DataDir, "secret")), "Permission denied")
	}
	// The worker can read what the agent cannot, although they share a uid. So it follows no link here either.
	sessions := w.folder("alice", "copilot", "session-state")
	require.NoError(t, os.Rename(sessions, sessions+".old"))
	require.NoError(t, os.Symlink(w.DataDir, sessions))
	assert.Error(t, w.tab("alice").Try(protocol.OpDelete, protocol.SessionArgs{Session: "bucket"}, nil))
	assert.DirExists(t, filepath.Join(w.DataDir, "bucket"))

	_, err := socket.Dial(t.Context(), tabs.Client(w.url, "gho_bob"))
	assert.ErrorContains(t, err, "add a worker")

	// The worker remembers by itself, should the functions forget.
	w.server.Stop()
	require.NoError(t, os.RemoveAll(filepath.Join(w.DataDir, "bucket")))
	_, err = socket.Dial(t.Context(), tabs.Client(w.serve().url, "gho_bob"))
	assert.ErrorContains(t, err, "add a worker")
	assert.NoDirExists(t, w.folder("bob"))
}

func TestAFolderThatUsersCannotReachIsNamed(t *testing.T) {
	w := newWorld(t).likeDocker()
	closed := filepath.Join(w.Home, "closed")
	require.NoError(t, os.Mkdir(closed, 0o700))
	w.Setenv("HANGAR_DATA_DIR=" + filepath.Join(closed, "data"))
	w.start("serve", "--team").Await("chmod o\\+x " + closed + "`")
}

func TestNoAgentSharesTheOperatorsTerminal(t *testing.T) {
	eachLayering(t, func(t *testing.T, w *world) {
		term := console.Start(t, w.Command(w.command[0], append(w.command[1:], "serve", "--team")...), 200, 40)
		w.url = regexp.MustCompile(`Serving (\S+)`).FindStringSubmatch(term.Await("in team mode"))[1]
		terminalOf := func(pid int32) string {
			stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // It may have ended.
			return regexp.MustCompile(`(?s)^.*\) (?:\S+ ){4}(\d+).*`).ReplaceAllString(string(stat), "$1")
		}
		operators, uid := terminalOf(int32(term.PID())), uidOf(t, w.chat("alice"))
		require.NotEqual(t, "0", operators)
		require.NotEmpty(t, processesOf(uid))
		for _, p := range processesOf(uid) {
			assert.NotEqual(t, operators, terminalOf(p.Pid))
		}
		term.Type(console.CtrlC)
		assert.Zero(t, term.Wait())
	})
}

func TestTheJanitorDoesNotOutliveAServerThatWasStopped(t *testing.T) {
	w := newWorld(t).serve()
	w.chat("alice")
	family := w.server.Tree()
	janitor := slices.IndexFunc(family, func(p *process.Process) bool {
		args, _ := p.CmdlineSlice()
		return slices.Contains(args, "hangar-janitor")
	})
	require.Positive(t, janitor)
	require.Zero(t, w.server.Stop())
	assert.NoDirExists(t, fmt.Sprint("/proc/", family[janitor].Pid))
}
