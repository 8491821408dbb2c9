package tabs

import (
	"cmp"
	"net/http"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/protocol"
)

// DialRaw opens a socket for a test that sends what no client would.
func DialRaw(t rig.T, functions *client.Client) *websocket.Conn {
	t.Helper()
	var ticket protocol.Ticket
	require.NoError(t, functions.JSON(t.Context(), http.MethodPost, "/api/ticket", struct{}{}, &ticket))
	conn, _, err := websocket.Dial(t.Context(), cmp.Or(ticket.Worker, functions.Server)+protocol.SocketPath, &websocket.DialOptions{ //nolint:bodyclose // Dial closes it.
		Subprotocols: []string{protocol.Subprotocol, protocol.TicketPrefix + ticket.Ticket},
	})
	require.NoError(t, err)
	conn.SetReadLimit(-1)
	t.Cleanup(func() { _ = conn.CloseNow() })
	return conn
}
