package auth

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hangar-project/hangar/internal/github"
	"github.com/hangar-project/hangar/internal/store"
)

// refreshEarly leaves a worker several renewals in which to get the new token.
const refreshEarly = 15 * time.Minute

// secret is what GitHubLogin.Sealed holds.
type secret struct {
	Access    string    `json:"access"`
	Refresh   string    `json:"refresh"`
	RefreshAt time.Time `json:"refreshAt"`
	// Spent is the refresh token that was given for this one, if any was.
	Spent string `json:"spent,omitempty"`
}

// tokenPurpose ties a sealed token to its user, so that a copy in another account does not open.
func tokenPurpose(userID int64) string { return fmt.Sprint("github token 1 ", userID) }

func (s *Service) sealToken(userID int64, token github.Token, spent string) string {
	life := time.Duration(token.ExpiresIn) * time.Second
	value := secret{Access: token.Access, Spent: spent}
	if life > 0 {
		value.Refresh, value.RefreshAt = token.Refresh, s.now().Add(life-min(refreshEarly, life/2))
	}
	return s.Keys.Seal(tokenPurpose(userID), value)
}

// newLogin describes a token whose user has just been admitted.
func (s *Service) newLogin(userID int64, token github.Token) store.GitHubLogin {
	return store.GitHubLogin{Sealed: s.sealToken(userID, token, ""), Checked: s.now(), Rules: s.rules}
}

// openToken returns the zero secret if there is none that we can open.
func (s *Service) openToken(userID int64, sealed string) (value secret) {
	s.Keys.Open(tokenPurpose(userID), sealed, &value)
	return value
}

// token returns the token of a loaded account.
func (s *Service) token(c *Caller) secret { return s.openToken(c.User.ID, c.account.GitHub.Sealed) }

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
