package worker

import (
	"fmt"
	"maps"
	"net/http"
	"runtime"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

// metricsPath is not the functions' /metrics, with which the worker may share an address.
const metricsPath = "/worker/metrics"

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
	if key, bearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); !bearer || !config.KeyMatches(key, w.Config.OperatorKey) {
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
	w.metrics.write(&text)
	rw.Header().Set("Content-Type", "text/plain; version=0.0.4")
	fmt.Fprint(rw, text.String())
}
