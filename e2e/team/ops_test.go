//go:build linux

package team

import (
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/socket"
)

// allOps reads the requests from the protocol's source, so that a new one is tried without being listed here.
func allOps(t *testing.T) (ops []protocol.Op) {
	files, err := filepath.Glob(filepath.Join(rig.Root(), "internal", "protocol", "*.go"))
	require.NoError(t, err)
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(`\bOp += "([^"]+)"`).FindAllSubmatch(source, -1) {
			ops = append(ops, protocol.Op(match[1]))
		}
	}
	require.Subset(t, ops, []protocol.Op{protocol.OpWatch, protocol.OpList, protocol.OpDelete})
	// With a prompt there would be a session of the caller's own by that id, and after a delete none at all.
	late := []protocol.Op{protocol.OpDelete, protocol.OpPrompt}
	return append(slices.DeleteFunc(ops, func(op protocol.Op) bool { return slices.Contains(late, op) }), late...)
}

// everyOp makes every request about a session, an item in it and a path, and returns all that came back.
// A request takes from the arguments what it knows. Add a field here if a new one names its target otherwise.
func everyOp(t *testing.T, w *world, login, session, id, path string) string {
	tab := w.tab(login)
	defer tab.Conn.Close()
	args := map[string]any{
		"session": session, "id": id, "path": path, "cwd": path, "search": canary[:8], "format": "md", "name": "taken",
		"pinned": true, "decision": protocol.Allow, "prompt": protocol.Prompt{ID: "p", Text: "<<say taken>>"},
	}
	var seen strings.Builder
	for _, op := range allOps(t) {
		var result json.RawMessage
		err := tab.Try(op, args, &result)
		fmt.Fprintln(&seen, op, string(result), err)
		assert.NotContains(t, fmt.Sprint(err), "There is no request", op)
		assert.NotContains(t, fmt.Sprint(err), "panic", op)
		var download protocol.Download
		if json.Unmarshal(result, &download) == nil && strings.HasPrefix(download.Path, "/download/") {
			if reply, err := http.Get(w.url + download.Path); err == nil {
				_, _ = io.Copy(&seen, reply.Body)
				require.NoError(t, reply.Body.Close())
			}
		}
		if op == protocol.OpWatch && !errors.As(err, new(*protocol.Error)) {
			tab.Until("a snapshot", func() bool { return tab.Session.ID != "" })
			fmt.Fprintln(&seen, tab.Session, tab.Items)
		}
	}
	return seen.String()
}

func TestNoRequestReachesAnotherUsersSession(t *testing.T) {
	w := newWorld(t).serve()
	alice := w.chat("alice")
	plant(t, alice)
	alice.Send(fakehub.Bash("touch ~/allowed"))
	approval, session := alice.Approval(), alice.Session.ID

	assert.NotContains(t, everyOp(t, w, "bob", session, approval.ID, w.folder("alice", "home/work")), canary)
	after := w.tab("alice").Open(session)
	assert.Equal(t, alice.Lines(), after.Lines())
	assert.Len(t, after.Session.Approvals, 1)
	assert.Empty(t, after.Session.Queue)
	assert.NotEqual(t, "taken", after.Session.Title)
	assert.NoFileExists(t, w.folder("alice", "home/allowed"))

	// The same requests do find it for its owner.
	assert.Contains(t, everyOp(t, w, "alice", session, approval.ID, "~/work"), canary)
	w.server.Await(`msg=security .*event=approval.*decision=allow`)
}

// No request can be made without a socket, so a ticket that opens none opens no request.
func TestOnlyAFreshTicketOpensASocket(t *testing.T) {
	w := newWorld(t).serve()
	ticket := func(login string) string {
		var ticket protocol.Ticket
		require.NoError(t, tabs.Client(w.url, "gho_"+login).JSON(t.Context(), http.MethodPost, "/api/ticket", struct{}{}, &ticket))
		return ticket.Ticket
	}
	spent, removed := endingIn(t, w, time.Minute, ticket("alice")), ticket("bob")
	conn, err := socket.DialTicket(t.Context(), w.url, spent)
	require.NoError(t, err)
	conn.Close()
	w.Hub.Revoke("bob")
	for name, ticket := range map[string]string{
		"none": "", "made up": "abc", "altered": ticket("alice") + "A", "replayed": spent, "of a revoked user": removed,
		"expired": endingIn(t, w, -time.Second, ticket("alice")),
	} {
		_, err := socket.DialTicket(t.Context(), w.url, ticket)
		var refusal *protocol.Error
		if assert.ErrorAs(t, err, &refusal, name) {
			assert.Equal(t, protocol.CodeSignedOut, refusal.Code, name)
		}
	}
	assert.NoDirExists(t, w.folder("bob"))
}

// endingIn signs a ticket again with the server's own secret, which saves waiting for it to expire.
func endingIn(t *testing.T, w *world, life time.Duration, ticket string) string {
	secret, err := os.ReadFile(filepath.Join(w.DataDir, "secret"))
	require.NoError(t, err)
	key, err := hkdf.Key(sha256.New, []byte(strings.TrimSpace(string(secret))), nil, "hangar keys 1", 32)
	require.NoError(t, err)
	claims := jwt.MapClaims{}
	token, err := jwt.ParseWithClaims(ticket, claims, func(*jwt.Token) (any, error) { return key, nil })
	require.NoError(t, err)
	claims["exp"] = time.Now().Add(life).Unix()
	signed, err := token.SignedString(key)
	require.NoError(t, err)
	return signed
}

func TestASocketTakesNoHugeOrDeepMessage(t *testing.T) {
	w := newWorld(t).serve()
	for status, args := range map[websocket.StatusCode]any{
		websocket.StatusPolicyViolation: json.RawMessage(strings.Repeat("[", 40) + strings.Repeat("]", 40)),
		websocket.StatusMessageTooBig:   strings.Repeat("x", protocol.MaxSocketRequestBytes),
	} {
		assert.Equal(t, status, websocket.CloseStatus(w.tab("alice").Try(protocol.OpPing, args, nil)))
	}
	w.server.Await(`event=limit .*limit=nesting`)
}
