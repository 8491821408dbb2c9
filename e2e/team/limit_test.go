//go:build linux

package team

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

func tryPrompt(tab *tabs.Tab) error {
	return tab.Try(protocol.OpPrompt, protocol.PromptArgs{
		Session: tab.Session.ID, New: &protocol.Options{}, Prompt: protocol.Prompt{ID: "one", Text: "hello"},
	}, nil)
}

func (w *world) metrics() string {
	reply, err := tabs.Client(w.url, operatorKey).Do(w.t.Context(), http.MethodGet, "/worker/metrics", nil, nil)
	require.NoError(w.t, err)
	defer reply.Body.Close()
	metrics, err := io.ReadAll(reply.Body)
	require.NoError(w.t, err)
	return string(metrics)
}

func TestAFullWorkerSaysSo(t *testing.T) {
	w := newWorld(t, "HANGAR_WORKER_MAX_USERS=2", "HANGAR_WORKER_MAX_RUNNING=2", "SESSION_POOL_TTL_MS=200").serve()
	alice, bob := w.chat("alice"), w.chat("bob")
	first := alice.Send("<<wait alice>><<say done>>")
	require.NoError(t, w.Hub.Await(t.Context(), "alice"))
	assert.ErrorContains(t, tryPrompt(w.chat("alice")), "one user's share")
	bob.Send("<<wait bob>>")
	require.NoError(t, w.Hub.Await(t.Context(), "bob"))
	carol := w.chat("carol")
	assert.ErrorContains(t, tryPrompt(carol), "This worker is full: 2 sessions")
	assert.ErrorContains(t, carol.Try(protocol.OpModels, nil, nil), "this worker is full: it runs agents for 2 users")

	assert.Equal(t, http.StatusOK, w.request(http.DefaultClient, http.MethodGet, "/ready"))
	assert.Equal(t, http.StatusUnauthorized, w.request(http.DefaultClient, http.MethodGet, "/worker/metrics"))
	for _, line := range []string{"hangar_worker_users 3\n", "hangar_worker_running_sessions 2\n", `events_total{event="limit"}`} {
		assert.Contains(t, w.metrics(), line)
	}

	// A runtime with nothing to do makes way, although its tab is open.
	w.Hub.Release("alice")
	alice.Finish(first)
	assert.Regexp(t, `(?s)update_delay_seconds_bucket\{le="\+Inf"\} [1-9].*update_delay_seconds_count [1-9]`, w.metrics())
	eventually(t, "room for carol", func() bool { return carol.Try(protocol.OpModels, nil, nil) == nil })
	assert.Equal(t, "in", carol.Ask("<<say in>>"))
}

func TestAUserIsHeldToTheirMemory(t *testing.T) {
	w := newWorld(t, "HANGAR_USER_MEMORY_MB=1024").serve()
	alice := w.chat("alice")
	assert.Contains(t, shell(alice, `dd if=/dev/zero of=/dev/null bs=1100M count=1`), "memory exhausted")
	// Each of these fits, and waits for a reader with its memory full.
	said := shell(alice, `mkfifo f; exec 3<>f; for _ in 1 2; do dd if=/dev/zero of=f bs=520M count=1 & done; wait -n; echo "ended with $?"`)
	assert.Contains(t, said, "ended with 137")
	w.server.Await(`event=limit .*limit=memory`)
}

func TestAUserIsHeldToTheirDiskAndCanClearUp(t *testing.T) {
	w := newWorld(t, "HANGAR_USER_DISK_MB=40").serve()
	alice := w.chat("alice")
	uid := uidOf(t, alice)
	said := shell(alice, `for f in a b; do head -c 30M /dev/zero >$f; done; sleep 600`)
	assert.Contains(t, said, "the limit is 40 MB")
	w.server.Await(`event=limit .*limit=disk`)
	allGone(t, uid)
	assert.Contains(t, shell(w.chat("alice"), `rm a b; echo cleared`), "cleared")
}
