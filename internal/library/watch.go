package library

import (
	"cmp"
	"context"
	"time"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/wake"
)

const (
	// watchTick is how often the sessions that are likely to change are looked at: those that are held,
	// and the watchRecent newest.
	watchTick   = 250 * time.Millisecond
	watchRecent = 16
	// All sessions are looked at when one comes or goes, and otherwise after a rest of sweepRest times as
	// long as the last sweep took, within these bounds.
	sweepRest    = 50
	minSweepRest = time.Second
	maxSweepRest = 10 * time.Second
)

// Watch keeps the index fresh, and signals whenever a list or a preview may have changed. Signals that are
// not taken merge into one. The channel is closed when ctx ends or the library is closed.
//
// It polls: a watch from the OS on each of 10,000 folders would pass Linux's limit, and take a file
// descriptor for each file on macOS.
func (l *Library) Watch(ctx context.Context) <-chan struct{} {
	changes := wake.New()
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.lifetime.Err() != nil {
		close(changes)
		return changes
	}
	l.background.Go(func() {
		defer close(changes)
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(l.lifetime, cancel)()
		ticker := time.NewTicker(watchTick)
		defer ticker.Stop()
		var w watcher
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			before := w.state
			// A failure here recurs in the next List, which reports it.
			_ = l.withPass(ctx, func(p *pass) error { return w.look(ctx, l, p) })
			if w.state != before {
				changes.Send()
			}
		}
	})
	return changes
}

type watcher struct {
	// state changes with the index, and when a process that held a session dies.
	state     home.Stamp
	folder    home.Stamp
	nextSweep time.Time
	// likely are the sessions to look at on each tick, as of seq.
	likely []string
	seq    int64
}

func (w *watcher) look(ctx context.Context, l *Library, p *pass) error {
	// In the middle of a delete of many sessions, each look would start a sweep and a purge.
	if !l.changing.TryLock() {
		return nil
	}
	l.changing.Unlock()
	p.workers = 1
	// A sweep of its own beside the first would keep the first list waiting.
	if err := l.freshen(ctx, p, Known, false); err != nil {
		return err
	}
	if folder, _ := p.scanner.Stamp("."); folder != w.folder || time.Now().After(w.nextSweep) {
		began := time.Now()
		if err := l.freshen(ctx, p, Prompt, false); err != nil {
			return err
		}
		if deletions, _ := p.deletions(ctx); deletions > 0 {
			l.catchUp()
		}
		w.folder, w.nextSweep = folder, time.Now().Add(min(max(sweepRest*time.Since(began), minSweepRest), maxSweepRest))
	} else if len(w.likely) > 0 {
		if err := p.check(ctx, w.likely); err != nil {
			return err
		}
		if err := l.readSome(ctx, p, p.unread(w.likely)); err != nil {
			return err
		}
	}

	seq := p.lastWrite()
	if seq != w.seq {
		w.seq, w.likely = seq, likelyToChange(p.where(func(*entry) bool { return true }))
	}
	w.state = home.Stamp(1).With(seq)
	for i, id := range w.likely {
		if e := p.entry(id); e != nil && e.held() {
			w.state = w.state.With(int64(i))
		}
	}
	return nil
}

func likelyToChange(entries []*entry) []string {
	sortFirst(entries, watchRecent, func(a, b *entry) int { return cmp.Compare(b.updated, a.updated) })
	var ids []string
	for i, e := range entries {
		if i < watchRecent || e.held() {
			ids = append(ids, e.id)
		}
	}
	return ids
}
