package synchub_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/synchub"
	"github.com/hangar-project/hangar/internal/bucket/azure"
	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestTheRealCLIRecallsWhatAnotherLaptopSaid(t *testing.T) {
	blobs, err := azure.OpenConnectionString(rig.Azurite(t))
	require.NoError(t, err)
	hub, github := synchub.Start(t, blobs), rig.Hub(t)
	a, b := rig.NewMachine(t, github), rig.NewMachine(t, github)
	hangar := func(m *rig.Machine, args ...string) string {
		m.Setenv("GH_TOKEN=" + synchub.Token)
		defer m.Setenv("GH_TOKEN=gho_alice")
		result := m.Hangar(args...)
		require.Zero(t, result.Code, result.Stderr)
		return result.Stdout
	}
	id, _ := a.Prompt("<<say kiwi>>")
	require.Contains(t, hangar(a, "sync", "status", hub.URL), "1 to push")
	archive := filepath.Join(a.Work, "sessions.tar.gz")
	hangar(a, "bundle-sessions", "--out", archive, "--upload", hub.URL)
	require.Contains(t, hangar(a, "sync", "push"), "Nothing to push")
	require.Contains(t, hangar(b, "sync", "pull", hub.URL, "--exclude", id), "Nothing to pull")
	require.Contains(t, hangar(b, "sync", "pull"), "1 pulled")
	require.Contains(t, b.Resume(id, "<<recall kiwi>>"), "recalled=true")

	a.Resume(id, "<<say mango>>")
	hangar(b, "sync", "push")
	forked := regexp.MustCompile(`are in (\S+)`).FindStringSubmatch(hangar(a, "sync", "push"))
	require.NotNil(t, forked)
	hangar(b, "sync", "pull")
	require.Contains(t, hangar(b, "--list", "--json"), "(fork ")
	require.Contains(t, b.Resume(forked[1], "<<recall mango>>"), "recalled=true")
	require.Contains(t, b.Resume(id, "<<recall mango>>"), "recalled=false")

	hangar(b, "sync", "push")
	log := filepath.Join(b.SessionDir(id), "events.jsonl")
	text, err := os.ReadFile(log)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(log, text[:bytes.LastIndex(text, []byte(`{"type":"user.message"`))], 0o600))
	require.Contains(t, hangar(b, "sync", "push", "--session", id[:8]), "without 1 turn")
	require.Contains(t, hangar(b, "sync", "dropped", id[:8]), "recalled=false")

	require.NoError(t, os.WriteFile(archive, []byte("not an archive"), 0o600))
	a.Setenv("GH_TOKEN=" + synchub.Token)
	require.Contains(t, a.Hangar("sync", "push", "--from", archive).Stderr, "not an archive")
}

func TestTheOlderAPI(t *testing.T) {
	c := synchub.OnDisk(t).Client()
	call := func(method, body string) string {
		var reply json.RawMessage
		require.NoError(t, c.JSON(t.Context(), method, "/api/sessions/sync", json.RawMessage(body), &reply))
		return string(reply)
	}
	require.JSONEq(t, `{"sessions":[]}`, call(http.MethodGet, "{}"))
	require.Contains(t, call(http.MethodPost, `{"sessions":[
		{"id":"a","files":{"workspace.yaml":"name: Hi\nbranch: main\nupdated_at: 2026-06-01T00:00:00.120Z\n","events.jsonl":"1\n","inuse.1.lock":"1"}},
		{"id":"a","files":{"plan.md":"x"}},
		{"id":"a","files":{"events.jsonl":"2\n"}},
		{"id":"b","files":{"../up":"x"}}, {"id":"../c","files":{"x":"x"}}, 7]}`), `"summary":{"created":1,"errors":4,"updated":1}`)
	require.JSONEq(t, `{"sessions":[{"id":"a","updatedAt":"2026-06-01T00:00:00.120Z","title":"Hi","repository":"","branch":"main"}]}`, call(http.MethodGet, "{}"))
	require.Equal(t, http.StatusBadRequest, client.Status(c.JSON(t.Context(), http.MethodPost, "/api/sessions/sync", struct{}{}, nil)))
	err := c.JSON(t.Context(), http.MethodPost, protocol.SyncCommitPath, make([]byte, protocol.MaxSyncBodyBytes), nil)
	require.Equal(t, http.StatusRequestEntityTooLarge, client.Status(err))
}

func TestJSONThatWouldSwellInMemoryIsRefused(t *testing.T) {
	c := synchub.OnDisk(t).Client()
	zeros := json.RawMessage("[" + strings.Repeat("0,", 1<<20) + "0]")
	err := c.JSON(t.Context(), http.MethodPost, "/api/sessions/sync", map[string]any{"sessions": zeros}, nil)
	require.ErrorContains(t, err, "more than 65536 values")

	body, err := frame.NewCodec(frame.MaxWire).Encode(map[string]any{"commits": zeros})
	require.NoError(t, err)
	_, err = c.Do(t.Context(), http.MethodPost, protocol.SyncCommitPath, nil, body) //nolint:bodyclose // A refusal has none.
	require.ErrorContains(t, err, "more than 65536 values")
}
