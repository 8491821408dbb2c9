// Package origin keeps other websites away from the functions and the worker.
package origin

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Parse returns an http or https address as a browser would write it in an Origin header.
func Parse(address string) (string, error) {
	u, err := url.Parse(address)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Hostname() == "" || u.User != nil ||
		strings.ContainsAny(u.Host, `;,'"*`) {
		return "", fmt.Errorf("%q is not an address such as https://hangar.example.com", address)
	}
	defaultPort := ":80"
	if u.Scheme == "https" {
		defaultPort = ":443"
	}
	origin := u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), defaultPort)
	if strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
		return "", fmt.Errorf("%q has a path, but Hangar lives at the root of its address: use %s", address, origin)
	}
	return origin, nil
}

// Loopback reports whether a host name, without a port, is this machine.
func Loopback(hostname string) bool {
	ip, err := netip.ParseAddr(hostname)
	return strings.EqualFold(hostname, "localhost") || (err == nil && ip.IsLoopback())
}

// Policy knows which names and origins are a server's own.
type Policy struct {
	base     string
	hostname string
	origins  []string
}

// New returns the policy of the server whose pages are at baseURL, an origin from Parse.
func New(baseURL string) Policy {
	p := Policy{base: baseURL, origins: []string{baseURL}}
	u, err := url.Parse(baseURL)
	if err != nil {
		return p
	}
	p.hostname = u.Hostname()
	if Loopback(p.hostname) {
		for _, alias := range []string{"localhost", "127.0.0.1", "[::1]"} {
			p.origins = append(p.origins, strings.TrimSuffix(u.Scheme+"://"+alias+":"+u.Port(), ":"))
		}
	}
	return p
}

// CheckHost refuses a request that was addressed to a name that is not ours, which is what DNS rebinding
// produces. An IP address cannot be rebound, so any is accepted. The error is a *protocol.Error.
func (p Policy) CheckHost(r *http.Request) error {
	name := hostname(r)
	if _, err := netip.ParseAddr(name); err == nil || name == "localhost" || name == p.hostname {
		return nil
	}
	return protocol.Errorf(protocol.CodeForbidden, "This server does not answer to that name. Open %s, or set BASE_URL to the address you use.", p.base)
}

// CheckOrigin refuses a request that another website made, including one on another port of localhost.
// A request from a program has no origin, and passes. A separate worker, which has a name of its own,
// needs only this check. The error is a *protocol.Error.
func (p Policy) CheckOrigin(r *http.Request) error {
	origin := r.Header.Get("Origin")
	switch site := r.Header.Get("Sec-Fetch-Site"); {
	case origin == "" && site != "cross-site" && site != "same-site":
		return nil
	case slices.Contains(p.origins, origin):
		return nil
	case origin == "http://"+r.Host && p.CheckHost(r) == nil && !p.downgraded(r):
		return nil // the same server by another route, such as an SSH tunnel
	}
	return protocol.Errorf(protocol.CodeForbidden, "This request came from another website. Open %s, or set BASE_URL to the address you use.", p.base)
}

// Check applies both checks.
func (p Policy) Check(r *http.Request) error {
	if err := p.CheckHost(r); err != nil {
		return err
	}
	return p.CheckOrigin(r)
}

// downgraded reports whether a plain HTTP page under the request's name would be a forgery of ours.
func (p Policy) downgraded(r *http.Request) bool {
	return strings.HasPrefix(p.base, "https:") && hostname(r) == p.hostname
}

func hostname(r *http.Request) string {
	return strings.ToLower((&url.URL{Host: r.Host}).Hostname())
}
