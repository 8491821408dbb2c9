package sandbox

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"github.com/hangar-project/hangar/internal/config"
)

const (
	// CredentialCommand is the hidden command of this program that calls Credential with its argument.
	CredentialCommand = "credential"
	// gatewayVariable holds a gateway's address and its key.
	gatewayVariable = "HANGAR_GATEWAY"
	// tokenUser is the user name that goes with the token.
	tokenUser = "x-access-token"
	// maxGatewayConnections keeps one agent from using up the worker's files. Further ones wait.
	maxGatewayConnections = 256
)

// gateway serves one user's processes, on loopback, what they may use and must not hold. Anyone on the machine
// can connect, so everything takes a key. The keys open nothing once the box is closed.
type gateway struct {
	server  *http.Server
	address string
	key     string
	token   func() string
	// helper is the shell command that asks for the token.
	helper string
	// routes maps the key of a relay or a proxy to its http.Handler, and relays an address to its key.
	routes, relays sync.Map
}

func (b *Box) openGateway(github string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	g := &gateway{address: listener.Addr().String(), key: rand.Text(), token: b.tenant.Token}
	g.helper = quote(resolved(self)) + " " + CredentialCommand
	g.server = &http.Server{Handler: g, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10}
	go func() { _ = g.server.Serve(netutil.LimitListener(listener, maxGatewayConnections)) }() // It ends with close.
	// The empty helper drops all others, which git would otherwise ask to store the token.
	helper := "credential." + github + ".helper"
	b.gateway, b.helper = g, []string{
		g.variable(), "GIT_CONFIG_COUNT=2",
		"GIT_CONFIG_KEY_0=" + helper, "GIT_CONFIG_VALUE_0=",
		"GIT_CONFIG_KEY_1=" + helper, "GIT_CONFIG_VALUE_1=!" + g.helper,
	}
	return nil
}

func (g *gateway) variable() string { return gatewayVariable + "=" + g.address + "/" + g.key }

// helperIn returns an environment in which git asks the gateway only in the repositories below dir. The server
// cloned those with the token, and the machine may have no other way to push them. The rest keep the owner's own.
func (g *gateway) helperIn(dir, github string) []string {
	if os.MkdirAll(filepath.Dir(dir), 0o700) != nil {
		return nil
	}
	dir = filepath.Join(resolved(filepath.Dir(dir)), filepath.Base(dir))
	// Only a file can be included on a condition. Without it, as on a full disk, git does as it does elsewhere.
	file := dir + ".gitconfig"
	// The owner may sign in after the runtime has started, so each use decides between the token and their own helpers.
	// Those hear how their own credentials fared, but never of the token.
	helper := `!own() { GIT_CONFIG_COUNT=0 git credential "$1"; }; ` +
		`tell() { used=$(cat); case $used in *username=` + tokenUser + `*) ;; *) printf '%s\n' "$used" | own "$1";; esac; }; ` +
		`ask() { case $1 in get) ` + g.helper + ` get 2>/dev/null || own fill;; store) tell approve;; erase) tell reject;; esac; }; ask`
	_ = os.WriteFile(file, fmt.Appendf(nil, "[credential %q]\nhelper =\nhelper = %q\n", github, helper), 0o600)
	return []string{
		g.variable(), "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=includeIf.gitdir:" + filepath.ToSlash(dir) + "/.path", "GIT_CONFIG_VALUE_0=" + file,
	}
}

func (g *gateway) close() { _ = g.server.Close() } // Its listener is all that could fail.

func (g *gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for _, header := range []string{relayHeader, proxyHeader} {
		if route, ok := g.routes.Load(r.Header.Get(header)); ok {
			r.Header.Del(header)
			route.(http.Handler).ServeHTTP(w, r)
			return
		}
	}
	if !config.KeyMatches(r.URL.Path, "/"+g.key) {
		// Some clients offer a proxy's password only when they are asked.
		w.Header().Set("Proxy-Authenticate", `Basic realm="hangar"`)
		http.Error(w, "This address is for one user's agent.", http.StatusProxyAuthRequired)
		return
	}
	_, _ = io.WriteString(w, g.token()) // The caller has gone.
}

// Credential is git's credential helper, and with the action "token" also gh's. It asks the worker each time,
// so it follows a refreshed token, and none is on a disk.
func Credential(ctx context.Context, action string, environ []string, out io.Writer) error {
	if action != "get" && action != "token" {
		return nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+lookup(environ, gatewayVariable), nil)
	if err != nil {
		return err
	}
	reply, err := new(http.Transport).RoundTrip(request)
	if err != nil {
		return fmt.Errorf("the worker cannot be asked for your GitHub token: %w", err)
	}
	defer reply.Body.Close()
	token, err := io.ReadAll(io.LimitReader(reply.Body, 4<<10))
	if err != nil || reply.StatusCode != http.StatusOK || len(token) == 0 || strings.ContainsAny(string(token), "\r\n") {
		return errors.New("the worker has no GitHub token for you: sign in to Hangar again")
	}
	format := "username=" + tokenUser + "\npassword=%s\n"
	if action == "token" {
		format = "%s\n"
	}
	_, err = fmt.Fprintf(out, format, token)
	return err
}
