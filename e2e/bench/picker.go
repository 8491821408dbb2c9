package main

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/console"
	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
)

// The picker is timed from the key, or the start of the process, to the result on an emulated screen.
const (
	pickerSessions            = 10_000
	pickerColumns, pickerRows = 140, 40
	pickerKeys                = 15
)

func picker(b *bench) {
	m := machineOn(b, b.bulkHome(pickerSessions))
	// This also builds the index.
	newest := listedSessions(b, m, "--list", "0")[:pickerKeys+1]
	needle := listedSessions(b, m, "--search", "needle4217")[0]
	open := func(b *bench, command string) (term *console.Terminal, paint float64) {
		paint = timed(func() {
			term = console.Start(b, m.Command("sh", "-c", "exec "+command), pickerColumns, pickerRows)
			term.Await(firstWords(newest[0].Title), firstWords(newest[pickerKeys].Title))
		})
		return term, paint
	}
	hangar := fmt.Sprintf("%q", rig.Hangar(b))
	measure := func(command string) figures {
		return b.sample(func(b *bench) figures {
			term, paint := open(b, command)
			if command != hangar {
				term.Type("j") // The peer starts on its row for a new session.
			}
			term.Await(newest[0].ID)
			var moves []float64
			for _, session := range newest[1:] {
				moves = append(moves, timed(func() { term.Type("j"); term.Await(session.ID, "Recent turns") }))
			}
			slices.Sort(moves)
			got := figures{"paint": paint, "move": moves[len(moves)/2]}
			if command != hangar {
				return got
			}
			term.Type("/needle421")
			term.Await("needle421")
			term.Until("the first results", func(screen string) bool { return !strings.Contains(screen, firstWords(newest[1].Title)) })
			got["search"] = timed(func() { term.Type("7"); term.Await(needle.ID) })
			return got
		})
	}
	ours, theirs := measure(hangar), figures{}
	if command := b.peers["starter"]; command != "" {
		theirs = measure(command)
	}
	report := func(name, figure string, target, against float64) {
		r := row{name: name, unit: "ms", figure: ours[figure], target: target, against: against}
		if peer, ok := theirs[figure]; ok {
			r.peers = []peerFigure{{"starter", peer}}
		}
		b.report(r)
	}
	report("Picker: first paint, 10,000 sessions", "paint", 80, 1265)
	report("Picker: one key, to the next session's preview", "move", 16, 359)
	report("Picker: one key of a search, to its results", "search", 0, 0)

	b.report(row{name: "Picker: first paint, never indexed", unit: "ms", target: 80, figure: b.median(func(b *bench) float64 {
		m.Setenv("XDG_CACHE_HOME=" + b.TempDir())
		_, paint := open(b, hangar)
		return paint
	})})
}

// firstWords is as much of a title as a list is sure to have room for.
func firstWords(title string) string { return title[:min(len(title), 14)] }

type listedSession struct{ ID, Title string }

func listedSessions(b *bench, m *rig.Machine, args ...string) (sessions []listedSession) {
	require.NoError(b, json.Unmarshal([]byte(m.Output(rig.Hangar(b), append(args, "--json")...)), &sessions))
	return sessions
}

func pickerHugeSession(b *bench) {
	m := rig.NewMachine(b, rig.Hub(b))
	_, err := homes.Huge(m.CopilotHome, 560, b.seed)
	require.NoError(b, err)
	listedSessions(b, m)
	got := b.sample(func(b *bench) figures {
		term := console.Start(b, m.Command(rig.Hangar(b)), pickerColumns, pickerRows)
		term.Await(homes.LastAnswer)
		return figures{
			"open": timed(func() { term.Type("v"); term.Await("q back", homes.LastAnswer) }),
			"find": timed(func() { term.Type("/dump it", console.Enter); term.Await("❯ dump it") }),
			"rss":  procMegabytes(b, term.PID(), "status", "VmHWM"),
		}
	})
	b.report(row{name: "Picker: open a 560 MB transcript", unit: "ms", figure: got["open"], target: 300})
	b.report(row{name: "The same: find its first words from its end", unit: "ms", figure: got["find"]})
	b.report(row{name: "The same: memory", unit: "MB", figure: got["rss"], target: 100})
}
