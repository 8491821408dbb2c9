package replica

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	watchEvery = 400 * time.Millisecond
	// askEvery is how often a watch asks the server for changes, which costs one storage read.
	askEvery = 2 * time.Second
	// scanShare keeps looking at a whole large home to one part in so many of the time.
	scanShare = 25
	// activeFor is how long a session that changed is looked at on every tick, between those looks.
	activeFor = 15 * time.Minute
	// The pauses for a session that has to wait, for one that failed or is excluded, and after an outage.
	waitingPause = time.Second
	failedPause  = 30 * time.Second
	outagePause  = 5 * time.Second
)

// watcher polls, as file notifications take a handle for each of thousands of folders, and miss changes
// on network and container mounts.
type watcher struct {
	*Replica
	run                 Run
	nextAsk, nextScan   time.Time
	active, postponedTo map[string]time.Time
}

// Watch repeats a run until ctx ends, and tells report of each pass that has something to tell. It carries on
// after any error.
func (r *Replica) Watch(ctx context.Context, run Run, report func([]Outcome, error)) {
	w := &watcher{Replica: r, run: run, active: map[string]time.Time{}, postponedTo: map[string]time.Time{}}
	if run.Exclude != nil {
		var lanes sync.Mutex
		w.run.Exclude = func(s protocol.Summary) bool {
			lanes.Lock()
			defer lanes.Unlock()
			excluded := run.Exclude(s)
			if excluded {
				w.postponedTo[s.ID] = time.Now().Add(failedPause)
			}
			return excluded
		}
	}
	for {
		outcomes, err := w.tick(ctx)
		if ctx.Err() != nil {
			return
		}
		if len(outcomes) > 0 || err != nil {
			report(outcomes, err)
		}
		pause := watchEvery
		if err != nil {
			pause = outagePause
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return
		}
	}
}

func (w *watcher) tick(ctx context.Context) ([]Outcome, error) {
	now := time.Now()
	maps.DeleteFunc(w.active, func(_ string, at time.Time) bool { return now.Sub(at) > activeFor })
	maps.DeleteFunc(w.postponedTo, func(_ string, at time.Time) bool { return now.After(at) })
	ids, err := w.due(ctx, now)
	if err != nil {
		return nil, err
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !w.postponedTo[id].IsZero() })
	outcomes, err := w.sync(ctx, w.run, ids)
	for _, outcome := range outcomes {
		// A first sync would make every session active.
		if outcome.Pushed && len(outcomes) <= batchSessions {
			w.active[outcome.ID] = now
		}
		if outcome.Err != nil && !outcome.Pushed {
			w.postponedTo[outcome.ID] = now.Add(failedPause)
		} else if outcome.Err != nil || outcome.Waiting != nil {
			w.postponedTo[outcome.ID] = now.Add(waitingPause)
		}
	}
	return outcomes, err
}

func (w *watcher) due(ctx context.Context, now time.Time) ([]string, error) {
	if now.After(w.nextAsk) {
		changed, _, err := w.Refresh(ctx)
		if err != nil {
			return nil, err
		}
		if w.nextAsk = now.Add(askEvery); slices.ContainsFunc(changed, func(e protocol.Entry) bool { return w.active[e.Summary.ID].IsZero() }) {
			w.nextScan = time.Time{}
		}
	}
	if began := time.Now(); began.After(w.nextScan) {
		defer func() { w.nextScan = began.Add(scanShare * time.Since(began)) }()
		return w.candidates(w.run)
	}
	ids := slices.AppendSeq([]string{}, maps.Keys(w.active))
	glances, err := w.state.glances(ids)
	if err != nil {
		return nil, err
	}
	return w.changed(ids, glances)
}
