package replica_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/synchub"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/replica"
)

// world is two laptops and a worker, and every word that their user has written and not taken back.
type world struct {
	*testing.T
	random  *rand.Rand
	hub     *synchub.Hub
	devices []*device
	owed    map[string]bool
	// stored has the lines that the server has been seen to hold of each session, since it was last deleted.
	stored  map[string]string
	written int
}

func TestThreeReplicasConvergeAndLoseNothing(t *testing.T) {
	for seed := range uint64(16) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			hub, a, b := laptops(t)
			w := &world{T: t, random: rand.New(rand.NewPCG(seed, 0)), hub: hub, owed: map[string]bool{}}
			w.devices = []*device{a, b, newDevice(t, hub, true)}
			w.stored = map[string]string{}
			var mu sync.Mutex
			faults := rand.New(rand.NewPCG(seed, 1))
			hub.Fails.Store(new(func(string, bool) bool {
				mu.Lock()
				defer mu.Unlock()
				return faults.Uint64N(100) < seed%4*5
			}))
			for range 90 {
				w.step()
			}
			hub.Fails.Store(nil)
			w.converge()
		})
	}
}

func (w *world) word() string {
	w.written++
	word := fmt.Sprintf("word%04d", w.written)
	w.owed[word] = true
	return word
}

// takeBack excuses the words in a text that the user threw away on purpose.
func (w *world) takeBack(text string) {
	for word := range w.owed {
		if strings.Contains(text, word) {
			delete(w.owed, word)
		}
	}
}

func (w *world) step() {
	d := w.devices[w.random.IntN(3)]
	ids := slices.Sorted(slices.Values(d.ids()))
	if len(ids) == 0 && w.random.IntN(4) > 0 {
		_, _ = d.Sync(w.Context(), pull)
		return
	}
	id := fmt.Sprint("s", w.random.IntN(2))
	if len(ids) > 0 && w.random.IntN(8) > 0 {
		id = ids[w.random.IntN(len(ids))]
	}
	lines := slices.Collect(strings.Lines(d.log(id)))
	switch n := w.random.IntN(100); {
	case n < 30 || len(lines) == 0:
		d.say(id, w.word())
	case n < 36:
		d.write(id, home.PlanFile, d.read(id, home.PlanFile)+w.word()+"\n")
	case n < 40 && len(lines) > 1:
		keep := 1 + w.random.IntN(len(lines)-1)
		w.stored[id] += w.onServer(id).log(id)
		w.takeBack(strings.Join(lines[keep:], ""))
		d.write(id, home.LogFile, strings.Join(lines[:keep], ""))
	case n < 44:
		d.write(id, home.LogFile, event(w.word())+d.log(id))
	case n < 47:
		w.deleteEverywhere(id)
	case n < 50:
		d.forget()
	case n < 56:
		defer d.hold(id)()
		fallthrough
	default:
		// Whatever fails now has to work later.
		_, _ = d.Sync(w.Context(), []replica.Run{push, pull, both, both}[w.random.IntN(4)])
	}
}

// onServer returns a new device with the server's copy of a session.
func (w *world) onServer(id string) *device {
	defer w.hub.Fails.Store(w.hub.Fails.Swap(nil))
	witness := newDevice(w.T, w.hub, false)
	witness.sync(replica.Run{Pull: true, IDs: []string{id}})
	return witness
}

// deleteEverywhere excuses what the worker and the server hold of a session, and nothing that only a laptop has.
func (w *world) deleteEverywhere(id string) {
	witness, worker := w.onServer(id), w.devices[2]
	delete(w.stored, id)
	for _, d := range []*device{witness, worker} {
		w.takeBack(d.log(id) + d.read(id, home.PlanFile))
	}
	_ = worker.Delete(w.Context(), id)
}

func (w *world) converge() {
	for round, moved := 0, true; moved; round++ {
		require.Less(w, round, 8, "the replicas keep changing each other")
		moved = false
		for _, d := range w.devices {
			moved = slices.ContainsFunc(d.sync(both), func(o replica.Outcome) bool { return o.Pushed || o.Pulled }) || moved
		}
	}
	// The sweep must take nothing that is in use.
	w.hub.Ahead.Add(int64(100 * time.Hour))
	w.devices[0].say("last", w.word())
	for _, d := range w.devices {
		d.sync(both)
	}
	fresh := newDevice(w.T, w.hub, false)
	fresh.sync(pull)
	var kept strings.Builder
	for _, id := range fresh.ids() {
		all := fresh.log(id) + fresh.dropped(id)
		for line := range strings.Lines(w.stored[id]) {
			require.Contains(w, all, line, "not even a rewind takes an event from the server")
		}
		kept.WriteString(fresh.log(id) + fresh.read(id, home.PlanFile))
		for _, d := range w.devices {
			require.Equal(w, fresh.log(id), d.log(id), id)
			require.Contains(w, d.read(id, home.PlanFile), fresh.read(id, home.PlanFile), id)
		}
	}
	// A session that stays deleted on the server stays on each device that had more of it.
	for _, d := range w.devices {
		for _, id := range d.ids() {
			if _, err := os.Stat(fresh.path(id, "")); err != nil {
				kept.WriteString(d.log(id) + d.read(id, home.PlanFile))
			}
		}
	}
	for word := range w.owed {
		require.Contains(w, kept.String(), word)
	}
}
