// Bench measures the real product against its targets, and beside its peers if they are given.
// docs/development.md says how to use it.
package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/hangar-project/hangar/e2e/rig"
)

// groups are the measurements, by the names that -only chooses from.
var groups = map[string]func(*bench){
	"browser-open":   browserOpen,
	"browser-stream": browserStream,
	"browser-panel":  browserPanel,
	"browser-long":   browserLongSession,
	"browser-huge":   browserHugeSession,
	"function-start": functionStart,
	"load":           load(50),
	"load-half":      load(25),
	"picker":         picker,
	"picker-huge":    pickerHugeSession,
	"scale-many":     scale("100,000 short sessions", 100_000, manySessions),
	"scale-bulk":     scale("10,000 bulk sessions", 10_000, bulkSessions),
	"scale-diff":     scale("5,000 changed files of 20,000", 5000, largeDiff),
	"scale-input":    scale("10 MB uploads, 1,000 files and issues", 1000, largeInput),
	"scale-sync":     scale("10,000 short sessions", 10_000, manySessionsSynced),
	"scale-long":     scale("10,000 turns", 10_000, longSession),
	"scale-output":   scale("50 MB tool output", 50, largeOutput),
	"server-memory":  serverMemory,
	"replica-turns":  replicaTurns,
	"replica-many":   replicaMany,
	"sync-small":     syncSmall,
	"sync-huge":      syncHuge,
	"sync-many":      syncMany,
	"server-team":    serverTeam,
	"server-idle":    serverIdle,
	"terminal":       terminal,
}

func main() {
	names := slices.Sorted(maps.Keys(groups))
	opts := options{peers: map[string]string{}, only: regexp.MustCompile("")}
	flag.IntVar(&opts.runs, "runs", 5, "how many runs each median is taken from")
	flag.Uint64Var(&opts.seed, "seed", 1, "seed of the generated homes")
	flag.DurationVar(&opts.hold, "hold", time.Minute, "how long the load is held")
	flag.Func("only", "run only the groups that match this `pattern`: "+strings.Join(names, ", "), func(pattern string) (err error) {
		opts.only, err = regexp.Compile(pattern)
		return err
	})
	flag.Func("peer", "a peer's `name=command`, which sh runs; may be repeated", func(peer string) error {
		name, command, ok := strings.Cut(peer, "=")
		if !ok {
			return fmt.Errorf("%q is not name=command", peer)
		}
		opts.peers[name] = command
		return nil
	})
	flag.Parse()
	names = slices.DeleteFunc(names, func(name string) bool { return !opts.only.MatchString(name) })
	if len(names) == 0 || opts.runs < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}

	var results table
	ok := rig.Main(func(t *rig.Scope) {
		shared := &fixtures{t: t, seed: opts.seed, bulk: map[int]string{}}
		for _, name := range names {
			t.Logf("Measuring %s", name)
			began := time.Now()
			t.Run(func(t *rig.Scope) {
				groups[name](&bench{Scope: t, options: opts, fixtures: shared, table: &results})
			})
			t.Logf("%s took %v", name, time.Since(began).Round(time.Second))
		}
	})
	results.print(os.Stdout)
	if !ok || results.missed() {
		os.Exit(1)
	}
}
