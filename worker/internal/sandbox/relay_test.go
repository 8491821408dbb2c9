package sandbox

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/egress"
)

func teamBox(t *testing.T, guard egress.Guard) *Box {
	b := &Box{Egress: guard, member: &member{}, tenant: Tenant{Token: func() string { return "gho_alice" }}}
	require.NoError(t, b.openGateway("https://github.com"))
	t.Cleanup(b.gateway.close)
	return b
}

func call(t *testing.T, address string, headers map[string]string) (int, string) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	require.NoError(t, err)
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	reply, err := new(http.Transport).RoundTrip(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	return reply.StatusCode, string(body)
}

func TestARelayPassesTheGuardAndTakesItsKey(t *testing.T) {
	b := teamBox(t, egress.Guard{
		Resolve: func(context.Context, string, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("10.0.0.1")}, nil
		},
		Dial: func(context.Context, string, string) (net.Conn, error) {
			t.Error("an internal address was dialled")
			return nil, net.ErrClosed
		},
	})
	_, _, err := b.Relay("http://mcp.example/")
	require.ErrorContains(t, err, "https://")
	address, headers, err := b.Relay("https://mcp.example/sse?v=1")
	require.NoError(t, err)
	assert.Equal(t, "http://"+b.gateway.address+"/sse?v=1", address)

	status, body := call(t, address, headers)
	assert.Equal(t, http.StatusForbidden, status)
	assert.Contains(t, body, "internal address")
	for _, headers := range []map[string]string{nil, {relayHeader: "guessed"}} {
		status, body = call(t, address, headers)
		assert.Equal(t, http.StatusProxyAuthRequired, status)
		assert.NotContains(t, body, "gho_")
	}
}

func TestTheProvidersKeyGoesOnlyToTheProvider(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/moved" {
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
			return
		}
		assert.Equal(t, "Bearer real", r.Header.Get("Authorization"))
		_, _ = io.WriteString(w, r.Header.Get("X-Request-Id")+r.Header.Get(relayHeader))
	}))
	defer server.Close()
	hidden, err := teamBox(t, egress.Guard{}).gateway.hideProvider(&config.Provider{BaseURL: server.URL + "/v1", APIKey: "real"})
	require.NoError(t, err)
	headers := map[string]string{relayHeader: hidden.Headers[relayHeader], "Authorization": "Bearer " + hidden.APIKey, "X-Request-Id": hidden.APIKey}

	_, echoed := call(t, hidden.BaseURL+"/chat", headers)
	assert.Equal(t, hidden.APIKey, echoed)
	for path, want := range map[string]int{"/../admin": http.StatusForbidden, "/" + url.PathEscape("../admin"): http.StatusForbidden, "/moved": http.StatusBadGateway} {
		status, _ := call(t, hidden.BaseURL+path, headers)
		assert.Equal(t, want, status, path)
	}
}

func TestAContainersMemoryLimitIsRead(t *testing.T) {
	for want, files := range map[uint64]map[string]string{
		700: {"memory.max": "1000\n", "memory.stat": "anon 200\nfile 600\nshmem 100\nanon_thp 50\n"},
		0:   {"memory/memory.limit_in_bytes": "1000\n", "memory/memory.stat": "total_rss 1200\n"},
		42:  {"memory.max": "max\n"},
	} {
		dir := t.TempDir()
		require.NoError(t, os.Mkdir(filepath.Join(dir, "memory"), 0o700))
		for name, text := range files {
			require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
		}
		assert.Equal(t, want, groupRoom(dir, 42))
	}
}
