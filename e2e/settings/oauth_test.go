package settings

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	copilot "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/protocol"
)

// behindOAuth starts an MCP server with an authorization server that approves everyone, and returns its address.
// Only the newest access token is good.
func (w world) behindOAuth(newest *atomic.Int32) string {
	inner, err := url.Parse(w.Start(rig.Build(w.t, "e2e/cmd/mcpserver"), "listen").Await(`http://\S+`)[0])
	require.NoError(w.t, err)
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	w.t.Cleanup(func() { _ = server.Config.Close() }) // Its own Close would wait for the runtime's event stream.
	for path, document := range map[string]string{
		"/.well-known/oauth-protected-resource/mcp": `{"resource":"%[1]s/mcp","authorization_servers":["%[1]s"]}`,
		"/.well-known/oauth-authorization-server": `{"issuer":"%[1]s","authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token",
			"registration_endpoint":"%[1]s/register","response_types_supported":["code"],"code_challenge_methods_supported":["S256"]}`,
		"/register": `{"client_id":"cli","redirect_uris":["%s"]}`,
	} {
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			time.Sleep(300 * time.Millisecond) // As over a network: a prompt could get ahead of the sign-in.
			fmt.Fprintf(w, document, server.URL)
		})
	}
	mux.HandleFunc("/authorize", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=yes&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
	})
	mux.HandleFunc("/token", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"%d","refresh_token":"again","token_type":"Bearer","expires_in":3600}`, newest.Add(1))
	})
	mux.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer ", newest.Load()) {
			w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="`+server.URL+`/.well-known/oauth-protected-resource/mcp"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		r.Header.Set("X-Key", "open-sesame")
		httputil.NewSingleHostReverseProxy(inner).ServeHTTP(w, r)
	})
	return server.URL + "/mcp"
}

// signInWithTheCLI has the real CLI sign in to a server, and plays the browser's part.
func (w world) signInWithTheCLI(server string) {
	t, ctx := w.t, w.t.Context()
	cli := copilot.NewClient(&copilot.ClientOptions{Connection: copilot.StdioConnection{Path: rig.CLI(t)}, Env: w.Environ()})
	require.NoError(t, cli.Start(ctx))
	defer cli.ForceStop()
	session, err := cli.CreateSession(ctx, &copilot.SessionConfig{EnableConfigDiscovery: new(true), WorkingDirectory: w.Work, MCPOAuthTokenStorage: "persistent"})
	require.NoError(t, err)
	await := func(status rpc.MCPServerStatus) {
		require.Eventually(t, func() bool {
			list, err := session.RPC.MCP.List(ctx)
			return err == nil && slices.ContainsFunc(list.Servers, func(s rpc.MCPServer) bool { return s.Name == server && s.Status == status })
		}, rig.Patience, 20*time.Millisecond)
	}
	await(rpc.MCPServerStatusNeedsAuth)
	login, err := session.RPC.MCP.Oauth().Login(ctx, &rpc.MCPOauthLoginRequest{ServerName: server})
	require.NoError(t, err)
	page, err := http.Get(*login.AuthorizationURL)
	require.NoError(t, err)
	require.NoError(t, page.Body.Close())
	await(rpc.MCPServerStatusConnected)
}

func TestTheCLIsSignInToAServerIsUsedAndRefreshed(t *testing.T) {
	w := serve(t, "COPILOT_DISABLE_KEYTAR=1")
	var newest atomic.Int32
	w.write(w.CopilotHome, "mcp-config.json", fmt.Sprintf(`{"mcpServers":{"locked":{"type":"http","url":%q}}}`, w.behindOAuth(&newest)))
	test := func() (status protocol.ServerStatus) {
		w.tab().Call(protocol.OpTestServer, protocol.TestArgs{Name: "locked"}, &status)
		return status
	}
	assert.Equal(t, "needs-auth", test().Status)

	w.signInWithTheCLI("locked")
	assert.Contains(t, test().Tools, "greet")
	tab := w.chat()
	require.Contains(t, w.told(tab), "locked-greet")
	newest.Add(1)
	assert.Contains(t, use(tab, "locked-greet"), "Welcome aboard")
}
