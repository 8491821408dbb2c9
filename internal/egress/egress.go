// Package egress is the only way to call an address that a user supplied, such as a webhook or a push
// endpoint. It keeps such an address from reaching the server's own network.
package egress

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
)

const dialTimeout = 10 * time.Second

// Guard decides what may be dialled. The zero value allows only HTTPS to public addresses.
// Its refusals are *protocol.Error with CodeForbidden.
type Guard struct {
	// AllowLocal lets a personal server's owner reach this machine and private networks, over plain HTTP too.
	AllowLocal bool
	// Resolve and Dial replace the system's. Dial is only ever given an IP address and a port.
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
}

func refuse(format string, args ...any) error {
	return protocol.Errorf(protocol.CodeForbidden, format, args...)
}

// Client returns a client that follows no redirect. The caller bounds each request with its context.
// It uses no proxy, which would resolve names where the guard cannot see.
func (g Guard) Client() *http.Client {
	transport := func(allowed ...reach) *http.Transport {
		return &http.Transport{
			DialContext:            func(ctx context.Context, _, address string) (net.Conn, error) { return g.dial(ctx, address, allowed) },
			TLSHandshakeTimeout:    dialTimeout,
			IdleConnTimeout:        time.Minute,
			MaxIdleConns:           64,
			MaxResponseHeaderBytes: 64 << 10,
			ForceAttemptHTTP2:      true,
		}
	}
	return &http.Client{
		Transport: router{guard: g, https: transport(g.allowed()...), http: transport(local)},
		CheckRedirect: func(_ *http.Request, via []*http.Request) error {
			return refuse("%s answered with a redirect, which is not followed. Use the final address.", via[0].URL.Host)
		},
	}
}

type router struct {
	guard       Guard
	https, http http.RoundTripper
}

func (r router) RoundTrip(req *http.Request) (*http.Response, error) {
	if err := r.guard.checkScheme(req.URL); err != nil {
		if req.Body != nil {
			_ = req.Body.Close()
		}
		return nil, err
	}
	if req.URL.Scheme == "http" {
		return r.http.RoundTrip(req)
	}
	return r.https.RoundTrip(req)
}

func (g Guard) checkScheme(u *url.URL) error {
	if u.Hostname() != "" && (u.Scheme == "https" || (u.Scheme == "http" && g.AllowLocal)) {
		return nil
	}
	return refuse("The address must start with https://.")
}

func (g Guard) allowed() []reach {
	if g.AllowLocal {
		return []reach{public, local}
	}
	return []reach{public}
}

// dial resolves the name once and dials what it checked, so a name cannot change its answer in between.
func (g Guard) dial(ctx context.Context, address string, allowed []reach) (net.Conn, error) {
	if g.Resolve == nil {
		g.Resolve = net.DefaultResolver.LookupNetIP
	}
	if g.Dial == nil {
		g.Dial = new(net.Dialer).DialContext
	}
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	literal, err := netip.ParseAddr(host)
	ips := []netip.Addr{literal}
	if err != nil {
		if ips, err = g.Resolve(ctx, "ip", host); err != nil {
			return nil, err
		}
	}
	for _, ip := range ips {
		if found := classify(ip); found == public && !slices.Contains(allowed, found) {
			return nil, refuse("%s is on the internet, so its address must start with https://.", host)
		} else if !slices.Contains(allowed, found) {
			return nil, refuse("%s is an internal address, which this server does not call. Use a public one.", host)
		}
	}
	failures := []error{fmt.Errorf("cannot connect to %s", host)}
	for i, ip := range ips {
		// An address that never answers must leave time for the others.
		deadline, _ := ctx.Deadline()
		attempt, cancel := context.WithTimeout(ctx, time.Until(deadline)/time.Duration(min(len(ips)-i, 3)))
		conn, err := g.Dial(attempt, "tcp", net.JoinHostPort(ip.Unmap().String(), port))
		cancel()
		if err == nil {
			return conn, nil
		}
		failures = append(failures, err)
	}
	return nil, errors.Join(failures...)
}
