package library

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/hangar-project/hangar/internal/home"
)

// describeAll describes sessions anew. Without facts, each keeps what it had from the CLI's database.
func (p *pass) describeAll(ctx context.Context, changed []sighting, facts map[string]stored) error {
	return p.insist(ctx, p.workers, changed, func(s sighting) *update { return p.describe(s.id, facts) })
}

// describe reads all that a list shows of a session, but for the counts that need its whole log. A file that
// cannot be read leaves its fields empty: doctor is where that is reported. It returns nil if nothing changed.
func (p *pass) describe(id string, facts map[string]stored) *update {
	old := p.entry(id)
	var e entry
	remote := old != nil && old.remote
	if old != nil && !remote {
		e = *old
	}
	if facts != nil {
		e.stored = facts[id]
	}
	// The stamps come first, so that a change during the reading shows next time.
	core, modified := coreStamp(p.scanner, id)
	e.id, e.stamps = id, restStamps(p.scanner, id, 0, stamps{core: core, plan: true, checkpoints: true})
	if old != nil && old.stamps == e.stamps && old.stored == e.stored {
		return nil
	}
	session, err := p.scanner.Open(id)
	if err != nil {
		if remote {
			return nil
		}
		if folder, _ := p.scanner.Stamp(id); folder != 0 {
			return &update{id: id, old: old, next: &entry{id: id, draft: true, stamps: e.stamps, stored: e.stored}}
		}
		if old == nil {
			return nil
		}
		return &update{id: id, old: old}
	}
	defer session.Close()
	if e.describe(session, time.Unix(0, modified)); e.draft && remote {
		return nil
	}
	return &update{id: id, old: old, next: &e}
}

func (e *entry) describe(session *home.Session, modified time.Time) {
	w, unreadable := session.Workspace()
	updated, logged := w.Updated(), false
	if log, err := session.OpenLog(); err == nil {
		defer log.Close()
		logged = log.Size() > 0
		if last, _ := log.Last(); last.Time().After(updated) {
			updated = last.Time()
		}
		if w.Cwd == "" {
			fillFromLog(&w, log)
		}
	}
	if updated.IsZero() {
		updated = modified
	}
	e.title, e.project, e.updated = w.Title(e.id, e.stored.summary), w.Project(), updated.UnixMilli()
	e.cwd, e.repository, e.branch = w.Cwd, w.Repository, w.Branch

	e.hasPlan, e.checkpoints = false, e.stored.checkpoints
	if e.stamps.plan {
		plan, _ := session.Plan()
		e.hasPlan = strings.TrimSpace(plan) != ""
	}
	if e.stamps.checkpoints {
		checkpoints, _ := session.Checkpoints()
		e.checkpoints = max(e.checkpoints, len(checkpoints))
	}
	marks, _ := session.Marks()
	e.pinned, e.tags = marks.Pin.On, strings.Join(marks.TagNames(), "\n")
	e.locks, _ = session.Locks()
	e.draft = !logged && !e.hasPlan && e.checkpoints == 0 && w.Name+w.Summary+e.stored.summary == "" && unreadable == nil
	e.unread = !e.draft
}

// fillFromLog takes where a session ran from its first event.
func fillFromLog(w *home.Workspace, log *home.Log) {
	for record, err := range log.Records(0) {
		if e := record.Event; err == nil && e.Type == "session.start" {
			w.Cwd = strings.Clone(e.Str("context.cwd"))
			w.Repository = cmp.Or(w.Repository, strings.Clone(e.Str("context.repository")))
			w.Branch = cmp.Or(w.Branch, strings.Clone(e.Str("context.branch")))
		}
		break
	}
}
