package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	copilot "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/setup"
	"github.com/hangar-project/hangar/worker/internal/toolkit"
)

const (
	// serverPatience is how long a prompt waits for servers that are still connecting.
	serverPatience = 10 * time.Second
	// testTimeout leaves time for a server that npx has to download.
	testTimeout = 45 * time.Second
	// signInPatience is the time that the runtime gets to try the sign-in that the Copilot CLI has stored for a
	// server. Meanwhile it says that the server needs one, and would run a prompt without it.
	signInPatience = 3 * time.Second
)

// serverConfig sends a server as it is. The SDK's own types cannot say sse, and its interface is closed.
type serverConfig struct {
	copilot.MCPHTTPServerConfig
	server toolkit.Server
}

func (c serverConfig) MarshalJSON() ([]byte, error) { return json.Marshal(c.server) }

// servers follows a session's MCP servers. Asking the runtime would wait for the slowest of them.
type servers struct {
	// These do not change once the session is open. others is set if there is any server but GitHub's.
	secrets protocol.Setup
	others  bool
	// remote names those for which the CLI may have stored a sign-in, and opened is when they began to connect.
	remote []string
	opened time.Time

	mu       sync.Mutex
	statuses map[string]protocol.ServerStatus
	// challenged is when a server last began to ask for a sign-in.
	challenged time.Time
}

func (t *servers) set(name string, status rpc.MCPServerStatus, cause string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.statuses == nil {
		t.statuses = map[string]protocol.ServerStatus{}
	}
	if status == rpc.MCPServerStatusNeedsAuth && t.statuses[name].Status != string(status) {
		t.challenged = time.Now()
	}
	t.statuses[name] = protocol.ServerStatus{Status: string(status), Error: setup.Redact(t.secrets, cause)}
}

func (t *servers) observe(e copilot.SessionEvent) {
	switch data := e.Data.(type) {
	case *rpc.SessionMCPServerStatusChangedData:
		t.set(data.ServerName, data.Status, orZero(data.Error))
	case *rpc.SessionMCPServersLoadedData:
		for _, server := range data.Servers {
			t.set(server.Name, server.Status, orZero(server.Error))
		}
	}
}

// Servers returns the state of the session's MCP servers.
func (s *Session) Servers() map[string]protocol.ServerStatus {
	s.servers.mu.Lock()
	defer s.servers.mu.Unlock()
	return maps.Clone(s.servers.statuses)
}

// addServers names every server, those of the home too, so that none is dialled around the relay.
func (r *Runtime) addServers(s *Session, c *copilot.SessionConfig, k kit) {
	c.GitHubMCPToolConfig = &copilot.GitHubMCPToolConfig{EnableAllTools: new(true)}
	c.MCPServers, c.DisabledMCPServers = map[string]copilot.MCPServerConfig{}, k.allOff(protocol.PartServer)
	s.servers.secrets = k.Setup
	all, _ := toolkit.Servers(r.options.Box, k.Setup, k.root)
	for _, server := range all {
		if k.off(protocol.PartServer, server.Name) || k.blocked(server.Source) != "" {
			c.DisabledMCPServers = append(c.DisabledMCPServers, server.Name)
		} else if config, err := r.serverConfig(server); err != nil {
			c.DisabledMCPServers = append(c.DisabledMCPServers, server.Name)
			s.servers.set(server.Name, rpc.MCPServerStatusFailed, err.Error())
		} else {
			c.MCPServers[server.Name], s.servers.others = config, true
			if relayed := config.server.URL != server.URL; server.URL != "" && !relayed {
				s.servers.remote = append(s.servers.remote, server.Name)
			}
		}
	}
}

func (r *Runtime) serverConfig(server toolkit.Server) (serverConfig, error) {
	if server.URL != "" {
		address, headers, err := r.options.Box.Relay(server.URL)
		if err != nil {
			return serverConfig{}, err
		}
		own := server.Headers
		server.URL, server.Headers = address, map[string]string{}
		maps.Copy(server.Headers, own)
		maps.Copy(server.Headers, headers)
	}
	return serverConfig{server: server}, nil
}

// connectServers starts the servers now, where the runtime would wait for the first prompt.
func (s *Session) connectServers() {
	s.servers.opened = time.Now()
	if s.servers.others {
		go func() {
			ctx, cancel := context.WithTimeout(context.Background(), testTimeout)
			defer cancel()
			_, _ = s.sdk.RPC.MCP.List(ctx) // The outcome arrives as events.
		}()
	}
}

// limitServerWait keeps a server that never answers from holding up the prompt that is about to be sent.
func (s *Session) limitServerWait() {
	if s.servers.others {
		time.AfterFunc(serverPatience, func() {
			ctx, cancel := context.WithTimeout(context.Background(), serverPatience)
			defer cancel()
			_, _ = s.sdk.RPC.MCP.MoveLoadingToBackground(ctx) // The session may have closed.
		})
	}
}

// awaitSignIns keeps the first prompt from getting ahead of a remote server's sign-in.
func (s *Session) awaitSignIns(ctx context.Context) {
	for ctx.Err() == nil && s.servers.signingIn() {
		time.Sleep(10 * time.Millisecond)
	}
}

func (t *servers) signingIn() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.ContainsFunc(t.remote, func(name string) bool {
		status := rpc.MCPServerStatus(cmp.Or(t.statuses[name].Status, string(rpc.MCPServerStatusPending)))
		return status == rpc.MCPServerStatusPending && time.Since(t.opened) < signInPatience ||
			status == rpc.MCPServerStatusNeedsAuth && time.Since(t.challenged) < signInPatience
	})
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
