package sandbox

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const proxyHeader = "Proxy-Authorization"

// proxyWithPassword reports whether a variable names a proxy with a password. The address is nil if it is malformed.
func proxyWithPassword(entry string) (name string, proxy *url.URL, secret bool) {
	name, value, _ := strings.Cut(entry, "=")
	if upper := strings.ToUpper(name); !strings.HasSuffix(upper, "_PROXY") || upper == "NO_PROXY" || !strings.Contains(value, "@") {
		return name, nil, false
	}
	if !strings.Contains(value, "://") {
		value = "http://" + value
	}
	if proxy, err := url.Parse(value); err == nil && proxy.User != nil {
		return name, proxy, true
	}
	return name, nil, true
}

// hideProxies returns an environment in which the gateway stands in for each proxy that has a password.
func (g *gateway) hideProxies(environ []string) (hidden []string) {
	var proxied bool
	for _, entry := range environ {
		name, proxy, secret := proxyWithPassword(entry)
		if secret {
			login := url.UserPassword("agent", rand.Text())
			g.routes.Store(basic(login), forwardTo(proxy))
			entry = name + "=http://" + login.String() + "@" + g.address
		}
		proxied = proxied || strings.HasSuffix(strings.ToUpper(name), "_PROXY")
		hidden = append(hidden, entry)
	}
	if proxied {
		// The operator's proxy could not reach the gateway.
		direct := strings.TrimPrefix(lookup(environ, "NO_PROXY")+",127.0.0.1", ",")
		if strings.HasPrefix(direct, "*,") {
			direct = "*"
		}
		hidden = append(hidden, "NO_PROXY="+direct, "no_proxy="+direct)
	}
	return hidden
}

func basic(login *url.Userinfo) string {
	password, _ := login.Password()
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(login.Username()+":"+password))
}

// forwardTo passes a request on with the proxy's password, and then joins the two connections.
func forwardTo(proxy *url.URL) http.Handler {
	dialer := &net.Dialer{Timeout: 10 * time.Second}
	dial, port := dialer.DialContext, "80"
	if proxy.Scheme == "https" {
		dial, port = (&tls.Dialer{NetDialer: dialer}).DialContext, "443"
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodTrace {
			http.Error(w, "The reply would repeat the proxy's password.", http.StatusMethodNotAllowed)
			return
		}
		far, err := dial(r.Context(), "tcp", net.JoinHostPort(proxy.Hostname(), cmp.Or(proxy.Port(), port)))
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		defer far.Close()
		r.Header.Set(proxyHeader, basic(proxy.User))
		r.Header.Del("Proxy-Connection")
		// A second request on this connection would lack the password.
		r.Close = r.Method != http.MethodConnect
		if err := r.WriteProxy(far); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		near, buffered, err := http.NewResponseController(w).Hijack()
		if err != nil {
			return
		}
		defer near.Close()
		go func() {
			_, _ = io.Copy(far, buffered) // Either side's end, however it comes, ends both.
			_ = far.Close()
		}()
		_, _ = io.Copy(near, far)
	})
}
