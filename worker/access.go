package worker

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	renewTimeout = 3 * time.Second
	// auditRounds is how many of a loaded user's rechecks pass between two of an absent user's.
	auditRounds = 60
)

// errDeleted is why a user who has deleted their account is unloaded.
var errDeleted = errors.New("the account was deleted")

// revocation returns the functions' verdict that a user has lost access. Any other failure, be it an outage,
// a proxy's refusal or a wrong worker key, says nothing about the user.
func revocation(err error) (*protocol.Error, bool) {
	refusal, ok := errors.AsType[*protocol.Error](err)
	return refusal, ok && refusal.Revoked
}

// recheck asks the functions whether the user and their devices are still signed in. If the functions
// cannot be reached, nothing changes: an outage must not stop an agent.
func (u *user) recheck(ctx context.Context) {
	const recent = 250 * time.Millisecond
	u.mu.Lock()
	renew, checked := protocol.Renew{Grant: u.access.Grant}, u.checked
	for _, s := range u.sockets {
		renew.Devices = append(renew.Devices, s.device)
	}
	u.mu.Unlock()
	if renew.Grant == "" || time.Since(checked) < recent {
		return
	}

	ctx, cancel := context.WithTimeout(ctx, renewTimeout)
	defer cancel()
	access, err := u.worker.functions.renew(ctx, renew)
	u.mu.Lock()
	// A sign-in meanwhile has brought a newer grant, of which this answer says nothing.
	overtaken := u.access.Grant != renew.Grant
	if err == nil && !overtaken {
		u.access, u.checked = access, time.Now()
	}
	u.mu.Unlock()
	if refusal, revoked := revocation(err); revoked && !overtaken {
		u.revoke(refusal.Code)
	} else if err != nil && u.ctx.Err() == nil {
		u.worker.Log.Warn("access could not be renewed", "user", u.id, "error", err)
	}
	u.eachSocket(func(s *socket) {
		if slices.Contains(access.SignedOut, s.device) {
			s.close(protocol.CloseSignedOut, "This device has been signed out.")
		}
	})
}

// revoke ends the user's sockets and agents.
func (u *user) revoke(code protocol.Code) {
	u.security("revoked", "code", code)
	reason, cause := "You no longer have access to this server.", error(nil)
	if code == protocol.CodeDeleted {
		reason, cause = "Your data on this server was deleted.", errDeleted
	}
	u.eachSocket(func(s *socket) { s.close(protocol.CloseSignedOut, reason) })
	u.cancel(cause)
}

// freshToken is token for a use that is about to happen: a refresh kills the old one at once.
func (u *user) freshToken() string {
	u.recheck(u.ctx)
	if u.ctx.Err() != nil && u.worker.ctx.Err() == nil {
		return ""
	}
	return u.token()
}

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
