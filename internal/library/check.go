package library

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"time"

	"github.com/hangar-project/hangar/internal/home"
)

// Diagnosis is what is wrong with one session.
type Diagnosis struct {
	ID     string
	Faults []home.Fault
	// Unreadable has an error for each file that cannot be read. Repair does not help with those.
	Unreadable []error
}

// Diagnose reads sessions from end to end, and returns those that have something wrong, in the order given.
func (l *Library) Diagnose(ctx context.Context, ids []string) ([]Diagnosis, error) {
	all := make([]Diagnosis, len(ids))
	err := inParallel(ctx, runtime.GOMAXPROCS(0), len(ids), func(i int) error {
		all[i] = l.diagnose(ctx, ids[i])
		return ctx.Err()
	})
	return slices.DeleteFunc(all, func(d Diagnosis) bool { return len(d.Faults)+len(d.Unreadable) == 0 }), err
}

func (l *Library) diagnose(ctx context.Context, id string) Diagnosis {
	d := Diagnosis{ID: id}
	session, err := l.home.Open(id)
	if errors.Is(err, home.ErrNotFound) {
		return d
	}
	if err != nil {
		d.Unreadable = []error{err}
		return d
	}
	defer session.Close()
	_, workspace := session.Workspace()
	_, marks := session.Marks()
	_, plan := session.Plan()
	_, checkpoints := session.Checkpoints()
	d.Faults, err = session.Faults(ctx)
	d.Unreadable = slices.DeleteFunc([]error{workspace, marks, plan, checkpoints, err}, func(err error) bool { return err == nil })
	return d
}

// Repair rewrites a session's log without its faults, and returns the name under which the original is
// kept in the session's folder. It refuses a session that a process holds.
func (l *Library) Repair(ctx context.Context, id string) (backup string, err error) {
	err = l.change(ctx, id, func(session *home.Session) (err error) {
		if err = requireIdle(session); err == nil {
			backup, err = session.Repair(ctx, time.Now())
		}
		return err
	})
	return backup, err
}

// CheckStore returns how many sessions the CLI's database knows of, or why it cannot be read.
func (l *Library) CheckStore(ctx context.Context) (sessions int, err error) {
	store := storeOf(l.home)
	defer store.close()
	err = store.each(ctx, func([]string) { sessions++ }, `SELECT id, summary FROM sessions`)
	return sessions, err
}
