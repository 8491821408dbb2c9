package worker

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"time"
)

// delayBounds are the upper bounds of the buckets of delays, in seconds.
var delayBounds = [...]float64{.005, .01, .02, .025, .03, .035, .04, .045, .05, .075, .1, .25, .5, 1, 5}

// metrics holds what a worker has counted since it started.
type metrics struct {
	mu sync.Mutex
	// events counts security events by name.
	events map[string]int
	// delays counts updates by their bucket. The last one has no bound.
	delays   [len(delayBounds) + 1]int
	delaySum float64
}

func (m *metrics) count(event string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.events == nil {
		m.events = map[string]int{}
	}
	m.events[event]++
}

// delivered notes how long the worker had an update's oldest event before the update was on its socket.
func (m *metrics) delivered(delay time.Duration) {
	seconds := delay.Seconds()
	bucket, _ := slices.BinarySearch(delayBounds[:], seconds)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.delays[bucket]++
	m.delaySum += seconds
}

// write uses Prometheus's text format. Its lock is held meanwhile, so w must not wait.
func (m *metrics) write(w io.Writer) {
	m.mu.Lock()
	defer m.mu.Unlock()
	fmt.Fprintln(w, "# TYPE hangar_worker_security_events_total counter")
	for _, event := range slices.Sorted(maps.Keys(m.events)) {
		fmt.Fprintf(w, "hangar_worker_security_events_total{event=%q} %d\n", event, m.events[event])
	}
	const delay = "hangar_worker_update_delay_seconds"
	fmt.Fprintf(w, "# TYPE %s histogram\n", delay)
	var count int
	for i, n := range m.delays {
		bound := "+Inf"
		if i < len(delayBounds) {
			bound = fmt.Sprint(delayBounds[i])
		}
		count += n
		fmt.Fprintf(w, "%s_bucket{le=%q} %d\n", delay, bound, count)
	}
	fmt.Fprintf(w, "%s_sum %g\n%[1]s_count %[3]d\n", delay, m.delaySum, count)
}
