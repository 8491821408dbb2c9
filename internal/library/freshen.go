package library

import (
	"context"
	"slices"
)

// freshen brings the index as far up to date as a list asks. With windowOnly, complete does the rest.
func (l *Library) freshen(ctx context.Context, p *pass, freshness Freshness, windowOnly bool) error {
	switch {
	case freshness == Complete:
		if _, err := p.sweep(ctx, !windowOnly, 0); err != nil || windowOnly {
			return err
		}
		return p.readAll(ctx, nil)
	case freshness == Known && p.swept.Load():
		return nil
	case freshness == Glimpse:
		return p.glimpse(ctx)
	}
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
