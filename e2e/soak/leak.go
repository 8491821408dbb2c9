//go:build linux

package soak

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
)

// footprint is what a program holds.
type footprint struct{ processes, goroutines, files int }

// within checks a footprint against the one after the first round. The slack is for idle connections, each of
// which has a file and up to two goroutines.
func (f footprint) within(first footprint, slack int) error {
	if f.processes > first.processes || f.goroutines > first.goroutines+2*slack || f.files > first.files+slack {
		return fmt.Errorf("a leak: it holds %+v, and at first held %+v", f, first)
	}
	return nil
}

func alive(p *process.Process) bool {
	// IsRunning compares start times, so a reused id does not count.
	running, _ := p.IsRunning()
	status, err := p.Status()
	return running && err == nil && !slices.Contains(status, process.Zombie)
}

// verifyLeaks checks that what was doomed has gone, and that the worker and the function instances hold no more
// than at first.
func (s *soak) verifyLeaks() error {
	if s.doomed = slices.DeleteFunc(s.doomed, func(p *process.Process) bool { return !alive(p) }); len(s.doomed) > 0 {
		command, _ := s.doomed[0].Cmdline()
		return fmt.Errorf("a leak: %q has outlived what started it", command)
	}
	check := func(which, slack int, program *rig.Process, address, path string) (err error) {
		if s.last[which], err = measure(s.t.Context(), program, address, path); err != nil {
			return err
		}
		if s.first[which] == (footprint{}) {
			s.first[which] = s.last[which]
		}
		if err := s.last[which].within(s.first[which], slack); err != nil {
			return fmt.Errorf("at %s: %w", path, err)
		}
		return nil
	}
	err := check(0, 12, s.cloud.Worker(), s.cloud.WorkerAddress(), "/worker/metrics")
	for i := range 2 {
		// An instance has connections to storage, GitHub and the worker, beside its callers'.
		instance, address := s.cloud.Instance(i)
		err = errors.Join(err, check(1+i, 30, instance, address, "/metrics"))
	}
	return err
}

var goroutines = regexp.MustCompile(`(?m)^hangar_\w*goroutines (\d+)$`)

func measure(ctx context.Context, program *rig.Process, address, path string) (f footprint, err error) {
	operator := tabs.Client("http://"+address, operatorKey)
	operator.Transport = http.DefaultTransport // A new one would leave a connection open each time.
	reply, err := operator.Do(ctx, http.MethodGet, path, nil, nil)
	if err != nil {
		return f, err
	}
	defer reply.Body.Close()
	metrics, err := io.ReadAll(reply.Body)
	match := goroutines.FindSubmatch(metrics)
	if match == nil {
		return f, errors.Join(err, fmt.Errorf("no count of goroutines in %q", metrics))
	}
	f.goroutines, _ = strconv.Atoi(string(match[1]))
	files, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", program.Pid()))
	f.processes, f.files = len(program.Tree()), len(files)
	return f, err
}
