package main

import (
	"context"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
)

const operatorKey = "the key of the benchmark's operator"

// memoryOver returns a process's mean memory in each quarter of a time, which evens out its collections.
func memoryOver(ctx context.Context, t rig.T, pid int, length time.Duration) (quarters [4]float64) {
	const samples = 10
	for i := 0; i < len(quarters)*samples && ctx.Err() == nil; i++ {
		time.Sleep(length / time.Duration(len(quarters)*samples))
		quarters[i/samples] += procMegabytes(t, pid, "smaps_rollup", "Pss") / samples
	}
	return quarters
}

func cpuSeconds(t rig.T, pid int) float64 {
	times, err := (&process.Process{Pid: int32(pid)}).Times()
	require.NoError(t, err)
	return times.User + times.System
}

// runtimeSeconds adds up the processor time of a server's living descendants.
func runtimeSeconds(s *server) (seconds float64) {
	for _, p := range s.Tree()[1:] {
		if times, err := p.Times(); err == nil { // A short-lived one is no runtime.
			seconds += times.User + times.System
		}
	}
	return seconds
}

var delayBucket = regexp.MustCompile(`(?m)^hangar_worker_update_delay_seconds_bucket\{le="(.+)"\} (\d+)$`)

// workerDelay returns the bound, in milliseconds, of the bucket of the worker's histogram that holds a quantile.
func workerDelay(b *bench, s *server, quantile float64) float64 {
	reply, err := tabs.Client(s.url, operatorKey).Do(b.Context(), http.MethodGet, "/worker/metrics", nil, nil)
	require.NoError(b, err)
	defer reply.Body.Close()
	metrics, err := io.ReadAll(reply.Body)
	require.NoError(b, err)
	var bounds, counts []float64
	for _, bucket := range delayBucket.FindAllStringSubmatch(string(metrics), -1) {
		bound, _ := strconv.ParseFloat(bucket[1], 64)
		count, _ := strconv.ParseFloat(bucket[2], 64)
		bounds, counts = append(bounds, 1000*bound), append(counts, count)
	}
	require.Positive(b, slices.Max(append(counts, 0)), "the worker has timed no update")
	b.Logf("Updates by the worker's delay: %.0f within %.0f ms", counts, bounds)
	at, _ := slices.BinarySearch(counts, quantile*counts[len(counts)-1])
	return bounds[at]
}
