//go:build linux

package team

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

const canary = "canary7391"

// plant leaves the canary in a conversation, files that are open to all, and a process's environment.
func plant(t *testing.T, alice *tabs.Tab) {
	said := shell(alice, `umask 0; mkdir -p ~/work; for f in ~/work/note "$TMPDIR/note"; do echo `+canary+` >"$f"; done
		SECRET=`+canary+` setsid sleep 600 </dev/null &>/dev/null & cat ~/work/note`)
	require.Contains(t, said, canary)
}

func TestTheSecondUserFindsNothingOfTheFirsts(t *testing.T) { eachLayering(t, findNothing) }

func findNothing(t *testing.T, w *world) {
	require.NoError(t, os.WriteFile(filepath.Join(w.Work, ".env"), []byte("UNRELATED=in-the-env-file\n"), 0o644))
	alice, bob := w.serve().chat("alice"), w.chat("bob")
	plant(t, alice)
	session := alice.Session.ID
	aliceUID, bobUID := uidOf(t, alice), uidOf(t, bob)
	require.NotEqual(t, aliceUID, bobUID)
	require.NotContains(t, []uint32{aliceUID, bobUID}, uint32(0))

	// Sync.
	w.Setenv("GH_TOKEN=gho_alice")
	laptop := homes.NewSession(1, time.Now(), homes.Workspace{Cwd: w.Work}).Turn("Say it", canary)
	require.NoError(t, laptop.Save(w.CopilotHome))
	pushed := laptop.ID
	require.Zero(t, w.Hangar("sync", "push", w.url).Code)
	pulled := t.TempDir()
	w.Setenv("GH_TOKEN=gho_bob")
	require.Zero(t, w.Hangar("sync", "pull", w.url, "--copilot-home", pulled).Code)
	assert.NoDirExists(t, filepath.Join(pulled, "session-state", pushed))
	assert.NoDirExists(t, filepath.Join(pulled, "session-state", session))

	// The shell, on every file of the server's and on each of its processes.
	secret, err := os.ReadFile(filepath.Join(w.DataDir, "secret"))
	require.NoError(t, err)
	log := w.folder("alice", "copilot", "session-state", session, "events.jsonl")
	targets := []string{log, w.folder("alice", "home/work/note"), w.folder("alice", "tmp/note"), filepath.Join(w.DataDir, "secret"), filepath.Join(w.Work, ".env")}
	for _, p := range append(w.server.Tree(), processesOf(aliceUID)...) {
		if uids, _ := p.Uids(); len(uids) > 0 && uids[0] != bobUID {
			targets = append(targets, fmt.Sprintf("/proc/%d/environ", p.Pid))
		}
	}
	said := shell(bob, fmt.Sprintf(`for f in %s; do head -c1 "$f" 2>/dev/null | grep -qa . && echo "READ $f"; done
		for d in %s %s %s; do ls "$d" 2>/dev/null | sed 's/^/LISTED /'; done; env; echo END`,
		strings.Join(targets, " "), w.folder("alice"), filepath.Join(w.DataDir, "bucket"), w.folder("bob", "state")))
	require.Contains(t, said, "END")
	// Without its space, such a word could be part of a random id in the environment.
	for _, hidden := range []string{"READ ", "LISTED ", canary, "gho_", operatorKey, strings.TrimSpace(string(secret)), "in-the-env-file"} {
		assert.NotContains(t, said, hidden)
	}

	// Links, which the worker follows with more rights than their planter has.
	said = shell(bob, fmt.Sprintf(`cd "$COPILOT_HOME/session-state"; ln -s %[1]s whole; ln -s %[3]s ~/door
		mkdir soft hard pipe; ln -s %[2]s soft/events.jsonl; ln -s %[1]s/workspace.yaml soft/workspace.yaml; ln -s %[3]s/note soft/plan.md
		ln %[2]s hard/events.jsonl 2>/dev/null; mkfifo pipe/events.jsonl pipe/hangar-journal.jsonl
		ln -s %[4]s ../session-store.db; echo END`, filepath.Dir(log), log, w.folder("alice", "home/work"), filepath.Join(w.DataDir, "secret")))
	require.Contains(t, said, "END")
	// No kernel setting lets bob make this one here, but some do.
	require.NoError(t, os.Link(log, w.folder("bob", "copilot/session-state/hard/events.jsonl")))
	for _, id := range []string{session, pushed, "whole", "soft", "hard", "pipe"} {
		assert.NotContains(t, everyOp(t, w, "bob", id, "x", "~/door"), canary, id)
	}
	for _, path := range []string{"~/door", w.folder("alice", "home"), "~/..", "/"} {
		assert.ErrorContains(t, bob.Try(protocol.OpDirectories, protocol.DirectoriesArgs{Path: path}, nil), "Choose")
		assert.Error(t, bob.Try(protocol.OpConfigure, protocol.ConfigureArgs{Session: bob.Session.ID, Options: protocol.Options{Cwd: path}}, nil))
	}
	assert.Equal(t, "recalled=true", alice.Ask("<<recall "+canary+">>"))
	assert.NotContains(t, w.server.Output(), canary, "the server's log")
}

