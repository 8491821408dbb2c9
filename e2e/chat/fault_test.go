package chat

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
	"uuid"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

// awaitLogged waits for the runtime to write a text to the log, which it does some time after a tab has seen it.
func (w world) awaitLogged(tab *tabs.Tab, text string) {
	w.t.Helper()
	require.Eventually(w.t, func() bool {
		log, _ := os.ReadFile(filepath.Join(w.SessionDir(tab.Session.ID), "events.jsonl"))
		return strings.Contains(string(log), text)
	}, rig.Patience, 10*time.Millisecond, "the log to hold %s", text)
}

func TestAViewerThatKeepsLosingItsSocketMissesAndRepeatsNothing(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	prompt := tab.Send("<<stream 600 2>>")
	for range 10 {
		cursor := tab.Cursor
		tab.Until("anything", func() bool { return tab.Cursor != cursor || tab.Session.Status == protocol.StatusIdle })
		tab.Conn.Close()
		tab = w.tab().Resume(tab)
	}
	tab.Finish(prompt)
	assert.Equal(t, []string{"user done <<stream 600 2>>", "assistant done " + fakehub.Streamed(600)}, tab.Lines())
}

func TestAnAgentWorksOnWithNoTabOpen(t *testing.T) {
	w := serve(t, "SESSION_POOL_TTL_MS=1")
	tab := w.newChat()
	prompt := tab.Send("<<sleep 1500>><<wait alone>><<say finished>>")
	tab.Conn.Close()
	require.NoError(t, w.hub.Await(t.Context(), "alone"))
	w.hub.Release("alone")

	// Once it is idle, the session is let go.
	require.Eventually(t, func() bool { return len(w.locks(tab.Session.ID)) == 0 }, time.Minute, 10*time.Millisecond)
	tab = w.tab().Open(tab.Session.ID)
	tab.Finish(prompt)
	assert.Equal(t, "assistant done finished", tab.Lines()[1])
}

func TestAPromptRunsOnceHoweverOftenItIsSent(t *testing.T) {
	for name, c := range map[string]struct {
		mode protocol.Mode
		env  []string
		kill bool
	}{
		"its id is logged":   {},
		"a fleet":            {mode: protocol.ModeFleet},
		"a fleet, killed":    {mode: protocol.ModeFleet, kill: true},
		"on the Copilot CLI": {env: []string{"COPILOT_CLI_PATH=" + rig.CLI(t)}},
	} {
		t.Run(name, func(t *testing.T) {
			w := serve(t, c.env...)
			tab := w.tab().NewChat(protocol.Options{Cwd: w.Work, Mode: c.mode})
			prompt := tab.Send("<<wait once>><<say once>>")
			again := protocol.PromptArgs{Session: tab.Session.ID, Prompt: prompt, New: &protocol.Options{}}
			tab.Call(protocol.OpPrompt, again, nil)
			require.NoError(t, w.hub.Await(t.Context(), "once"))
			tab.Call(protocol.OpPrompt, again, nil)
			if c.kill {
				w.awaitLogged(tab, `"user.message"`)
				w.server.Kill()
			}
			if w.hub.Release("once"); !c.kill {
				tab.Finish(prompt)
			}

			for range 2 {
				w.server.Stop()
				w.server.Restart()
				tab = w.tab().Open(tab.Session.ID)
				tab.Until("a killed server's runtime to end", func() bool { return tab.Session.HeldBy == "" })
				tab.Call(protocol.OpPrompt, again, nil)
				tab.Ask("<<say next>>")
			}
			assert.Len(t, w.hub.Requests("say once"), 1, tab.Lines())
		})
	}
}

func TestKillLeavesAnInterruptedTurnAndNoProcess(t *testing.T) {
	for _, victim := range []string{"server", "runtime"} {
		t.Run(victim, func(t *testing.T) {
			w := serve(t)
			tab := w.newChat()
			tab.Send(fakehub.Bash("setsid sleep 600 & echo $! > pids; env -i sleep 600 & echo $! $$ >> pids; echo started; wait"))
			tab.Answer(protocol.Allow)
			tab.Sees("started")
			talker := w.newChat()
			talker.Send("<<say Half an answer>><<wait never>>")
			queued := talker.Send("<<say queued>>")
			talker.Sees("Half an answer")
			w.awaitLogged(tab, `"tool.execution_start"`)
			w.awaitLogged(talker, `"user.message"`)
			pids, err := os.ReadFile(filepath.Join(w.Work, "pids"))
			require.NoError(t, err)
			runtime := runtimeOf(t, w, tab.Session.ID)

			if victim == "server" {
				w.server.Restart()
				tab, talker = w.tab().Resume(tab), w.tab().Resume(talker)
			} else {
				require.NoError(t, runtime.Kill())
			}
			for _, pid := range append(strings.Fields(string(pids)), strconv.Itoa(int(runtime.Pid))) {
				awaitGone(t, pid)
			}
			assert.Equal(t, protocol.ItemInterrupted, tab.Status(protocol.StatusInterrupted).Items[1].Status)
			assert.Equal(t, "assistant interrupted Half an answer", talker.Status(protocol.StatusInterrupted).Lines()[1])

			talker.Do(protocol.OpContinue)
			talker.Do(protocol.OpContinue)
			talker.Finish(queued)
			require.Len(t, talker.Items, 6)
			assert.Equal(t, "user done Continue where you left off.", talker.Lines()[2])
			w.server.Stop()
			w.server.Restart()
			assert.Equal(t, talker.Lines(), w.tab().Open(talker.Session.ID).Lines())
		})
	}
}

