package worker

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/protocol"
)

const renewTimeout = 3 * time.Second

// errDeleted is why a user who has deleted their account is unloaded.
var errDeleted = errors.New("the account was deleted")

// revocation returns the functions' verdict that a user has lost access. Any other failure, be it an outage,
// a proxy's refusal or a wrong worker key, says nothing about the user.
func revocation(err error) (*protocol.Error, bool) {
	refusal, ok := errors.AsType[*protocol.Error](err)
	return refusal, ok && refusal.Revoked
}

// functions returns a client that calls the functions as the user, with the grant that is current at each call.
func (u *user) functions() *client.Client {
	asUser := *u.worker.functions.Client
	asUser.Token = func(context.Context) (string, error) {
		u.mu.Lock()
		defer u.mu.Unlock()
		return u.access.Grant, nil
	}
	return &asUser
}

// recheck asks the functions whether the user and their devices are still signed in. If the functions
// cannot be reached, nothing changes: an outage must not stop an agent.
func (u *user) recheck(ctx context.Context) {
	const recent = 250 * time.Millisecond
	since := time.Now().Add(-recent)
	u.renewUnless(ctx, func(last renewal) bool { return last.ended.After(since) })
}

// reload is recheck for a change that has just been saved, which an answer that was asked for earlier may lack.
func (u *user) reload(ctx context.Context) {
	since := time.Now()
	u.renewUnless(ctx, func(last renewal) bool { return last.began.After(since) })
}

// renewal is when the functions were asked. One that failed counts too, or all who waited would each wait for another.
type renewal struct{ began, ended time.Time }

func (u *user) renewUnless(ctx context.Context, serves func(last renewal) bool) {
	// One at a time, or an older answer could take a newer one's place.
	select {
	case u.renewing <- struct{}{}:
		defer func() { <-u.renewing }()
	case <-ctx.Done():
		return
	}
	u.mu.Lock()
	renew, last := protocol.Renew{Grant: u.access.Grant}, u.renewed
	for _, s := range u.sockets {
		renew.Devices = append(renew.Devices, s.device)
	}
	u.mu.Unlock()
	if renew.Grant == "" || serves(last) {
		return
	}

	// It serves others too, so it goes on if the one who asked leaves.
	ctx, cancel := context.WithTimeout(u.ctx, renewTimeout)
	defer cancel()
	began := time.Now()
	access, err := u.worker.functions.renew(ctx, renew)
	u.mu.Lock()
	// A sign-in meanwhile has brought a newer grant, of which this answer says nothing.
	overtaken := u.access.Grant != renew.Grant
	if err == nil && !overtaken {
		u.access = access
	}
	u.renewed = renewal{began, time.Now()}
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
