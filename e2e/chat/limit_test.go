//go:build linux

package chat

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

// endless is an input that never ends, so any answer to it has come without all of it being read.
type endless struct{}

func (endless) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte{' '}, len(p))), nil }

func TestEveryLimitHoldsUnderAMemoryCap(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	first := tab.Send("<<wait capped>><<say still here>>")
	// The runtime has started, and so is not capped with the server.
	require.NoError(t, w.hub.Await(t.Context(), "capped"))
	const memory = 384 << 20
	require.NoError(t, unix.Prlimit(w.server.Pid(), unix.RLIMIT_DATA, &unix.Rlimit{Cur: memory, Max: memory}, nil))

	bomb := bytes.NewBuffer([]byte{1})
	packer, err := zstd.NewWriter(bomb, zstd.WithEncoderLevel(zstd.SpeedFastest))
	require.NoError(t, err)
	_, err = io.CopyN(packer, endless{}, 2*memory)
	require.NoError(t, err)
	require.NoError(t, packer.Close())
	for _, c := range []struct {
		route  string
		body   io.Reader
		status int
	}{
		{"PATCH /api/settings", endless{}, http.StatusRequestEntityTooLarge},
		{"PATCH /api/settings", strings.NewReader(strings.Repeat("[", 30_000)), http.StatusBadRequest},
		{"POST /api/sync/commit", endless{}, http.StatusRequestEntityTooLarge},
		{"POST /api/sync/commit", bomb, http.StatusRequestEntityTooLarge},
		{"POST /api/sessions/sync", endless{}, http.StatusRequestEntityTooLarge},
	} {
		assert.Equal(t, c.status, statusOf(t, w, c.route, c.body), c.route)
	}

	assert.Equal(t, websocket.StatusMessageTooBig, closeAfterEndlessMessage(t, w))
	send := func(id int, text string) error {
		return tab.Try(protocol.OpPrompt, protocol.PromptArgs{Session: tab.Session.ID, Prompt: protocol.Prompt{ID: fmt.Sprint(id), Text: text}}, nil)
	}
	assert.ErrorContains(t, send(0, strings.Repeat("x", protocol.MaxSocketRequestBytes-200)), "10,000")
	for id := range protocol.MaxQueuedPrompts {
		require.NoError(t, send(id, "<<wait never>>"))
	}
	assert.ErrorContains(t, send(-1, "one more"), "20 messages are waiting")
	flood := w.tab()
	for err = nil; err == nil; {
		err = flood.Try(protocol.OpPing, nil, nil)
	}
	assert.ErrorContains(t, err, "1200 requests a minute")

	w.hub.Release("capped")
	assert.Equal(t, first.ID, tab.Sees("still here").Items[0].PromptID)
}

// statusOf reads the reply while it sends, which Go's client gives up on once a write has failed.
func statusOf(t *testing.T, w world, route string, body io.Reader) int {
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, w.server.URL+path, body)
	require.NoError(t, err)
	request.Header.Set("Authorization", "Bearer gho_alice")
	request.Header.Set("Content-Type", "application/json")
	conn, err := net.Dial("tcp", request.Host)
	require.NoError(t, err)
	defer conn.Close()
	go func() { _ = request.Write(conn) }()
	reply, err := http.ReadResponse(bufio.NewReader(conn), request)
	require.NoError(t, err, route)
	defer reply.Body.Close()
	return reply.StatusCode
}

func closeAfterEndlessMessage(t *testing.T, w world) websocket.StatusCode {
	conn := tabs.DialRaw(t, tabs.Client(w.server.URL, "gho_alice"))
	message, err := conn.Writer(t.Context(), websocket.MessageText)
	require.NoError(t, err)
	go func() { _, _ = io.Copy(message, endless{}) }()
	for err == nil {
		_, _, err = conn.Read(t.Context())
	}
	return websocket.CloseStatus(err)
}
