package sandbox

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
)

// relayHeader carries the key of a relay.
const relayHeader = "Hangar-Relay"

// Relay is for an address that the user supplied and the runtime calls, such as a remote MCP server's. It returns
// the address to give the runtime instead and the headers to add, with which the calls pass through Egress.
// On a personal server the address stays as it is.
func (b *Box) Relay(address string) (string, map[string]string, error) {
	if b.member == nil {
		return address, nil, nil
	}
	target, err := url.Parse(address)
	if err != nil || target.Scheme != "https" || target.Hostname() == "" {
		return "", nil, protocol.Errorf(protocol.CodeForbidden, "The address must start with https://.")
	}
	key, known := b.gateway.relays.LoadOrStore(target.Host, rand.Text())
	if !known {
		b.gateway.routes.Store(key, relay(target, b.Egress.Client().Transport, func(http.Header) {}))
	}
	return b.gateway.local(target), map[string]string{relayHeader: key.(string)}, nil
}

// local keeps the path, since a server may name others of its own, as MCP's event streams do.
func (g *gateway) local(target *url.URL) string {
	local := *target
	local.Scheme, local.Host = "http", g.address
	return local.String()
}

func relay(target *url.URL, transport http.RoundTripper, change func(http.Header)) http.Handler {
	return &httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.Host = target.Scheme, target.Host, ""
			change(r.Out.Header)
		},
		// The runtime would follow a redirect by itself, unguarded.
		ModifyResponse: func(reply *http.Response) error {
			if reply.StatusCode/100 == 3 && reply.Header.Get("Location") != "" {
				return errors.New("it answered with a redirect, which is not followed")
			}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			status := http.StatusBadGateway
			if _, refused := errors.AsType[*protocol.Error](err); refused {
				status = http.StatusForbidden
			}
			http.Error(w, fmt.Sprintf("Hangar did not reach %s: %v", target.Host, err), status)
		},
	}
}

// hideProvider returns a provider whose secrets are stand-ins, which the gateway swaps for the real ones.
// The agent has its runtime's uid, and so can read its memory.
func (g *gateway) hideProvider(p *config.Provider) (*config.Provider, error) {
	if p == nil || p.APIKey == "" && p.BearerToken == "" && len(p.Headers) == 0 {
		return p, nil
	}
	target, err := url.Parse(p.BaseURL)
	if err != nil {
		return nil, err
	}
	key, hidden := rand.Text(), *p
	hidden.BaseURL, hidden.Headers = g.local(target), map[string]string{relayHeader: key}
	var swaps []string
	for _, secret := range []*string{&hidden.APIKey, &hidden.BearerToken} {
		if *secret != "" {
			standIn := rand.Text()
			swaps, *secret = append(swaps, standIn, *secret), standIn
		}
	}
	swap := strings.NewReplacer(swaps...)
	forward := relay(target, http.DefaultTransport, func(header http.Header) {
		// A server may repeat other headers in its reply.
		for _, name := range []string{"Authorization", "Api-Key", "X-Api-Key"} {
			if value := header.Get(name); value != "" {
				header.Set(name, swap.Replace(value))
			}
		}
		for name, value := range p.Headers {
			header.Set(name, value)
		}
	})
	g.routes.Store(key, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Azure's paths are the runtime's to choose.
		inside := p.Type == "azure" || within(path.Clean(r.URL.Path), path.Join("/", target.Path))
		if !inside || r.Method != http.MethodGet && r.Method != http.MethodPost {
			http.Error(w, "That is not a call to the model provider.", http.StatusForbidden)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	return &hidden, nil
}

// checkSecrets refuses the operator's secrets that could not be kept from agents.
func checkSecrets(c *config.Server) error {
	if p := c.Provider; p != nil {
		if p.APIKeyCommand != "" {
			return errors.New("on a team, COPILOT_PROVIDER_API_KEY_COMMAND would run as each user and show them the key: set COPILOT_PROVIDER_API_KEY instead")
		}
		if target, err := url.Parse(p.BaseURL); err != nil || target.User != nil {
			return errors.New("on a team, COPILOT_PROVIDER_BASE_URL must be an address without a password: put that in COPILOT_PROVIDER_HEADERS")
		}
	}
	for _, entry := range c.RuntimeEnv() {
		if name, proxy, secret := proxyWithPassword(entry); secret && (proxy == nil || proxy.Scheme != "http" && proxy.Scheme != "https") {
			return fmt.Errorf("on a team, a proxy with a password must be an http:// or https:// address, or agents would see it: change %s", name)
		}
	}
	return nil
}
