package main

import (
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/console"
	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/synchub"
)

// Ten times the input may cost this many times as much. The floors keep a figure that is mostly noise from being a base.
const (
	allowedGrowth  = 15
	floorCPU       = 30
	floorMegabytes = 20
)

// cost is what one piece of work took, in milliseconds of CPU time and megabytes of peak memory.
type cost struct {
	work        string
	cpu, memory float64
}

// meter runs commands on one input and notes what they cost.
type meter struct {
	laptop
	costs []cost
}

// scale returns a group that measures once on an input, and once on one of a tenth the size. CPU time needs no median.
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
			name, tenth := input+": "+large.work, costs[0][i]
			b.report(growth(name+", CPU", "ms", large.cpu, tenth.cpu, floorCPU))
			b.report(growth(name+", memory", "MB", large.memory, tenth.memory, floorMegabytes))
		}
	}
}

func growth(name, unit string, figure, tenth, floor float64) row {
	return row{name: name, unit: unit, figure: figure, target: allowedGrowth * max(tenth, floor), peers: []peerFigure{{"a tenth:", tenth}}}
}

// run runs hangar, and checks that its output has a text.
func (m *meter) run(work, want string, args ...string) {
	var out strings.Builder
	cmd, exited := m.Command(m.binary, args...), make(chan struct{})
	cmd.Stdout, cmd.Stderr = &out, &out
	require.NoError(m.b, cmd.Start())
	var err error
	go func() { err = cmd.Wait(); close(exited) }()
	memory := peakMegabytes(cmd.Process.Pid, exited)
	require.True(m.b, err == nil && strings.Contains(out.String(), want), "%s: %v, and no %q in: %.500s", work, err, want, out.String())
	m.costs = append(m.costs, cost{work, cpuOf(cmd), memory})
}

func cpuOf(cmd *exec.Cmd) float64 {
	return float64(cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()) / float64(time.Millisecond)
}

// picker opens the picker, and returns a function that types keys in it and waits for a text.
func (m *meter) picker(firstFrame string) (press func(work, keys, want string), quit func()) {
	term := console.Start(m.b, m.Command(m.binary), pickerColumns, pickerRows)
	running, err := process.NewProcess(int32(term.PID()))
	require.NoError(m.b, err)
	spent := 0.0
	press = func(work, keys, want string) {
		term.Type(keys)
		term.Await(want)
		times, err := running.Times()
		require.NoError(m.b, err)
		now := 1000 * (times.User + times.System)
		m.costs, spent = append(m.costs, cost{"picker, " + work, now - spent, procMegabytes(m.b, term.PID(), "status", "VmHWM")}), now
	}
	press("first preview", "", firstFrame)
	return press, func() { term.Type(console.CtrlC); term.Wait() }
}

// addShort adds sessions of one turn, oldest first, and returns their ids.
func (m *meter) addShort(count int) []string {
	ids := make([]string, count)
	for n := range ids {
		w := homes.Workspace{Name: fmt.Sprint("Task ", n), Cwd: fmt.Sprint("/src/service-", n%40)}
		s := homes.NewSession(m.b.seed<<32+uint64(n), time.Unix(1_750_000_000+600*int64(n), 0), w)
		require.NoError(m.b, s.Turn("why does the request time out?", fmt.Sprintf("See needle%dx.", n)).Save(m.CopilotHome))
		ids[n] = s.ID
	}
	return ids
}

func manySessions(m *meter, count int) {
	ids := m.addShort(count)
	m.run("first index", "Task 7", "--list", "--search", "needle7x")
	m.run("list", fmt.Sprint("Task ", count-1), "--list")
	m.run("search, rare word", "Task 7", "--list", "--search", "needle7x")
	m.run("search, common word", fmt.Sprint(count, " matches"), "--list", "--search", "request")
	m.run("search, common phrase", fmt.Sprint(count, " matches"), "--list", "--search", `"time out"`)
	press, quit := m.picker(fmt.Sprintf("needle%dx", count-1))
	press("next preview", "j", fmt.Sprintf("needle%dx", count-2))
	press("a search", "/needle7x", ids[7])
	quit()
	m.run("show", "needle7x", "show", ids[7])
	m.run("rename", "Renamed", "rename", ids[7], "Seven")
	m.run("delete", "Deleted", "delete", "--yes", ids[7])
	m.run("doctor", fmt.Sprint(count-1, " sessions with nothing wrong"), "doctor")
}

// manySessionsSynced has fewer sessions, as each waits for the disk several times.
func manySessionsSynced(m *meter, count int) { m.syncAll(m.addShort(count)[0], count) }

func (m *meter) syncAll(id string, count int) {
	m.run("first push", fmt.Sprintf(" %d pushed", count), "sync", "push")
	m.say(id)
	m.run("status", " 1 to push", "sync", "status")
	m.run("push of a turn", " 1 pushed", "sync", "push")
	m.Setenv("COPILOT_HOME=" + m.b.TempDir())
	m.run("first pull", fmt.Sprintf(" %d pulled", count), "sync", "pull")
}

func longSession(m *meter, turns int) {
	s, err := homes.Long(m.CopilotHome, turns, m.b.seed)
	require.NoError(m.b, err)
	m.oneSession(s.ID)
}

func largeOutput(m *meter, megabytes int) {
	const line = "ok  \texample.com/pkg\t0.01s <cached>\n"
	s := homes.NewSession(m.b.seed, time.Now(), homes.Workspace{Name: "A long session"})
	s.Turn("turn1 test", homes.LastAnswer, homes.Shell("make test", strings.Repeat(line, megabytes<<20/len(line))))
	require.NoError(m.b, s.Save(m.CopilotHome))
	m.oneSession(s.ID)
}

func (m *meter) oneSession(id string) {
	m.run("first index", "A long session", "--list", "--search", "turn1")
	press, quit := m.picker(homes.LastAnswer)
	press("open the transcript", "v", "q back")
	quit()
	m.run("show the last turn", homes.LastAnswer, "show", id, "--tail", "1")
	for _, format := range []string{"md", "json", "html"} {
		m.run("export as "+format, homes.LastAnswer, "show", id, "--format", format)
	}
	m.run("doctor", "nothing wrong", "doctor", id)
	m.syncAll(id, 1)
	m.Setenv("COPILOT_HOME=" + m.CopilotHome)
	m.run("delete", "Deleted", "delete", "--yes", id)
}
