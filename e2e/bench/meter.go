package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/console"
	"github.com/hangar-project/hangar/e2e/synchub"
)

// cost is what one piece of work took: milliseconds of wall and CPU time, and megabytes of peak memory.
type cost struct {
	work              string
	wall, cpu, memory float64
}

// meter does work on one input, through each interface, and notes what it costs.
type meter struct {
	laptop
	costs []cost
}

// scale returns a group that measures once on an input, and once on one of a tenth the size.
func scale(input string, size int, measure func(m *meter, size int)) func(*bench) {
	return func(b *bench) {
		var costs [2][]cost
		for i, size := range []int{size / 10, size} {
			if !b.nested(func(b *bench) {
				m := &meter{laptop: newLaptop(b, synchub.OnDisk(b))}
				measure(m, size)
				costs[i] = m.costs
			}) {
				b.FailNow()
			}
		}
		for i, large := range costs[1] {
			b.growths = append(b.growths, growth{input: input, large: large, tenth: costs[0][i]})
		}
	}
}

// run runs hangar, and checks that its output has a text.
func (m *meter) run(work, want string, args ...string) {
	var out strings.Builder
	cmd, exited := m.Command(m.binary, args...), make(chan struct{})
	cmd.Stdout, cmd.Stderr = &out, &out
	c := cost{work: "command: " + work}
	var err error
	c.wall = timed(func() {
		require.NoError(m.b, cmd.Start())
		go func() { err = cmd.Wait(); close(exited) }()
		c.memory = peakMegabytes(cmd.Process.Pid, exited)
	})
	require.True(m.b, err == nil && strings.Contains(out.String(), want), "%s: %v, and no %q in: %.500s", work, err, want, out.String())
	c.cpu = float64(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()) / float64(time.Millisecond)
	m.costs = append(m.costs, c)
}

// during notes what a running process spends on some work.
func (m *meter) during(pid int, work string, do func()) {
	const resetPeak = "5"
	require.NoError(m.b, os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", pid), []byte(resetPeak), 0))
	before := m.cpuOf(pid)
	wall := timed(do)
	m.costs = append(m.costs, cost{work, wall, m.cpuOf(pid) - before, procMegabytes(m.b, pid, "status", "VmHWM")})
}

// cpuOf is the CPU time of a process and of its children that have ended, such as git.
func (m *meter) cpuOf(pid int) (ms float64) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	require.NoError(m.b, err)
	_, afterName, _ := strings.Cut(string(stat), ") ")
	for _, field := range strings.Fields(afterName)[11:15] {
		ticks, err := strconv.ParseFloat(field, 64)
		require.NoError(m.b, err)
		ms += 10 * ticks
	}
	return ms
}

// meteredPicker is a picker whose keys are measured.
type meteredPicker struct {
	*console.Terminal
	m *meter
}

func (m *meter) picker(firstFrame string, args ...string) meteredPicker {
	p := meteredPicker{console.Start(m.b, m.Command(m.binary, args...), pickerColumns, pickerRows), m}
	p.press("first preview", "", firstFrame)
	return p
}

func (p meteredPicker) press(work, keys string, want ...string) {
	p.m.during(p.PID(), "picker: "+work, func() { p.Type(keys); p.Await(want...) })
}

func (p meteredPicker) quit() { p.Type(console.CtrlC); p.Wait() }
