package worker

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

// metricsPath is not the functions' /metrics, with which the worker may share an address.
const metricsPath = "/worker/metrics"

// metrics counts security events by name.
type metrics struct {
	mu     sync.Mutex
	events map[string]int
}

func (m *metrics) count(event string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.events == nil {
		m.events = map[string]int{}
	}
	m.events[event]++
}

// serveReady says whether prompts can run. A full worker is ready: it has its present users to serve.
func (w *Worker) serveReady(rw http.ResponseWriter, _ *http.Request) {
	var reason string
	switch {
	case w.ctx.Err() != nil:
		reason = "The worker is shutting down."
	case w.program.progress.Load() != nil:
		reason = "The worker is installing the Copilot runtime."
	case w.program.failed.Load():
		reason = "The worker has no Copilot runtime. The cause is in its log."
	default:
		fmt.Fprintln(rw, "ok")
		return
	}
	refuse(rw, http.StatusServiceUnavailable, &protocol.Error{Code: protocol.CodeUnavailable, Message: reason})
}

// serveMetrics writes Prometheus's text format.
func (w *Worker) serveMetrics(rw http.ResponseWriter, r *http.Request) {
	// Comparing hashes tells nothing of the key by its timing.
	if key := w.Config.OperatorKey; key == "" || sha256.Sum256([]byte(r.Header.Get("Authorization"))) != sha256.Sum256([]byte("Bearer "+key)) {
		refuse(rw, http.StatusUnauthorized, protocol.Errorf(protocol.CodeSignedOut, "This needs HANGAR_OPERATOR_KEY as a bearer token."))
		return
	}
	free, _ := sandbox.FreeMemory() // Zero stands out.
	gauges := map[string]int64{"users": 0, "runtimes": 0, "sockets": 0, "running_sessions": 0, "free_memory_bytes": int64(free)}
	gauges["goroutines"] = int64(runtime.NumGoroutine())
	w.eachUser(func(u *user) {
		gauges["users"]++
		gauges["running_sessions"] += int64(len(u.atWork()))
		u.eachSocket(func(*socket) { gauges["sockets"]++ })
		if u.runtime.Running() {
			gauges["runtimes"]++
		}
	})
	if w.team != nil {
		gauges["free_disk_bytes"], _ = w.team.FreeDisk()
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(gauges)) {
		fmt.Fprintf(&text, "# TYPE hangar_worker_%s gauge\nhangar_worker_%[1]s %d\n", name, gauges[name])
	}
	text.WriteString("# TYPE hangar_worker_security_events_total counter\n")
	w.metrics.mu.Lock()
	for _, event := range slices.Sorted(maps.Keys(w.metrics.events)) {
		fmt.Fprintf(&text, "hangar_worker_security_events_total{event=%q} %d\n", event, w.metrics.events[event])
	}
	w.metrics.mu.Unlock()
	rw.Header().Set("Content-Type", "text/plain; version=0.0.4")
	fmt.Fprint(rw, text.String())
}
