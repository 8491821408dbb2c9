package library

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/internal/home"
)

// statsPerTask spreads the cost of handing work to a goroutine.
const statsPerTask = 128

// stamps tell whether a session's files have changed since it was described.
type stamps struct {
	// core is of the log and workspace.yaml, which decide the title and the order. rest is of the folder, and
	// of the plan and the checkpoints where they exist: making either changes the folder.
	core, rest        home.Stamp
	plan, checkpoints bool
}

func coreStamp(scanner *home.Scanner, id string) (stamp home.Stamp, modified int64) {
	log, logModified := scanner.Stamp(id + "/" + home.LogFile)
	workspace, workspaceModified := scanner.Stamp(id + "/" + home.WorkspaceFile)
	return log.With(1).With(int64(workspace)).With(scanner.Opened(id)), max(logModified, workspaceModified)
}

// restStamps takes the rest stamp anew, looking for the plan and the checkpoints only where s has them.
// folder is the stamp of the session's folder, or zero if that has yet to be taken.
func restStamps(scanner *home.Scanner, id string, folder home.Stamp, s stamps) stamps {
	var plan, checkpoints home.Stamp
	if folder == 0 {
		folder, _ = scanner.Stamp(id)
	}
	if s.plan {
		plan, _ = scanner.Stamp(id + "/" + home.PlanFile)
	}
	if s.checkpoints {
		checkpoints, _ = scanner.Stamp(id + "/" + home.CheckpointsDir)
	}
	return stamps{core: s.core, rest: folder.With(1).With(int64(plan)).With(int64(checkpoints)), plan: plan != 0, checkpoints: checkpoints != 0}
}

// pass is one round of bringing the index up to date.
type pass struct {
	*index
	home    home.Home
	scanner *home.Scanner
	workers int
}

func (l *Library) withPass(ctx context.Context, use func(*pass) error) error {
	return l.withIndex(ctx, func(ix *index) error { return l.passOver(ix, use) })
}

// passOver runs use on as many goroutines as there are processors.
func (l *Library) passOver(ix *index, use func(*pass) error) error {
	scanner, err := l.home.Scanner()
	if err != nil {
		return err
	}
	defer scanner.Close()
	return use(&pass{index: ix, home: l.home, scanner: scanner, workers: runtime.GOMAXPROCS(0)})
}

// sighting is a session as a sweep saw it.
type sighting struct {
	id           string
	core, folder home.Stamp
	modified     int64
	changed      bool
}

// sweep describes the sessions that have changed, newest first, and reports whether limit left any out.
// A limit of 0 means all. Unless it is thorough, it looks only at what decides titles and order.
func (p *pass) sweep(ctx context.Context, thorough bool, limit int) (more bool, err error) {
	var seen []sighting
	var group errgroup.Group
	group.Go(func() error { return p.load(ctx) })
	group.Go(func() error {
		ids, err := p.scanner.IDs()
		if err == nil {
			seen, err = p.sight(ctx, ids, thorough)
		}
		return err
	})
	if err := group.Wait(); err != nil {
		return false, err
	}
	p.folders.Store(int64(len(seen)))
	known, err := p.compare(ctx, seen, thorough)
	if err != nil {
		return false, err
	}
	p.mu.RLock()
	entries, agreed := len(p.entries), p.store
	p.mu.RUnlock()

	store := storeOf(p.home)
	stamp := store.stamp()
	var facts map[string]stored
	if stamp != agreed || known < len(seen) {
		facts = store.facts(ctx)
	}
	changed := p.gone(seen, entries > known)
	for _, s := range seen {
		if !s.changed && facts != nil {
			e := p.entry(s.id)
			s.changed = e == nil || e.stored != facts[s.id]
		}
		if s.changed {
			changed = append(changed, s)
		}
	}
	slices.SortStableFunc(changed, func(a, b sighting) int { return cmp.Compare(b.modified, a.modified) })
	if more = limit > 0 && len(changed) > limit; more {
		changed = changed[:limit]
	}
	if err := p.describeAll(ctx, changed, facts); err != nil {
		return false, err
	}
	p.swept.Store(true)
	// Sessions described while the CLI's database was locked have yet to hear from it.
	if facts == nil && known < len(seen) {
		stamp = 0
	} else if facts == nil || more {
		return more, nil
	}
	if stamp != agreed {
		_, err = p.db.ExecContext(ctx, `UPDATE state SET store = ?`, int64(stamp))
	}
	return more, err
}

// check describes those of some sessions whose files have changed.
func (p *pass) check(ctx context.Context, ids []string) error {
	seen, err := p.sight(ctx, ids, true)
	if err != nil {
		return err
	}
	known, err := p.compare(ctx, seen, true)
	if err != nil {
		return err
	}
	var facts map[string]stored
	if known < len(seen) {
		facts = storeOf(p.home).facts(ctx)
	}
	return p.describeAll(ctx, slices.DeleteFunc(seen, func(s sighting) bool { return !s.changed }), facts)
}

func (p *pass) sight(ctx context.Context, ids []string, thorough bool) ([]sighting, error) {
	seen := make([]sighting, len(ids))
	return seen, p.each(ctx, len(ids), func(i int) {
		s := sighting{id: ids[i]}
		if s.core, s.modified = coreStamp(p.scanner, s.id); thorough {
			// The kernel has just looked the folder up, which makes this a third of the cost.
			s.folder, _ = p.scanner.Stamp(s.id)
		}
		seen[i] = s
	})
}

// compare marks the sightings that differ from their entries, and returns how many have an entry.
func (p *pass) compare(ctx context.Context, seen []sighting, thorough bool) (known int, err error) {
	var unknown atomic.Int64
	err = p.each(ctx, len(seen), func(i int) {
		s := &seen[i]
		e := p.entry(s.id)
		if s.changed = e == nil || e.remote; s.changed {
			unknown.Add(1)
			return
		}
		s.changed = e.stamps.core != s.core || (thorough || e.draft) && restStamps(p.scanner, s.id, s.folder, e.stamps) != e.stamps
	})
	return len(seen) - int(unknown.Load()), err
}

// gone returns the entries that a sweep did not see, dated so that they are dealt with first.
func (p *pass) gone(seen []sighting, some bool) []sighting {
	if !some {
		return nil
	}
	present := make(map[string]bool, len(seen))
	for _, s := range seen {
		present[s.id] = true
	}
	var gone []sighting
	for _, e := range p.where(func(e *entry) bool { return !present[e.id] && !e.remote }) {
		gone = append(gone, sighting{id: e.id, modified: 1 << 62})
	}
	return gone
}

// each is for steps of a few microseconds.
func (p *pass) each(ctx context.Context, n int, do func(i int)) error {
	return inParallel(ctx, p.workers, (n+statsPerTask-1)/statsPerTask, func(task int) error {
		for i := task * statsPerTask; i < min(n, (task+1)*statsPerTask); i++ {
			do(i)
		}
		return nil
	})
}
