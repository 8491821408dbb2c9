package replica

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	// batchSessions is how many sessions share their requests.
	batchSessions = 64
	// fewSessions is how many entries cost next to nothing to read.
	fewSessions = 8
)

// Run says what one pass does.
type Run struct {
	// Push sends this side's changes. Where the server has changed the same file, it first merges here.
	Push bool
	// Pull brings the server's changes. With OnlyLocal, it does so only for sessions that are here.
	Pull      bool
	OnlyLocal bool
	// DryRun changes nothing, here or there, and reports what would move.
	DryRun bool
	// IDs limits the pass to these sessions. Those named are pulled even if they were deleted here.
	IDs []string
	// Exclude, if set, says which sessions to leave alone.
	Exclude func(protocol.Summary) bool
	// Progress, if set, is told how many sessions are done out of how many, and how many bytes have moved.
	Progress func(done, total int, bytes int64)

	lease int64
}

// Outcome is what a pass did about one session, or would do.
type Outcome struct {
	ID, Title      string
	Pushed, Pulled bool
	// Bytes counts the content that moved, before compression.
	Bytes int64
	// Fork is the session that now holds this side's turns, because both sides had continued this one.
	Fork string
	// DroppedTurns counts the prompts that a pushed log no longer has. The server keeps them: see Dropped.
	DroppedTurns int
	// Deleted is set for a session that was deleted on the server. A worker has removed its copy.
	Deleted bool
	// Waiting is why the rest has to wait: home.ErrLive, or a refusal with CodeLeased.
	Waiting error
	Err     error
}

// pass is a Run under way.
type pass struct {
	Run
	*Replica
	generated func() map[string]string

	mu          sync.Mutex
	outcomes    []Outcome
	done, total int
	bytes       int64
}

// Sync refreshes the catalog and makes one pass. It returns an outcome for each session where there is
// something to tell. The error is one that ended the pass; the failure of one session is in its outcome.
func (r *Replica) Sync(ctx context.Context, run Run) ([]Outcome, error) {
	if _, _, err := r.Refresh(ctx); err != nil {
		return nil, err
	}
	ids := run.IDs
	if ids == nil {
		var err error
		if ids, err = r.candidates(run); err != nil {
			return nil, err
		}
	}
	outcomes, err := r.sync(ctx, run, ids)
	if err == nil && run.Push && !run.DryRun && len(outcomes) > fewSessions {
		// The next pass would otherwise start by reading back all of these entries.
		_, _, err = r.Refresh(ctx)
	}
	return outcomes, err
}

func (r *Replica) sync(ctx context.Context, run Run, ids []string) ([]Outcome, error) {
	for _, id := range ids {
		if !home.ValidID(id) {
			return nil, fmt.Errorf("%w: %q is not a valid id", home.ErrNotFound, id)
		}
	}
	p := &pass{Run: run, Replica: r, generated: sync.OnceValue(func() map[string]string { return library.Generated(ctx, r.home) })}
	// The forks that one round makes are pushed by the next.
	for len(ids) > 0 {
		before := len(p.outcomes)
		if err := p.round(ctx, ids); err != nil {
			return p.outcomes, err
		}
		ids = nil
		for _, outcome := range p.outcomes[before:] {
			if outcome.Fork != "" && run.Push && !run.DryRun {
				ids = append(ids, outcome.Fork)
			}
		}
		p.lease = 0
	}
	return p.outcomes, nil
}

func (p *pass) round(ctx context.Context, ids []string) error {
	var byShard [frame.Shards][]string
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		byShard[frame.Shard(id)] = append(byShard[frame.Shard(id)], id)
		p.total++
	}
	var byLane [lanes][]string
	for shard, ids := range byShard {
		byLane[shard%lanes] = append(byLane[shard%lanes], ids...)
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, ids := range byLane {
		group.Go(func() error {
			for ids := range slices.Chunk(ids, batchSessions) {
				if err := p.batch(ctx, ids); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (p *pass) advance(sessions int, bytes int64, outcomes ...Outcome) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done, p.bytes, p.outcomes = p.done+sessions, p.bytes+bytes, append(p.outcomes, outcomes...)
	if p.Progress != nil {
		p.Progress(p.done, p.total, p.bytes)
	}
}

// Resolve returns the full ids of sessions that are here or on the server, given ids or unique prefixes.
func (r *Replica) Resolve(ctx context.Context, prefixes []string) ([]string, error) {
	if prefixes == nil {
		return nil, nil
	}
	if _, _, err := r.Refresh(ctx); err != nil {
		return nil, err
	}
	known, listErr := r.home.IDs()
	revisions, err := r.state.revisions()
	if err = cmp.Or(listErr, err); err != nil {
		return nil, err
	}
	known = slices.AppendSeq(known, maps.Keys(revisions))
	ids := make([]string, len(prefixes))
	for i, prefix := range prefixes {
		if ids[i], err = library.ResolveAmong(known, prefix); err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// Failures joins the errors of a pass's sessions.
func Failures(outcomes []Outcome) error {
	var errs []error
	for _, outcome := range outcomes {
		if outcome.Err != nil {
			errs = append(errs, fmt.Errorf("session %s: %w", outcome.ID, outcome.Err))
		}
	}
	return errors.Join(errs...)
}
