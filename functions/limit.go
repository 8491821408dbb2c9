package functions

import (
	"fmt"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	limitWindow = 15 * time.Minute
	// maxWindows bounds a limiter's memory. When it is full, the counts start again.
	maxWindows = 100_000
)

// limits are counted by each instance for itself: a count in the bucket would cost a write for each request.
type limits struct {
	anonymous, badTokens, user *limiter
}

func newLimits() limits {
	limit := func(most int) *limiter { return &limiter{most: most, windows: map[string]window{}} }
	return limits{anonymous: limit(200), badTokens: limit(200), user: limit(100_000)}
}

type limiter struct {
	most int

	mu      sync.Mutex
	windows map[string]window
	swept   time.Time
}

type window struct {
	ends time.Time
	used int
}

type limitError struct {
	most int
	wait time.Duration
}

func (e *limitError) seconds() int { return int((e.wait + time.Second - 1) / time.Second) }

func (e *limitError) Error() string {
	return fmt.Sprintf("Too many requests: the limit is %d in 15 minutes. Try again in %d seconds.", e.most, e.seconds())
}

// take counts one request, and check only asks whether it would be allowed.
func (l *limiter) take(key string, now time.Time) error  { return l.add(key, now, 1) }
func (l *limiter) check(key string, now time.Time) error { return l.add(key, now, 0) }

func (l *limiter) add(key string, now time.Time, n int) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if now.Sub(l.swept) > time.Minute {
		l.swept = now
		maps.DeleteFunc(l.windows, func(_ string, w window) bool { return !now.Before(w.ends) })
	}
	if len(l.windows) >= maxWindows {
		clear(l.windows)
	}
	w := l.windows[key]
	if !now.Before(w.ends) {
		w = window{ends: now.Add(limitWindow)}
	}
	if w.used >= l.most {
		return &limitError{most: l.most, wait: w.ends.Sub(now)}
	}
	w.used += n
	l.windows[key] = w
	return nil
}

// clientAddress names the sender for rate limits and logs. It walks X-Forwarded-For from the right only while
// the hops are trusted proxies, because anything further left is the client's own claim.
func (s *Server) clientAddress(r *http.Request) string {
	ip := parseHop(r.RemoteAddr)
	for _, hop := range slices.Backward(strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")) {
		next := parseHop(hop)
		if !next.IsValid() || !slices.ContainsFunc(s.cfg.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(ip) }) {
			break
		}
		ip = next
	}
	if ip.Is6() {
		return netip.PrefixFrom(ip, 64).Masked().String() // one subscriber has a whole /64
	}
	return ip.String()
}

// parseHop reads an address with or without a port: Azure's front end adds one.
func parseHop(hop string) netip.Addr {
	hop = strings.TrimSpace(hop)
	if withPort, err := netip.ParseAddrPort(hop); err == nil {
		return withPort.Addr().Unmap()
	}
	ip, _ := netip.ParseAddr(hop)
	return ip.Unmap()
}
