package replica

import (
	"context"
	"io"
	"maps"
	"slices"

	"github.com/hangar-project/hangar/internal/digest"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// plan decides what to take from the server. What to send follows from the agreements afterwards.
func (p *pass) plan(ctx context.Context, j *job) error {
	switch {
	case j.folder == nil && (j.entry.Rev == 0 || j.entry.Deleted || j.entry.Unstarted && !p.worker):
		j.idle = true
		return nil
	case j.entry.Deleted:
		if err := p.planDeleted(j); err != nil || j.idle {
			return err
		}
	}
	if len(j.remote) == 0 && j.folder != nil && j.isDraft() {
		j.idle = true
		return nil
	}
	if err := p.planLog(ctx, j); err != nil {
		return err
	}
	conflict := j.diverged && p.Pull
	for _, path := range j.paths() {
		if path != home.LogFile {
			conflict = p.planFile(j, path) || conflict
		}
	}
	if len(j.incoming) > 0 && (j.live || !p.Pull && (!conflict || j.diverged)) {
		if j.live && (p.Pull || conflict) {
			j.Waiting = home.ErrLive
		}
		for _, in := range j.incoming {
			j.behind[in.file.Path] = true
			j.stuck = j.stuck || in.merge && !j.diverged
		}
		j.incoming = nil
	}
	return nil
}

// paths lists every file of either side, and those that were there.
func (j *job) paths() []string {
	paths := slices.AppendSeq(slices.AppendSeq(slices.Collect(maps.Keys(j.remote)), maps.Keys(j.rec.Files)), maps.Keys(j.rec.Agreed))
	slices.Sort(paths)
	return slices.Compact(paths)
}

// compare reports which sides have changed a file. It notes it if they have come to agree.
func (j *job) compare(path string) (here, there bool) {
	local, remote, agreed := j.local(path).Hash, j.remote[path].Hash, j.rec.Agreed[path]
	if local == remote {
		j.agree(path, local)
		return false, false
	}
	return local != agreed.Local, remote != agreed.Remote
}

// agree records that the server's file is accounted for, and that a local one with that hash needs no push.
func (j *job) agree(path, local string) {
	agreed := agreement{Local: local, Remote: j.remote[path].Hash, Size: j.remote[path].Size}
	if path == home.WorkspaceFile {
		agreed.Name = ownName(j.workspace)
	}
	if j.rec.Agreed[path] = agreed; local == "" && agreed.Remote == "" {
		delete(j.rec.Agreed, path)
	}
}

func (p *pass) planFile(j *job, path string) (conflict bool) {
	here, there := j.compare(path)
	remote, stored := j.remote[path]
	if j.diverged && path == protocol.JournalFile && j.local(path).Hash != remote.Hash {
		// This side's prompts go with its fork, or they would run twice.
		here, there = false, true
	}
	switch {
	case !there:
	case stored:
		conflict = here && j.local(path).Hash != ""
		j.incoming = append(j.incoming, &incoming{file: remote, merge: conflict})
	case !here && (p.disposable || path == protocol.JournalFile || path == protocol.ChangesFile):
		// Those two files are our own, and would bring back prompts that have run and work that was pushed.
		j.incoming = append(j.incoming, &incoming{file: protocol.File{Path: path}, remove: true})
	case here:
		j.agree(path, "")
	default:
		j.agree(path, j.local(path).Hash)
	}
	return conflict
}

func (p *pass) planLog(ctx context.Context, j *job) error {
	here, there := j.compare(home.LogFile)
	local, remote := j.local(home.LogFile), j.remote[home.LogFile]
	take := &incoming{file: remote}
	switch {
	case remote.Hash == "":
		j.agree(home.LogFile, "")
		return nil
	case local.Hash == "":
		j.incoming = append(j.incoming, take)
		return nil
	case !there && !here:
		return nil
	case !there:
		if old, err := p.isOldCopy(ctx, j); err != nil || !old {
			return err
		}
		// The server has gone on from there, just as if another machine had.
		delete(j.rec.Agreed, home.LogFile)
	}
	if here {
		if ahead, err := j.logExtendsStored(); err != nil || ahead {
			if ahead {
				j.agree(home.LogFile, remote.Hash)
			}
			return err
		}
		if at, err := j.closedAt(); err != nil || at > 0 {
			take.from, j.incoming = at, append(j.incoming, take)
			return err
		}
		if err := p.findDivergence(ctx, j); err != nil || j.prevails {
			return err
		}
	}
	// An append is only a guess, which the hash then confirms. A second look takes the whole log.
	if !j.diverged && !j.misguessed && remote.Size > local.Size && local.Log.Length == local.Size {
		take.from = local.Size
	}
	j.incoming = append(j.incoming, take)
	return nil
}

// planDeleted decides whether a deletion sticks. It does unless the conversation has gone on here,
// or removing this copy would take an edit of the plan with it.
func (p *pass) planDeleted(j *job) error {
	clear(j.remote)
	if plan := j.local(home.PlanFile).Hash; p.disposable && plan != "" && plan != j.rec.Agreed[home.PlanFile].Local {
		clear(j.rec.Agreed)
		return nil
	}
	log := j.local(home.LogFile).Hash
	closed, err := j.onlyClosed()
	if err != nil {
		return err
	}
	known := closed || log != "" && (log == j.entry.LogHash || log == j.rec.Agreed[home.LogFile].Local)
	if log == "" && len(j.rec.Agreed) > 0 {
		known = len(j.outgoing()) == 0
	}
	earlier := log == "" || j.local(home.LogFile).Size < j.entry.LogSize
	if j.Deleted = known; !known && earlier && len(j.rec.Agreed) == 0 && j.entry.Summary.UpdatedAt > 0 {
		// With no record, size and time have to tell. That is enough to hold back a push, but not to remove a copy.
		updated, err := j.updatedAt()
		if err != nil {
			return err
		}
		j.Deleted = updated <= j.entry.Summary.UpdatedAt
	}
	if !j.Deleted {
		clear(j.rec.Agreed)
		return nil
	}
	j.idle = true
	if !p.disposable || !known || p.DryRun {
		return nil
	}
	if j.live {
		j.Waiting, j.behind[""] = home.ErrLive, true
		return nil
	}
	j.rec = record{}
	return p.home.Remove(j.ID)
}

func (j *job) updatedAt() (int64, error) {
	if j.local(home.LogFile).Size == 0 {
		return j.workspace.Updated().UnixMilli(), nil
	}
	log, err := j.folder.Open(home.LogFile)
	if err != nil {
		return 0, err
	}
	defer log.Close()
	facts, _, err := digest.Log(log, 0, transcript.Place{}, io.Discard)
	return facts.UpdatedAt, err
}

// outgoing lists the files that this side alone has changed, the log first.
func (j *job) outgoing() []string {
	var paths []string
	if j.diverged {
		return nil
	}
	for _, path := range j.paths() {
		local := j.local(path).Hash
		switch {
		case j.behind[path] || local == j.rec.Agreed[path].Local:
		case local == "" && (path == home.LogFile || j.unfit != nil):
			// A lost log is pulled again, and a file that was left out is not gone.
		case path == home.LogFile:
			paths = slices.Insert(paths, 0, path)
		default:
			paths = append(paths, path)
		}
	}
	return paths
}

// foretell fills in the outcome of a dry run.
func (p *pass) foretell(_ context.Context, j *job) error {
	for _, in := range j.incoming {
		j.Pulled, j.Bytes = true, j.Bytes+in.file.Size-in.from
		j.behind[in.file.Path] = !in.merge
	}
	if j.diverged {
		j.Fork = j.rec.Fork
	}
	if !p.Push {
		return nil
	}
	for _, path := range j.outgoing() {
		j.Pushed, j.Bytes = true, j.Bytes+j.local(path).Size
		if path != home.LogFile {
			continue
		}
		if extends, err := j.logExtendsStored(); err != nil {
			return err
		} else if extends {
			j.Bytes -= j.remote[path].Size
		}
	}
	if j.Pushed && p.LeasedElsewhere(j.ID) {
		j.Pushed, j.Waiting = false, errLeased
	}
	return nil
}

var errLeased = protocol.Errorf(protocol.CodeLeased, "The session is running on the server.")
