package replica

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// maxRounds bounds how often a session that changed during its sync is looked at again.
const maxRounds = 5

// job is one look at one session.
type job struct {
	Outcome
	entry protocol.Entry
	rec   record
	// distrust makes it ask the server about the session, whatever the copy of the catalog says.
	distrust bool
	// misguessed is set once a download has failed its hash.
	misguessed bool
	// portray is the replica's.
	portray func(string, home.Workspace) map[string]string
	// idle is set when there is nothing more to do.
	idle bool

	// folder is nil for a session that is not here.
	folder    *home.Session
	workspace home.Workspace
	live      bool
	stamp     home.Stamp
	// unfit is why some of the files cannot travel. The others do all the same.
	unfit error
	// unsynced is set if the folder has a link or a backup of the log, which are nowhere else.
	unsynced bool

	stage  *home.Stage
	remote map[string]protocol.File
	// incoming is what has to be taken from the server, and behind what has been left there.
	incoming []*incoming
	behind   map[string]bool
	// diverged is set when neither log is the start of the other, and both have changed.
	diverged bool
	// shared is how much of its start a rewritten log is known to have in common with the server's.
	shared int64
	// prevails is set when the server's log has parted from this one only by being closed.
	prevails bool
	// stuck is set when this side has changes that could not be pushed.
	stuck bool
}

func (j *job) active() bool { return !j.idle && j.Err == nil }

// batch syncs some sessions of one lane.
func (p *pass) batch(ctx context.Context, ids []string) error {
	ids = slices.Sorted(slices.Values(ids))
	unlock, err := p.lock(ctx, ids)
	if err != nil {
		return err
	}
	defer unlock()
	var jobs []*job
	for _, id := range ids {
		jobs = append(jobs, &job{ID: id})
	}
	for round := 1; len(jobs) > 0; round++ {
		if err := p.look(ctx, jobs); err != nil {
			return err
		}
		var again []*job
		for _, j := range jobs {
			outcome := j.Outcome
			if Is(j.Err, protocol.CodeStale) && round < maxRounds {
				outcome.Err = nil
				again = append(again, &job{Outcome: outcome, distrust: true, misguessed: j.misguessed})
			} else if outcome.Err = cmp.Or(j.Err, j.unfit); outcome != (Outcome{ID: j.ID, Title: j.Title}) {
				p.advance(1, 0, outcome)
			} else {
				p.advance(1, 0)
			}
		}
		jobs = again
	}
	return nil
}

// look takes jobs through all steps, each step for all of them, so that they share requests.
func (p *pass) look(ctx context.Context, jobs []*job) (err error) {
	if err := p.state.load(jobs); err != nil {
		return err
	}
	defer func() {
		for _, j := range jobs {
			if j.folder != nil {
				err = errors.Join(err, j.folder.Close())
			}
		}
	}()
	if err := each(ctx, jobs, p.open); err != nil {
		return err
	}
	if err := p.fetchManifests(ctx, jobs); err != nil {
		return err
	}
	if err := each(ctx, jobs, p.plan); err != nil {
		return err
	}
	if p.DryRun {
		return each(ctx, jobs, p.foretell)
	}
	err = p.pull(ctx, jobs)
	if err == nil && p.Push {
		err = p.push(ctx, jobs)
	}
	for _, j := range jobs {
		j.settle(err == nil && j.Err == nil)
	}
	return errors.Join(err, p.state.save(jobs))
}

