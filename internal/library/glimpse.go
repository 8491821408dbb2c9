package library

import (
	"cmp"
	"context"
	"slices"

	"github.com/hangar-project/hangar/internal/home"
)

// glimpseDescriptions is about a screenful of sessions.
const glimpseDescriptions = 48

// glimpse loads the index as it is. If that is empty, it describes the sessions with the newest logs, and
// leaves the CLI's database to the next sweep.
func (p *pass) glimpse(ctx context.Context) error {
	if err := p.load(ctx); err != nil {
		return err
	}
	p.mu.RLock()
	empty := len(p.entries) == 0
	p.mu.RUnlock()
	if !empty {
		return nil
	}
	ids, err := p.scanner.IDs()
	if err != nil {
		return err
	}
	p.folders.Store(int64(len(ids)))
	seen := make([]sighting, len(ids))
	err = p.each(ctx, len(ids), func(i int) {
		seen[i].id = ids[i]
		_, seen[i].modified = p.scanner.Stamp(ids[i] + "/" + home.LogFile)
	})
	if err != nil {
		return err
	}
	slices.SortFunc(seen, func(a, b sighting) int { return cmp.Compare(b.modified, a.modified) })
	seen = seen[:min(len(seen), glimpseDescriptions)]
	for i := range seen {
		seen[i].core, seen[i].modified = coreStamp(p.scanner, seen[i].id)
	}
	return p.describeAll(ctx, seen, nil)
}
