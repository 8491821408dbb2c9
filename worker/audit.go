package worker

import (
	"context"
	"slices"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
)

// auditRounds is how many of a loaded user's rechecks pass between two of an absent user's.
const auditRounds = 60

// auditAccounts removes the folders of users who delete their account while they are not loaded here.
func (w *Worker) auditAccounts() {
	ask := func(grant string) (next string, deleted bool) {
		ctx, cancel := context.WithTimeout(w.ctx, renewTimeout)
		defer cancel()
		access, err := w.functions.renew(ctx, protocol.Renew{Grant: grant})
		if refusal, revoked := revocation(err); revoked && refusal.Code == protocol.CodeDeleted {
			return "", true
		} else if err != nil {
			return grant, false // Someone who was removed may be let in again, and then delete their data.
		}
		return access.Grant, false
	}
	for wait := w.Recheck; sleep(w.ctx, wait); wait = auditRounds * w.Recheck {
		for _, id := range w.team.Users() {
			if slices.ContainsFunc(w.loadedUsers(), func(u *user) bool { return u.id == id }) {
				continue
			}
			if err := w.team.Audit(id, ask); err != nil {
				w.Log.Error("a user's folder could not be checked", "user", id, "error", err)
			}
		}
	}
}

// sleep reports whether the time passed before ctx ended.
func sleep(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}
