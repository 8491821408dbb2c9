package config

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/hangar-project/hangar/internal/origin"
)

// ErrNoServer means that a client was given no address and remembers none.
var ErrNoServer = errors.New("no server to talk to: give its address, or set SYNC_REMOTE_URL")

// Client is the configuration of a command that talks to a server. It never comes from BASE_URL or a .env
// file, which may belong to any project.
type Client struct {
	Dirs
	// Server is the server's origin.
	Server string

	env      env
	loopback bool
	port     string

	mu      sync.Mutex
	ghToken string
}

// LoadClient takes the server's address from the argument, SYNC_REMOTE_URL, then the last one remembered.
func LoadClient(environ []string, server string) (*Client, error) {
	e := parseEnviron(environ)
	dirs, err := e.dirs(runtime.GOOS)
	if err != nil {
		return nil, err
	}
	c := &Client{Dirs: dirs, env: e}
	server = cmp.Or(strings.TrimSpace(server), e.first("SYNC_REMOTE_URL"), c.lastServer())
	if server == "" {
		return nil, ErrNoServer
	}
	if !strings.Contains(server, "://") {
		scheme := "https://"
		if u, err := url.Parse("//" + server); err == nil && origin.Loopback(u.Hostname()) {
			scheme = "http://"
		}
		server = scheme + server
	}
	if c.Server, err = origin.Parse(server); err != nil {
		return nil, err
	}
	u, _ := url.Parse(c.Server)
	c.loopback, c.port = origin.Loopback(u.Hostname()), cmp.Or(u.Port(), "80")
	if u.Scheme == "http" && !c.loopback {
		return nil, fmt.Errorf("%s is plain HTTP, which would expose your token on the network: use https", c.Server)
	}
	return c, nil
}

// Remember makes Server the default for later commands. Call it once the server has accepted a request.
func (c *Client) Remember() error {
	if c.lastServer() == c.Server {
		return nil
	}
	return writeLine(c.lastServerPath(), c.Server)
}

func (c *Client) lastServerPath() string { return filepath.Join(c.Data, "last-server") }

func (c *Client) lastServer() string {
	server, _ := readLine(c.lastServerPath())
	return server
}

// Token returns the bearer token for Server: GH_TOKEN, GITHUB_TOKEN, the local key if the server is this
// user's own on this machine, then gh's token. Call it for each request: a restarted server has a new key.
func (c *Client) Token(ctx context.Context) (string, error) {
	if token := c.env.first("GH_TOKEN", "GITHUB_TOKEN"); token != "" {
		return token, nil
	}
	if c.loopback {
		if key, err := readLine(localKeyPath(c.Data, c.port)); err == nil {
			return key, nil
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ghToken == "" {
		c.ghToken = c.env.ghToken(ctx)
	}
	switch {
	case c.ghToken != "":
		return c.ghToken, nil
	case c.loopback:
		return "", fmt.Errorf("no way to sign in to %s: start `hangar serve` there, run `gh auth login`, or set GH_TOKEN", c.Server)
	default:
		return "", fmt.Errorf("no GitHub token for %s: run `gh auth login`, or set GH_TOKEN", c.Server)
	}
}
