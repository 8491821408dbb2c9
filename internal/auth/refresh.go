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
	refreshClaim = 3 * github.Timeout
	// workerPatience is how long a worker, which gives up after three seconds, waits for its new token to be stored.
	workerPatience = time.Second
	// An instance tries to store a new token every keepPause, for keepFor.
	keepPause, keepFor = 2 * time.Second, 24 * time.Hour
	// awaitFor gives a worker several renewals in which to bring a token that could not be stored.
	awaitFor = 2 * time.Minute
)

var errNotStored = fmt.Errorf("%w: storage has yet to take its new token", github.ErrUnavailable)

func (s *Service) refreshing(a *store.Account) bool { return s.now().Before(a.GitHub.RefreshingUntil) }

// refresh replaces the token that c holds, or waits for the instance that is doing so. A refresh token works
// once, so a conditional write picks the one instance that may use it.
func (s *Service) refresh(ctx context.Context, c *Caller) error {
	sealed := c.account.GitHub.Sealed
	for {
		claimed := false
		account, err := s.Update(ctx, c, func(a *store.Account) error {
			if claimed = a.GitHub.Sealed == sealed && !s.refreshing(a); !claimed {
				return nil
			}
			if !a.GitHub.RefreshingUntil.IsZero() {
				// The last claim was never given back, so its instance may have a token that it could not store.
				a.GitHub.AwaitedUntil = s.now().Add(awaitFor)
			}
			a.GitHub.RefreshingUntil = s.now().Add(refreshClaim)
			return nil
		})
		if err != nil || account.GitHub.Sealed != sealed {
			return err
		}
		if claimed {
			// Once GitHub has answered, the old token is dead. The new one must be saved even if the caller left.
			return s.spendRefreshToken(context.WithoutCancel(ctx), c)
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Service) spendRefreshToken(ctx context.Context, c *Caller) error {
	sealed, spent := c.account.GitHub.Sealed, s.token(c).Refresh
	token, refused := s.github.Refresh(ctx, spent)
	if refused == nil {
		return s.keep(ctx, c, s.sealToken(c.User.ID, token, spent))
	}
	account, err := s.Update(ctx, c, func(a *store.Account) error {
		if a.GitHub.Sealed == sealed {
			a.GitHub.RefreshingUntil = time.Time{}
		}
		return nil
	})
	if err != nil || account.GitHub.Sealed != sealed {
		return err
	}
	oauth, ok := errors.AsType[*github.OAuthError](refused)
	switch {
	case !ok:
		return refused
	case oauth.Code != "bad_refresh_token":
		// This is about the app's own set-up, which is no reason to sign its users out.
		return fmt.Errorf("%w: %w", github.ErrUnavailable, oauth)
	case s.now().Before(account.GitHub.AwaitedUntil):
		return errNotStored
	}
	return github.ErrBadToken
}

// keep stores a new token, of which there is no other copy. If storage is down, two things outlast that: this
// instance goes on trying after its reply, and a worker is given the token in its grant, for any instance to store.
func (s *Service) keep(ctx context.Context, c *Caller, sealed string) error {
	stored, userID := make(chan store.Account, 1), c.User.ID
	go func() {
		for end := time.Now().Add(keepFor); time.Now().Before(end); time.Sleep(keepPause) {
			if account, err := s.storeToken(ctx, userID, sealed); err == nil {
				stored <- account
				return
			}
		}
	}()
	// A host may freeze an instance that has replied, so a request with no grant to give waits for longer.
	patience := refreshClaim
	if c.renewing {
		patience = workerPatience
	}
	select {
	case account := <-stored:
		if account.ID == "" {
			return errSignedOut() // it was deleted meanwhile
		}
		c.account = &account
		return nil
	case <-time.After(patience):
		c.account.GitHub.Sealed, c.unstored = sealed, sealed
		return errNotStored
	}
}

// follows reports whether a sealed token was refreshed from the one that an account has.
func (s *Service) follows(userID int64, sealed string, a *store.Account) bool {
	spent := s.openToken(userID, sealed).Spent
	return spent != "" && spent == s.openToken(userID, a.GitHub.Sealed).Refresh
}

// storeToken changes nothing if the token is stored already, or the user has since signed in again or been revoked.
func (s *Service) storeToken(ctx context.Context, userID int64, sealed string) (store.Account, error) {
	return s.store.For(userID).UpdateAccount(ctx, func(a *store.Account) error {
		if s.follows(userID, sealed, a) {
			a.GitHub.Sealed, a.GitHub.RefreshingUntil, a.GitHub.AwaitedUntil = sealed, time.Time{}, time.Time{}
		}
		return nil
	})
}