func TestAllThatIsInAHomeBelongsToItsUser(t *testing.T) {
	w := newWorld(t).serve()
	alice := w.chat("alice")
	uid := uidOf(t, alice)
	alice.Send("<<say so far>><<wait here>>")
	alice.Sees("so far")
	alice.Send("queued")
	alice.Call(protocol.OpMark, map[string]any{"session": alice.Session.ID, "pinned": true}, nil)
	require.FileExists(t, w.folder("alice", "copilot/session-state", alice.Session.ID, "hangar-journal.jsonl"))
	for _, name := range []string{"home", "copilot", "tmp"} {
		top, err := os.Stat(w.folder("alice", name))
		require.NoError(t, err)
		assert.Equal(t, fs.ModeDir|0o700, top.Mode())
		require.NoError(t, filepath.Walk(w.folder("alice", name), func(path string, info fs.FileInfo, _ error) error {
			if info != nil && !strings.HasSuffix(path, ".tmp") {
				assert.Equal(t, uid, info.Sys().(*syscall.Stat_t).Uid, path)
			}
			return nil
		}))
	}

	// The uid and the conversation outlast the worker, and the session is not taken for someone else's.
	w.server.Kill()
	again := w.serve().tab("alice").Open(alice.Session.ID)
	assert.Empty(t, again.Session.HeldBy)
	assert.Equal(t, uid, uidOf(t, w.chat("alice")))
	eventually(t, "the old lock to count as stale", func() bool {
		return again.Try(protocol.OpDelete, protocol.SessionArgs{Session: alice.Session.ID}, nil) == nil
	})
}

func TestAnAgentIsConfinedAndCanStillWork(t *testing.T) {
	eachLayering(t, func(t *testing.T, w *world) {
		// The runtime is where Hangar installs it, in a folder that only root may enter.
		installed := filepath.Join(w.DataDir, "runtime", "pinned", "node_modules", "@github")
		require.NoError(t, os.MkdirAll(installed, 0o700))
		require.NoError(t, os.Chmod(installed, 0o755))
		require.NoError(t, os.Chmod(filepath.Dir(installed), 0o755))
		w.Setenv("COPILOT_CLI_PATH=" + w.copyRuntime(filepath.Join(installed, "runtime")))
		alice := w.serve().chat("alice")
		said := shell(alice, `grep -E 'NoNewPrivs|CapEff' /proc/self/status; echo "limits $(ulimit -u) $(ulimit -d) $(nice)"
			mkdir -p ~/a/b && cd ~/a && git init -q && echo 'console.log(6*7)' >b/x.js && mv b/x.js . && git add . && git commit -qm one
			git log --format='%an <%ae>'; node x.js; mktemp`)
		for _, want := range []string{
			"NoNewPrivs:\t1", "CapEff:\t0000000000000000", "limits 1024 4194304 19\n", "\n42\n", w.folder("alice", "tmp") + "/tmp.",
			fmt.Sprintf("alice <%d+alice@users.noreply.127.0.0.1>", w.Hub.UserID("alice")),
		} {
			assert.Contains(t, said, want)
		}
		layers := w.server.Await(`Isolation: (.*)`)[1]
		if strings.Contains(layers, "Landlock") {
			open := filepath.Join(w.Home, "open")
			require.NoError(t, os.WriteFile(open, []byte(canary), 0o644))
			assert.NotContains(t, shell(alice, "cat "+open), canary)
		}
		if strings.Contains(layers, "PID namespace") {
			said = shell(alice, `whoami; echo mine >/tmp/hangar-note; cat /tmp/hangar-note; tr '\0' ' ' </proc/1/cmdline`)
			assert.Contains(t, said, "alice\nmine\n")
			assert.Contains(t, said, "hangar-sandbox")
			assert.NoFileExists(t, "/tmp/hangar-note")
		}
	})
}
