package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"time"

	"github.com/hangar-project/hangar/internal/github"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/store"
)

// recheckEvery is half of the ten minutes within which a removed member must be gone.
const recheckEvery = 5 * time.Minute

// Recheck confirms that a caller from ByCookie may still enter, if that is due.
func (s *Service) Recheck(ctx context.Context, c *Caller) error { return s.confirm(ctx, c, false) }

func (s *Service) checkDue(login store.GitHubLogin) bool {
	return login.Rules != s.rules || s.now().Sub(login.Checked) >= recheckEvery
}

// confirm refreshes the stored token and asks GitHub about it, when either is due or always is set.
// Only a verdict of GitHub's takes anything away from the user; an outage never does.
func (s *Service) confirm(ctx context.Context, c *Caller, always bool) error {
	for range 3 {
		if !s.cfg.Team && c.account.GitHub.Sealed == "" {
			return nil
		}
		user, err := s.verify(ctx, c, always)
		if errors.Is(err, github.ErrUnavailable) && !s.cfg.Team && c.unstored == "" {
			// The owner needs no GitHub to use their own server, and should not wait for it on every request.
			_, err = s.Update(ctx, c, func(a *store.Account) error { a.GitHub.Checked = s.now(); return nil })
			return err
		}
		if !errors.Is(err, github.ErrBadToken) && !errors.Is(err, errNotAllowed) {
			return err
		}
		revoked, failed := s.revoke(ctx, c)
		switch {
		case failed != nil:
			return failed
		case !revoked:
			continue // the verdict was about a token that another request has replaced
		case s.cfg.Team:
			return s.explain(user, err)
		case c.Device != "" && !s.signedIn(c.account, c.Device):
			return errSignedOut()
		}
		return nil
	}
	return store.ErrBusy
}

func (s *Service) verify(ctx context.Context, c *Caller, always bool) (protocol.User, error) {
	token, refreshed := s.token(c), false
	if token.Refresh != "" && (!s.now().Before(token.RefreshAt) || s.refreshing(c.account)) {
		if err := s.refresh(ctx, c); err != nil {
			return c.User, err
		}
		token, refreshed = s.token(c), true
	}
	if token.Access == "" {
		return c.User, github.ErrBadToken
	}
	due := s.checkDue(c.account.GitHub)
	if !due && !always {
		return c.User, nil
	}
	user, err := s.identify(ctx, token.Access)
	if errors.Is(err, github.ErrBadToken) && token.Refresh != "" && !refreshed {
		// GitHub's clock decides when a token has expired.
		if err = s.refresh(ctx, c); err == nil {
			user, err = s.identify(ctx, s.token(c).Access)
		}
	}
	if errors.Is(err, errNotAllowed) && c.account.GitHub.Attached {
		err = nil
	}
	if err != nil || (!due && user.Login == c.account.Login) {
		return user, err
	}
	_, err = s.Update(ctx, c, func(a *store.Account) error {
		a.Login, a.GitHub.Checked, a.GitHub.Rules = user.Login, s.now(), s.rules
		s.reseal(c.User.ID, a)
		return nil
	})
	return user, err
}

// revoke drops the token that c holds, and all that rests on it. The user's data stays.
func (s *Service) revoke(ctx context.Context, c *Caller) (revoked bool, err error) {
	sealed := c.account.GitHub.Sealed
	_, err = s.Update(ctx, c, func(a *store.Account) error {
		if revoked = a.GitHub.Sealed == sealed && !s.refreshing(a); !revoked {
			return nil
		}
		a.GitHub = store.GitHubLogin{}
		a.Devices = slices.DeleteFunc(a.Devices, func(d store.Device) bool { return d.ViaGitHub })
		if s.cfg.Team {
			a.Epoch = rand.Text()
		}
		return nil
	})
	if revoked && err == nil {
		s.event("revoked", c.User)
	}
	return revoked, err
}
