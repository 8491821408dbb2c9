package auth

import (
	"context"
	"fmt"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/setup"
	"github.com/hangar-project/hangar/internal/store"
)

func secretsPurpose(userID int64) string { return fmt.Sprint("setup secrets 1 ", userID) }

// wholeSetup returns an account's Setup with those of its secrets that we can open.
func (s *Service) wholeSetup(userID int64, a *store.Account) protocol.Setup {
	var secrets map[string]string
	s.Keys.Open(secretsPurpose(userID), a.Secrets, &secrets)
	return setup.Join(a.Setup, secrets)
}

func (s *Service) resealSetup(userID int64, a *store.Account) {
	var secrets map[string]string
	if _, old := s.Keys.Open(secretsPurpose(userID), a.Secrets, &secrets); old {
		a.Secrets = s.Keys.Seal(secretsPurpose(userID), secrets)
	}
}

// Setup returns the caller's Setup without the values of its secrets.
func (s *Service) Setup(ctx context.Context, c *Caller) (protocol.Setup, error) {
	account, err := s.Account(ctx, c)
	shown, _ := setup.Split(s.wholeSetup(c.User.ID, &account))
	return shown, err
}

// ChangeSetup makes a change, and returns what Setup then would.
func (s *Service) ChangeSetup(ctx context.Context, c *Caller, change protocol.SetupChange) (protocol.Setup, error) {
	account, err := s.Update(ctx, c, func(a *store.Account) error {
		changed, err := setup.Apply(s.wholeSetup(c.User.ID, a), change)
		if err != nil {
			return err
		}
		shown, secrets := setup.Split(changed)
		a.Setup, a.Secrets = shown, s.Keys.Seal(secretsPurpose(c.User.ID), secrets)
		return nil
	})
	return account.Setup, err
}
