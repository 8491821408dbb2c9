package replica

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/hangar-project/hangar/internal/home"
)

// candidates returns the sessions that may need work, without opening any.
func (r *Replica) candidates(run Run) ([]string, error) {
	var here, ids []string
	var listErr error
	var listing sync.WaitGroup
	listing.Go(func() { here, listErr = r.home.IDs() })
	glances, err := r.state.glances(nil)
	if listing.Wait(); cmp.Or(err, listErr) != nil {
		return nil, cmp.Or(err, listErr)
	}
	if run.Pull {
		if ids, err = r.behind(here, glances, run.OnlyLocal); err != nil {
			return nil, err
		}
	}
	if !run.Push {
		return ids, nil
	}
	changed, err := r.changed(here, glances)
	return append(ids, changed...), err
}

// behind returns the sessions of which the server has something new.
func (r *Replica) behind(here []string, glances map[string]glance, onlyLocal bool) ([]string, error) {
	revisions, err := r.state.revisions()
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, id := range here {
		if rev := revisions[id]; rev != 0 && max(rev, -rev) != glances[id].rev {
			ids = append(ids, id)
		}
		delete(revisions, id)
	}
	if onlyLocal {
		return ids, nil
	}
	dismissed, err := r.dismissed()
	maps.DeleteFunc(revisions, func(id string, rev int64) bool { return rev < 0 || dismissed[id] })
	return slices.AppendSeq(ids, maps.Keys(revisions)), err
}

// changed returns those of the sessions whose files are not as they were when last there was nothing to push.
func (r *Replica) changed(ids []string, glances map[string]glance) ([]string, error) {
	scanner, err := r.home.Scanner()
	if err != nil {
		return nil, err
	}
	defer scanner.Close()
	kept := slices.Clone(ids)
	var scans sync.WaitGroup
	for part := range slices.Chunk(kept, len(kept)/runtime.GOMAXPROCS(0)+1) {
		scans.Go(func() {
			for i, id := range part {
				g := glances[id]
				if g.stamp != 0 && stampOf(scanner, id, g.paths) == g.stamp {
					part[i] = ""
				}
			}
		})
	}
	scans.Wait()
	return slices.DeleteFunc(kept, func(id string) bool { return id == "" }), nil
}

func stampOf(scanner *home.Scanner, id, paths string) (all home.Stamp) {
	for path := range strings.SplitSeq(paths, "\x00") {
		stamp, _ := scanner.Stamp(id + "/" + path)
		all = all.With(int64(stamp))
	}
	return all
}