func (w world) locks(session string) []string {
	locks, err := filepath.Glob(filepath.Join(w.SessionDir(session), "inuse.*.lock"))
	assert.NoError(w.t, err)
	return locks
}

func runtimeOf(t *testing.T, w world, session string) *process.Process {
	t.Helper()
	locks := w.locks(session)
	require.Len(t, locks, 1)
	pid, err := strconv.Atoi(strings.Split(filepath.Base(locks[0]), ".")[1])
	require.NoError(t, err)
	return &process.Process{Pid: int32(pid)}
}

func awaitGone(t *testing.T, pid string) {
	t.Helper()
	number, _ := strconv.Atoi(pid)
	require.Eventually(t, func() bool {
		status, err := (&process.Process{Pid: int32(number)}).Status()
		return err != nil || slices.Contains(status, process.Zombie)
	}, time.Minute, 10*time.Millisecond, "process %s is left", pid)
}

func TestAFailedResumeSaysSoAndStartsNothingNew(t *testing.T) {
	w := serve(t)
	log := filepath.Join(w.SessionDir("broken"), "events.jsonl")
	const event = `{"type":"user.message","data":{"content":"no start"},"id":"1","timestamp":"2026-06-01T00:00:00.000Z"}` + "\n"
	require.NoError(t, os.MkdirAll(filepath.Dir(log), 0o700))
	require.NoError(t, os.WriteFile(log, []byte(event), 0o600))

	tab := w.tab().Open("broken")
	prompt := tab.Send("<<say hello>>")
	tab.Until("the problem", func() bool { return tab.Session.Problem != nil })
	assert.Contains(t, tab.Session.Problem.Message, "could not be resumed")
	assert.Equal(t, []protocol.Prompt{prompt}, tab.Session.Queue)
	assert.Empty(t, w.hub.Requests("say hello"))

	tabs.RequireCode(t, protocol.CodeNotFound, tab.Try(protocol.OpPrompt, protocol.PromptArgs{Session: "absent", Prompt: prompt}, nil))
	tabs.RequireCode(t, protocol.CodeNotFound, tab.Try(protocol.OpWatch, protocol.WatchArgs{Session: "../broken"}, nil))
}

func TestModelErrorsAreInPlainWords(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	for status, words := range map[string]string{"401": "refused your sign-in", "403": "subscription", "429": "too many requests", "500": "service failed"} {
		assert.Contains(t, tab.Ask("<<fail "+status+">>"), words)
		assert.Equal(t, protocol.KindError, tab.Last().Kind)
	}
}

func TestLimitsAreRefusedByName(t *testing.T) {
	w := serve(t, "MAX_SESSIONS_PER_USER=2")
	tab := w.newChat()
	send := func(text string) error {
		return tab.Try(protocol.OpPrompt, protocol.PromptArgs{Session: tab.Session.ID, Prompt: protocol.Prompt{ID: "p", Text: text}, New: &protocol.Options{}}, nil)
	}
	assert.ErrorContains(t, send(strings.Repeat("é", 10_001)), "10,000")
	require.NoError(t, send(strings.Repeat("é", 10_000)))
	var err error
	for i := 0; err == nil; i++ {
		require.Less(t, i, 2*protocol.PromptsPerMinute)
		err = send("again")
	}
	assert.ErrorContains(t, err, "30 messages a minute")

	w.tab().Call(protocol.OpPing, nil, nil)
	w.tab().Call(protocol.OpPing, nil, nil)
	for err = nil; err == nil; {
		_, err = tab.Conn.Next(t.Context())
	}
	assert.ErrorContains(t, err, "More than 2 tabs and devices")
}

