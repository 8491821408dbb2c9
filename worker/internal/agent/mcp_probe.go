package agent

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	copilot "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/setup"
	"github.com/hangar-project/hangar/worker/internal/toolkit"
)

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
	var challenged time.Time
	for {
		list, err := session.RPC.MCP.List(ctx)
		if err != nil {
			return protocol.ServerStatus{}, cmp.Or(ctx.Err(), err)
		}
		at := slices.IndexFunc(list.Servers, func(server rpc.MCPServer) bool { return server.Name == name })
		if at < 0 {
			return protocol.ServerStatus{Status: string(rpc.MCPServerStatusFailed), Error: "Copilot does not accept this entry."}, nil
		}
		server := list.Servers[at]
		signingIn := server.Status == rpc.MCPServerStatusNeedsAuth
		if signingIn && challenged.IsZero() {
			challenged = time.Now()
		}
		if server.Status != rpc.MCPServerStatusPending && (!signingIn || time.Since(challenged) > signInPatience) {
			return protocol.ServerStatus{Status: string(server.Status), Error: orZero(server.Error)}, nil
		}
		select {
		case <-time.After(100 * time.Millisecond):
		case <-ctx.Done():
			return protocol.ServerStatus{}, ctx.Err()
		}
	}
}
