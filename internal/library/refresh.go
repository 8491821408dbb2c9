package library

import (
	"context"
	"slices"

	"github.com/hangar-project/hangar/internal/home"
)

// freshen brings the index as far up to date as a list asks. With windowOnly, complete does the rest.
func (l *Library) freshen(ctx context.Context, p *pass, freshness Freshness, windowOnly bool) error {
	switch {
	case freshness == Complete:
		if _, err := p.sweep(ctx, !windowOnly, 0); err != nil || windowOnly {
			return err
		}
		return p.readAll(ctx, nil)
	case freshness == Glimpse:
		return p.glimpse(ctx)
	case freshness != Prompt && !p.swept.Load():
		// A sweep that another caller began may have missed what this one has to see.
		if began, err := l.shareSweep(ctx, p.index); began || err != nil {
			return err
		}
	}
	if freshness == Known || freshness == Affordable && p.folders.Load() > affordableSessions {
		return nil
	}
	return l.sweepPromptly(ctx, p)
}

// shareSweep waits for an index's first sweep, and begins it unless it is under way. The sweep outlives its callers,
// or each keystroke, which cancels the list before it, would start it again.
func (l *Library) shareSweep(ctx context.Context, ix *index) (began bool, err error) {
	var own bool
	done := ix.firstSweep.DoChan("", func() (any, error) {
		own = true
		if err := l.joinBackground(); err != nil {
			return nil, err
		}
		defer l.background.Done()
		return nil, l.passOver(ix, func(p *pass) error { return l.sweepPromptly(l.lifetime, p) })
	})
	select {
	case result := <-done:
		return own, result.Err
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

// sweepPromptly takes in a moment's worth of change, and leaves the rest to catchUp.
func (l *Library) sweepPromptly(ctx context.Context, p *pass) error {
	more, err := p.sweep(ctx, true, promptDescriptions)
	if err != nil {
		return err
	}
	if err := l.readSome(ctx, p, p.unread(nil)); err != nil || !more {
		return err
	}
	l.catchUp()
	return nil
}

// complete brings the sessions of a window wholly up to date.
func (p *pass) complete(ctx context.Context, window []result) ([]result, error) {
	ids := make([]string, len(window))
	for i, r := range window {
		ids[i] = r.id
	}
	if err := p.check(ctx, ids); err != nil {
		return nil, err
	}
	if err := p.readAll(ctx, ids); err != nil {
		return nil, err
	}
	for i, id := range ids {
		window[i].entry = p.entry(id)
	}
	return slices.DeleteFunc(window, func(r result) bool { return r.entry == nil || r.draft }), nil
}

// backlog counts the sessions that cannot be searched yet.
func (ix *index) backlog() int {
	described := 0
	unread := ix.where(func(e *entry) bool {
		if !e.remote {
			described++
		}
		return e.unread
	})
	return len(unread) + max(0, int(ix.folders.Load())-described)
}

// Refresh brings some sessions up to date at once, for a caller that has just changed their files.
func (l *Library) Refresh(ctx context.Context, ids ...string) error {
	ids = slices.DeleteFunc(union(ids, nil), func(id string) bool { return !home.ValidID(id) })
	if len(ids) == 0 {
		return nil
	}
	return l.withPass(ctx, func(p *pass) error {
		if err := p.load(ctx); err != nil {
			return err
		}
		if err := p.check(ctx, ids); err != nil {
			return err
		}
		return l.readSome(ctx, p, p.unread(ids))
	})
}

// catchUp has a goroutine index all that is left, on half the processors at most.
func (l *Library) catchUp() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.again = true; l.catchingUp || l.lifetime.Err() != nil {
		return
	}
	l.catchingUp = true
	l.background.Go(func() {
		for l.wanted() {
			// A failure here recurs in the next List, which reports it.
			_ = l.withPass(l.lifetime, func(p *pass) error {
				p.workers = max(1, p.workers/2)
				if _, err := p.sweep(l.lifetime, true, 0); err != nil {
					return err
				}
				if err := p.readAll(l.lifetime, nil); err != nil {
					return err
				}
				return p.purge(l.lifetime)
			})
		}
	})
}

func (l *Library) wanted() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.catchingUp, l.again = l.again, false
	return l.catchingUp
}