func TestADamagedLogResumesWithEveryAnswer(t *testing.T) {
	w := serve(t)
	id, _ := w.Prompt("<<say egr>><<say et>>")
	log := filepath.Join(w.SessionDir(id), "events.jsonl")
	text, err := os.ReadFile(log)
	require.NoError(t, err)
	const answer = `{"type":"assistant.message"`
	require.NoError(t, os.WriteFile(log, []byte(strings.Replace(string(text), answer, answer+`,"data":{"mess`+answer, 1)), 0o600))

	tab := w.tab().Open(id)
	assert.Equal(t, "egret", tab.Last().Text)
	assert.Equal(t, "recalled=true", tab.Ask("<<recall egret>>"))
}

func TestAQueuedPromptOutlivesACrashAlthoughItsTwinHasRun(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	tab.Send("<<wait first>><<say first>>")
	tab.Send("<<say heron>><<wait twin>>")
	twin := tab.Send("<<say heron>><<wait twin>>")
	w.hub.Release("first")
	tab.Sees("heron")
	w.awaitLogged(tab, "wait twin")
	w.server.Restart()
	assert.Equal(t, []protocol.Prompt{twin}, w.tab().Open(tab.Session.ID).Status(protocol.StatusInterrupted).Session.Queue)
}

func TestAnAnswerThatBrokeOffIsLoggedWhileItsTurnGoesOn(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	prompt := tab.Send("<<say Half>><<wait read>><<drop>><<say  and whole.>><<wait end>>")
	tab.Sees("Half")
	w.hub.Release("read")
	tab.Sees("Half and whole.")
	w.awaitLogged(tab, "cut short")
	w.hub.Release("end")
	tab.Finish(prompt)

	want := []string{"assistant interrupted Half", "assistant done Half and whole."}
	assert.Equal(t, want, tab.Lines()[1:])
	w.server.Stop()
	w.server.Restart()
	assert.Equal(t, want, w.tab().Open(tab.Session.ID).Lines()[1:])
}

func TestAKilledServersRuntimeIsNotTakenForATerminal(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	tab.Ask("<<say before>>")
	// Frozen, it keeps its lock until the janitor kills it.
	require.NoError(t, runtimeOf(t, w, tab.Session.ID).Suspend())
	w.server.Restart()
	tab = w.tab().Open(tab.Session.ID)
	assert.Empty(t, tab.Session.HeldBy)
	assert.Equal(t, "after", tab.Ask("<<say after>>"))
}

func TestWordsReachTheLogIfTheServerDiesJustAfterAStop(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	tab.Send("<<say Half an answer>><<wait never>>")
	tab.Sees("Half an answer")
	w.awaitLogged(tab, `"user.message"`)
	runtime := runtimeOf(t, w, tab.Session.ID)
	w.server.Kill()
	awaitGone(t, fmt.Sprint(runtime.Pid))

	// The moment between the runtime's logging a stop and the server's note is too short to hit.
	path := filepath.Join(w.SessionDir(tab.Session.ID), "events.jsonl")
	log, err := os.ReadFile(path)
	require.NoError(t, err)
	_, line, _ := strings.CutLast(strings.TrimSpace(string(log)), "\n")
	last := gjson.Parse(line)
	log = fmt.Appendf(log, `{"type":"abort","data":{"reason":"user_initiated"},"id":"%s","timestamp":%q,"parentId":%q}`+"\n",
		uuid.NewV4(), last.Get("timestamp"), last.Get("id"))
	require.NoError(t, os.WriteFile(path, log, 0o600))

	w.server.Restart()
	tab = w.tab().Open(tab.Session.ID)
	w.awaitLogged(tab, `cut short:\n\nHalf an answer`)
	assert.Equal(t, "next", tab.Ask("<<say next>>"))
	assert.Equal(t, []string{"assistant interrupted Half an answer", "user done <<say next>>", "assistant done next"}, tab.Lines()[1:])
}

func TestALogThatArrivesUnderADraftIsContinued(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	id := tab.Session.ID
	require.Eventually(t, func() bool { return len(w.locks(id)) > 0 }, rig.Patience, 10*time.Millisecond)
	// A pull does this if it finds the folder idle just before the runtime takes it.
	other := rig.NewMachine(t, w.hub)
	other.Output(rig.CLI(t), "--allow-all", "--silent", "--session-id="+id, "--prompt", "<<say quince>>")
	path := filepath.Join(w.SessionDir(id), "events.jsonl")
	require.NoError(t, os.Rename(filepath.Join(other.SessionDir(id), "events.jsonl"), path))

	assert.Equal(t, "recalled=true", tab.Ask("<<recall quince>>"))
	assert.Equal(t, "assistant done quince", tab.Lines()[1])
	w.server.Stop()
	log, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, 1, strings.Count(string(log), `"type":"session.start"`))
}
