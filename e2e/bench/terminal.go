package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
)

// lister is a program that lists and searches a home from a script.
type lister struct {
	name         string
	list, search []string
}

// listers has Hangar first, and then its peers. A search's arguments are followed by the word.
var listers = []lister{
	{"hangar", []string{"--list", "30"}, []string{"--list", "30", "--search"}},
	{"starter", []string{"--list", "30"}, []string{"--list", "30", "--search"}},
	{"dispatch", []string{"search", "--table", "--limit", "30"}, []string{"search", "--table", "--limit", "30", "--deep"}},
}

func terminal(b *bench) {
	large := machineOn(b, b.bulkHome(10_000))
	firstIndex(b, large)
	small := machineOn(b, b.bulkHome(1000))
	small.Output(rig.Hangar(b), "--list", "--search", "needle0")

	list := func(l lister) []string { return l.list }
	search := func(word string) func(lister) []string {
		return func(l lister) []string { return append(slices.Clip(l.search), word) }
	}
	compareListers(b, large, row{name: "List 30 of 10,000 sessions", target: 50, against: 160}, list, 30)
	compareListers(b, large, row{name: "Search 10,000 sessions: a rare word", target: 60, against: 418}, search("needle7777"), 1)
	compareListers(b, large, row{name: "Search 10,000 sessions: a common word", target: 60, against: 418}, search("timeout"), 30)
	compareListers(b, small, row{name: "List 30 of 1,000 sessions", target: 15, against: 35}, list, 30)
	freshSearch(b, large)
}

func machineOn(b *bench, home string) *rig.Machine {
	m := rig.NewMachine(b, rig.Hub(b))
	m.CopilotHome = home
	m.Setenv("COPILOT_HOME="+home, "DISPATCH_DB="+filepath.Join(home, "session-store.db"),
		"DISPATCH_SESSION_STATE="+filepath.Join(home, "session-state"), "DISPATCH_NO_UPDATE_CHECK=1")
	return m
}

// compareListers times each program, and checks that it printed so many sessions.
func compareListers(b *bench, m *rig.Machine, r row, arguments func(lister) []string, sessions int) {
	listed := regexp.MustCompile(`(?m)^[0-9a-f]{8}\b`)
	commands := map[string][]string{}
	for i, l := range listers {
		command := b.peers[l.name]
		if i == 0 {
			command = strconv.Quote(rig.Hangar(b))
		} else if command == "" {
			continue
		}
		// All go through a shell, since the peers must.
		commands[l.name] = append([]string{"-c", "exec " + command + ` "$@"`, "sh"}, arguments(l)...)
		require.Len(b, listed.FindAllString(m.Output("sh", commands[l.name]...), -1), sessions, l.name)
	}
	// They take turns, so that a slow moment of the machine's is not one program's alone.
	medians := b.sample(func(*bench) figures {
		f := figures{}
		for name, args := range commands {
			f[name] = timed(func() { m.Output("sh", args...) })
		}
		return f
	})
	r.unit, r.figure = "ms", medians[listers[0].name]
	for _, l := range listers[1:] {
		if figure, ok := medians[l.name]; ok {
			r.peers = append(r.peers, peerFigure{l.name, figure})
		}
	}
	b.report(r)
}

func freshSearch(b *bench, m *rig.Machine) {
	// The session is taken away again, since other groups share the home.
	s := homes.NewSession(b.seed+1<<32, time.Now(), homes.Workspace{Name: "Growing"})
	defer os.RemoveAll(s.Dir(m.CopilotHome))
	require.NoError(b, s.Turn("start", "started").Save(m.CopilotHome))
	m.Output(rig.Hangar(b), "--list")
	turn := 0
	b.report(row{name: "Search 10,000 sessions: a turn just added", unit: "ms", target: 60, figure: b.median(func(b *bench) float64 {
		turn++
		word := fmt.Sprintf("fresh%dword", turn)
		require.NoError(b, s.Turn("more", word).Save(m.CopilotHome))
		return timed(func() { require.Contains(b, m.Output(rig.Hangar(b), "--list", "--search", word), "Growing") })
	})})
}

func firstIndex(b *bench, m *rig.Machine) {
	cache := b.TempDir()
	m.Setenv("XDG_CACHE_HOME=" + cache)
	hangar := rig.Hangar(b)
	f := b.sample(func(b *bench) figures {
		f := figures{}
		require.NoError(b, os.RemoveAll(cache))
		f["list"] = timed(func() { require.Equal(b, 30, strings.Count(m.Output(hangar, "--list"), "\n")) })
		require.NoError(b, os.RemoveAll(cache))
		f["index"] = timed(func() {
			search := m.Start(hangar, "--list", "--json", "--search", "needle9999")
			f["memory"] = peakMegabytes(search.Pid(), search.Exited())
			require.Contains(b, search.Output(), "needle9999")
		})
		require.NoError(b, filepath.Walk(cache, func(_ string, info fs.FileInfo, err error) error {
			if err == nil {
				f["disk"] += float64(info.Size()) / 1e6
			}
			return err
		}))
		return f
	})
	b.report(row{name: "List 30 of 10,000 sessions, never indexed", unit: "ms", figure: f["list"]})
	b.report(row{name: "First index of 10,000 sessions", unit: "ms", figure: f["index"], target: 8000})
	b.report(row{name: "First index: peak memory (RSS)", unit: "MB", figure: f["memory"], target: 150})
	b.report(row{name: "First index: size on disk", unit: "MB", figure: f["disk"], target: 150})
}

// peakMegabytes follows a process to its end. Its rusage would count the memory of the process that started it.
func peakMegabytes(pid int, exited <-chan struct{}) (peak float64) {
	highWater := regexp.MustCompile(`VmHWM:\s*(\d+) kB`)
	for tick := time.Tick(2 * time.Millisecond); ; {
		select {
		case <-exited:
			return peak
		case <-tick:
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // It may just have ended.
			if found := highWater.FindSubmatch(status); found != nil {
				kilobytes, _ := strconv.ParseFloat(string(found[1]), 64)
				peak = kilobytes * 1024 / 1e6
			}
		}
	}
}
