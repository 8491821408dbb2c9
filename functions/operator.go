package functions

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
)

func health(w http.ResponseWriter, _ *request) error {
	return writeJSON(w, map[string]string{"status": "ok"})
}

// readiness remembers the last look at the bucket, so that a flood of probes costs one read a second.
type readiness struct {
	mu  sync.Mutex
	at  time.Time
	err error
}

func (s *Server) ready(w http.ResponseWriter, r *request) error {
	last := &s.readiness
	last.mu.Lock()
	if s.now().Sub(last.at) >= time.Second {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), 5*time.Second)
		last.err = s.store.Ping(ctx)
		last.at = s.now()
		cancel()
	}
	err := last.err
	last.mu.Unlock()
	if err != nil {
		return errors.Join(protocol.Errorf(protocol.CodeUnavailable, "Storage cannot be read. The cause is in the server's log."), err)
	}
	return health(w, r)
}

func (s *Server) reseal(w http.ResponseWriter, r *request) error {
	accounts, err := s.auth.Reseal(r.Context())
	if err != nil {
		return err
	}
	return writeJSON(w, map[string]int{"accounts": accounts})
}

// metrics counts this instance's requests by route and status, of which there are few.
type metrics struct {
	mu     sync.Mutex
	totals map[series]total
}

type series struct {
	route  string
	status int
}

type total struct {
	count int
	time  time.Duration
}

func (m *metrics) record(route string, status int, took time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.totals == nil {
		m.totals = map[series]total{}
	}
	old := m.totals[series{route, status}]
	m.totals[series{route, status}] = total{old.count + 1, old.time + took}
}

// serveMetrics writes Prometheus's text format.
func (s *Server) serveMetrics(w http.ResponseWriter, _ *request) error {
	var lines []string
	s.metrics.mu.Lock()
	for series, total := range s.metrics.totals {
		labels := fmt.Sprintf(`{route=%q,status="%d"}`, series.route, series.status)
		lines = append(lines, fmt.Sprintf("hangar_request_seconds_count%s %d\nhangar_request_seconds_sum%s %f\n", labels, total.count, labels, total.time.Seconds()))
	}
	s.metrics.mu.Unlock()
	slices.Sort(lines)
	w.Header().Set("Content-Type", "text/plain; version=0.0.4")
	_, err := fmt.Fprintf(w, "# TYPE hangar_goroutines gauge\nhangar_goroutines %d\n# TYPE hangar_request_seconds summary\n%s",
		runtime.NumGoroutine(), strings.Join(lines, ""))
	return err
}