// each runs a step for the jobs that are still going. Only an outage stops the others.
func each(ctx context.Context, jobs []*job, step func(context.Context, *job) error) error {
	for _, j := range jobs {
		if j.active() {
			j.Err = step(ctx, j)
		}
		if Unreachable(j.Err) {
			return j.Err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// open reads this side of a session.
func (p *pass) open(_ context.Context, j *job) (err error) {
	j.behind, j.Title = map[string]bool{}, j.entry.Summary.Title
	j.portray = p.portray
	summary := j.entry.Summary
	j.folder, err = p.home.Open(j.ID)
	switch {
	case errors.Is(err, home.ErrNotFound):
		j.rec, j.idle = record{}, !p.Pull || p.OnlyLocal
	case err != nil:
		return err
	default:
		j.workspace, _ = j.folder.Workspace() // A damaged one travels as it is.
		w := j.workspace
		j.Title = w.Title(j.ID, "")
		summary = protocol.Summary{ID: j.ID, Title: j.Title, Project: w.Project(), Cwd: w.Cwd, Repository: w.Repository, Branch: w.Branch}
	}
	if p.Exclude != nil && (p.Exclude(summary) || j.entry.Rev != 0 && p.Exclude(j.entry.Summary)) {
		j.idle, j.stuck, j.behind[""] = true, true, true
		return nil
	}
	if j.rec.Agreed == nil {
		j.rec.Agreed = map[string]agreement{}
	}
	if j.folder == nil {
		return nil
	}
	return p.scan(j)
}

// fetchManifests learns the server's side of each session, asking only where the record cannot tell.
func (p *pass) fetchManifests(ctx context.Context, jobs []*job) error {
	var unknown []*job
	var query protocol.ManifestsQuery
	for _, j := range jobs {
		if !j.active() {
			continue
		}
		j.remote = map[string]protocol.File{}
		logLost := j.local(home.LogFile).Hash == "" && j.rec.Agreed[home.LogFile].Remote != ""
		if j.distrust || j.rec.Sent != nil || logLost || j.entry.Rev != j.rec.rev {
			unknown, query.Sessions = append(unknown, j), append(query.Sessions, j.ID)
			continue
		}
		for path, agreed := range j.rec.Agreed {
			if agreed.Remote != "" {
				j.remote[path] = protocol.File{Path: path, Hash: agreed.Remote, Size: agreed.Size}
			}
		}
	}
	for len(unknown) > 0 {
		var manifests []protocol.Manifest
		if _, err := p.api.call(ctx, protocol.SyncManifestsPath, query, &manifests); err != nil {
			return err
		}
		if len(manifests) == 0 || len(manifests) > len(unknown) {
			return fmt.Errorf("the server sent %d manifests for %d sessions", len(manifests), len(unknown))
		}
		for i, manifest := range manifests {
			unknown[i].Err = p.accept(unknown[i], manifest)
		}
		unknown, query.Sessions = unknown[len(manifests):], query.Sessions[len(manifests):]
	}
	return nil
}

// accept takes in a manifest, of which it trusts nothing.
func (p *pass) accept(j *job, manifest protocol.Manifest) error {
	if manifest.Entry.Rev != 0 && manifest.Entry.Summary.ID != j.ID || len(manifest.Files) > protocol.MaxSessionFiles {
		return errors.New("the server sent a manifest that is not this session's, or has too many files")
	}
	var total int64
	for _, f := range manifest.Files {
		if !protocol.SafePath(f.Path) || protocol.StaysLocal(f.Path) || f.Size < 0 || f.Size > protocol.MaxSessionBytes-total {
			return fmt.Errorf("the server lists %.260q, which is not a file that may be synced", f.Path)
		}
		if total += f.Size; p.travels(f.Path) {
			j.remote[f.Path] = f
		}
	}
	if j.entry = manifest.Entry; j.entry.Rev == 0 {
		clear(j.rec.Agreed)
	}
	for path, sent := range j.rec.Sent {
		if j.remote[path].Hash == sent.Remote {
			j.rec.Agreed[path] = sent
		}
	}
	j.rec.Sent = nil
	if j.rec.Agreed[home.LogFile].Remote != j.remote[home.LogFile].Hash {
		j.rec.Turn = ""
	}
	return nil
}

// settle notes whether the next pass can leave the session alone.
func (j *job) settle(succeeded bool) {
	j.rec.stamp = 0
	if !succeeded || len(j.behind) > 0 || j.folder == nil {
		j.rec.rev = 0
	} else {
		j.rec.rev = j.entry.Rev
	}
	if succeeded && !j.stuck && j.unfit == nil && (j.idle || len(j.outgoing()) == 0) {
		j.rec.stamp = j.stamp
	}
}
