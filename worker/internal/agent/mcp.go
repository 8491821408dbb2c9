package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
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

	mu       sync.Mutex
	statuses map[string]protocol.ServerStatus
}

func (t *servers) set(name string, status rpc.MCPServerStatus, cause string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.statuses == nil {
		t.statuses = map[string]protocol.ServerStatus{}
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
		}
	}
}

func (r *Runtime) serverConfig(server toolkit.Server) (copilot.MCPServerConfig, error) {
	if server.URL != "" {
		address, headers, err := r.options.Box.Relay(server.URL)
		if err != nil {
			return nil, err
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

// TestServer connects to one server as a session in the directory would, and lists its tools.
func (r *Runtime) TestServer(ctx context.Context, cwd, name string) (protocol.ServerStatus, error) {
	spec := Spec{Options: protocol.Options{Cwd: cwd}}
	p, token, err := r.signedInOrOwn(ctx, &spec)
	if err != nil {
		return protocol.ServerStatus{}, err
	}
	k, c := r.kit(cwd), r.sessionConfig(spec, token)
	c.EnableFileHooks, c.DisabledMCPServers = new(false), []string{protocol.GitHubServer}
	r.addProviders(c, k, spec)
	r.followToken(c)
	all, _ := toolkit.Servers(r.options.Box, k.Setup, k.root)
	at := slices.IndexFunc(all, func(server toolkit.Server) bool { return server.Name == name })
	if at < 0 {
		return protocol.ServerStatus{}, protocol.Errorf(protocol.CodeNotFound, "There is no MCP server named %.60q.", name)
	}
	if reason := k.blocked(all[at].Source); reason != "" {
		return protocol.ServerStatus{}, protocol.Errorf(protocol.CodeForbidden, "%s", reason)
	}
	config, err := r.serverConfig(all[at])
	if err != nil {
		return protocol.ServerStatus{}, err
	}
	c.MCPServers = map[string]copilot.MCPServerConfig{name: config}
	for _, other := range slices.Delete(all, at, at+1) {
		c.DisabledMCPServers = append(c.DisabledMCPServers, other.Name)
	}
	status, err := probe(ctx, p.client, c, name)
	if errors.Is(err, context.DeadlineExceeded) {
		return status, protocol.Errorf(protocol.CodeUnavailable, "%s did not answer within %.0f s.", name, testTimeout.Seconds())
	}
	if err != nil {
		return status, explain("The server could not be tested: %s", err)
	}
	status.Error = setup.Redact(k.Setup, status.Error)
	return status, nil
}

// probe uses a session that never gets a prompt, since only a session can connect to a server.
func probe(ctx context.Context, client *copilot.Client, c *copilot.SessionConfig, name string) (status protocol.ServerStatus, err error) {
	// A session whose creation was cut off could not be deleted.
	lasting, release := context.WithTimeout(context.WithoutCancel(ctx), 2*testTimeout)
	defer release()
	session, err := client.CreateSession(lasting, c)
	if err != nil {
		return status, err
	}
	defer func() { _ = client.DeleteSession(lasting, session.SessionID) }() // An empty one is not listed anyway.
	ctx, cancel := context.WithTimeout(ctx, testTimeout)
	defer cancel()
	if status, err = awaitServer(ctx, session, name); err != nil || status.Status != string(rpc.MCPServerStatusConnected) {
		return status, err
	}
	tools, err := session.RPC.MCP.ListTools(ctx, &rpc.MCPListToolsRequest{ServerName: name})
	if err != nil {
		return status, err
	}
	for _, tool := range tools.Tools {
		status.Tools = append(status.Tools, tool.Name)
	}
	return status, nil
}

// awaitServer asks again while a server is connecting: the runtime's list usually waits for it, but not always.
func awaitServer(ctx context.Context, session *copilot.Session, name string) (protocol.ServerStatus, error) {
	for {
		list, err := session.RPC.MCP.List(ctx)
		if err != nil {
			return protocol.ServerStatus{}, cmp.Or(ctx.Err(), err)
		}
		at := slices.IndexFunc(list.Servers, func(server rpc.MCPServer) bool { return server.Name == name })
		if at < 0 {
			return protocol.ServerStatus{Status: string(rpc.MCPServerStatusFailed), Error: "Copilot does not accept this entry."}, nil
		}
		if server := list.Servers[at]; server.Status != rpc.MCPServerStatusPending {
			return protocol.ServerStatus{Status: string(server.Status), Error: orZero(server.Error)}, nil
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return protocol.ServerStatus{}, ctx.Err()
		}
	}
}

func orZero[T any](p *T) (value T) {
	if p != nil {
		value = *p
	}
	return value
}
