package main

import (
	"regexp"
	"slices"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
)

type options struct {
	runs  int
	seed  uint64
	hold  time.Duration
	only  *regexp.Regexp
	peers map[string]string // shell commands, by name
}

// bench is what a group measures with. It is a rig.T, so the rig and require work with it. A group checks what it
// measures: a fast wrong answer is a failure.
type bench struct {
	*rig.Scope
	options
	*table
	fixtures *fixtures
}

// sample calls measure once for each run, and cleans up after each. It returns the median of each figure.
func (b *bench) sample(measure func(b *bench) figures) figures {
	all := map[string][]float64{}
	for range b.runs {
		ok := b.nested(func(b *bench) {
			for name, figure := range measure(b) {
				all[name] = append(all[name], figure)
			}
		})
		if !ok {
			b.FailNow()
		}
	}
	medians := figures{}
	for name, values := range all {
		slices.Sort(values)
		medians[name] = values[len(values)/2]
	}
	return medians
}

// nested runs body in a scope of its own, and reports whether it succeeded.
func (b *bench) nested(body func(b *bench)) bool {
	return b.Run(func(t *rig.Scope) {
		inner := *b
		inner.Scope = t
		body(&inner)
	})
}

// figures are the results of one run, by name.
type figures map[string]float64

// median is sample for a single figure.
func (b *bench) median(measure func(b *bench) float64) float64 {
	return b.sample(func(b *bench) figures { return figures{"": measure(b)} })[""]
}

// timed returns how many milliseconds work takes.
func timed(work func()) float64 {
	began := time.Now()
	work()
	return float64(time.Since(began)) / float64(time.Millisecond)
}

// fixtures are the inputs that are too slow to make for each group.
type fixtures struct {
	t    rig.T
	seed uint64
	bulk map[int]string
}

// bulkHome returns a Copilot home of count sessions. Groups share it, so one may add a turn but no more.
func (b *bench) bulkHome(count int) string {
	f := b.fixtures
	if f.bulk[count] == "" {
		dir := f.t.TempDir()
		_, err := homes.Bulk(dir, count, f.seed)
		require.NoError(b, err)
		f.bulk[count] = dir
	}
	return f.bulk[count]
}
