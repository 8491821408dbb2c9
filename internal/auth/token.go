package auth

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hangar-project/hangar/internal/github"
	"github.com/hangar-project/hangar/internal/store"
)

const (
	// refreshEarly leaves a worker several renewals in which to get the new token.
	refreshEarly = 15 * time.Minute
	refreshClaim = 3 * github.Timeout
)

// secret is what GitHubLogin.Sealed holds.
type secret struct {
	Access    string    `json:"access"`
	Refresh   string    `json:"refresh"`
	RefreshAt time.Time `json:"refreshAt"`
}

// tokenPurpose ties a sealed token to its user, so that a copy in another account does not open.
func tokenPurpose(userID int64) string { return fmt.Sprint("github token 1 ", userID) }

func (s *Service) sealToken(userID int64, token github.Token) string {
	life := time.Duration(token.ExpiresIn) * time.Second
	value := secret{Access: token.Access}
	if life > 0 {
		value.Refresh, value.RefreshAt = token.Refresh, s.now().Add(life-min(refreshEarly, life/2))
	}
	return s.Keys.Seal(tokenPurpose(userID), value)
}

// newLogin describes a token whose user has just been admitted.
func (s *Service) newLogin(userID int64, token github.Token) store.GitHubLogin {
	return store.GitHubLogin{Sealed: s.sealToken(userID, token), Checked: s.now(), Rules: s.rules}
}

// token returns the token of a loaded account, or the zero secret if there is none that we can open.
func (s *Service) token(c *Caller) secret {
	var value secret
	s.Keys.Open(tokenPurpose(c.User.ID), c.account.GitHub.Sealed, &value)
	return value
}

func (s *Service) reseal(userID int64, a *store.Account) {
	s.resealSetup(userID, a)
	var value secret
	if _, old := s.Keys.Open(tokenPurpose(userID), a.GitHub.Sealed, &value); old && !s.refreshing(a) {
		a.GitHub.Sealed = s.Keys.Seal(tokenPurpose(userID), value)
	}
}

// Reseal seals the push keys and every stored token and secret with the current secret, and returns the number of accounts.
func (s *Service) Reseal(ctx context.Context) (int, error) {
	if _, err := s.PushIdentity(ctx); err != nil {
		return 0, err
	}
	users, err := s.store.Users(ctx)
	for _, id := range users {
		_, failed := s.store.For(id).UpdateAccount(ctx, func(a *store.Account) error { s.reseal(id, a); return nil })
		err = errors.Join(err, failed)
	}
	return len(users), err
}

func (s *Service) refreshing(a *store.Account) bool { return s.now().Before(a.GitHub.RefreshingUntil) }

// refresh replaces the token that c holds, or waits for the instance that is doing so. A refresh token works
// once, so a conditional write picks the one instance that may use it.
func (s *Service) refresh(ctx context.Context, c *Caller) error {
	old, sealed := s.token(c), c.account.GitHub.Sealed
	for {
		claimed := false
		account, err := s.Update(ctx, c, func(a *store.Account) error {
			if claimed = a.GitHub.Sealed == sealed && !s.refreshing(a); claimed {
				a.GitHub.RefreshingUntil = s.now().Add(refreshClaim)
			}
			return nil
		})
		if err != nil || account.GitHub.Sealed != sealed {
			return err
		}
		if claimed {
			// Once GitHub has answered, the old token is dead. The new one must be saved even if the caller left.
			return s.spendRefreshToken(context.WithoutCancel(ctx), c, old.Refresh)
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Service) spendRefreshToken(ctx context.Context, c *Caller, refresh string) error {
	sealed := c.account.GitHub.Sealed
	token, refused := s.github.Refresh(ctx, refresh)
	_, err := s.Update(ctx, c, func(a *store.Account) error {
		if a.GitHub.Sealed == sealed {
			a.GitHub.RefreshingUntil = time.Time{}
			if refused == nil {
				a.GitHub.Sealed = s.sealToken(c.User.ID, token)
			}
		}
		return nil
	})
	if oauth, ok := errors.AsType[*github.OAuthError](refused); ok {
		// Any other refusal is about the app's own set-up, which is no reason to sign its users out.
		if refused = github.ErrBadToken; oauth.Code != "bad_refresh_token" {
			refused = fmt.Errorf("%w: %w", github.ErrUnavailable, oauth)
		}
	}
	return errors.Join(err, refused)
}
