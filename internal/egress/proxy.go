package egress

import (
	"errors"
	"io"
	"net"
	"net/http"

	"github.com/hangar-project/hangar/internal/protocol"
)

const maxTunnels = 1024

// Proxy returns the guard as an HTTPS proxy, for a runtime that does its own dialling. Serve it on loopback and
// name it in the runtime's HTTPS_PROXY and HTTP_PROXY. It only tunnels, so plain HTTP is refused.
func (g Guard) Proxy() http.Handler {
	tunnels := make(chan struct{}, maxTunnels)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect {
			http.Error(w, "The address must start with https://.", http.StatusForbidden)
			return
		}
		select {
		case tunnels <- struct{}{}:
			defer func() { <-tunnels }()
		default:
			http.Error(w, "Too many connections are open. Try again.", http.StatusServiceUnavailable)
			return
		}
		far, err := g.dial(r.Context(), r.Host, g.allowed())
		if refusal, ok := errors.AsType[*protocol.Error](err); ok {
			http.Error(w, refusal.Message, http.StatusForbidden)
		} else if err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
		} else {
			tunnel(w, far)
		}
	})
}

// tunnel copies both ways until either side is done, which is how TLS ends too.
func tunnel(w http.ResponseWriter, far net.Conn) {
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		http.Error(w, "Tunnels need HTTP/1.1.", http.StatusHTTPVersionNotSupported)
		return
	}
	defer near.Close()
	if _, err := io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(far, buffered)
		_ = far.Close()
	}()
	_, _ = io.Copy(near, far)
}
