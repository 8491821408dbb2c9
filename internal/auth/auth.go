// Package auth decides who a caller is and whether they may enter. It knows no HTTP handlers.
// Everything that correctness depends on is in the store, so any instance can answer any request.
package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/github"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/store"
)

// Service is safe for many goroutines. Its refusals are *protocol.Error.
type Service struct {
	Keys *Keys

	cfg    *config.Server
	store  *store.Store
	github *github.Client
	log    *slog.Logger
	now    func() time.Time
	// rules names the access rules, so that a change to them takes effect at once.
	rules    string
	verdicts verdicts
}

// New returns the service. It does no I/O.
func New(cfg *config.Server, st *store.Store, gh *github.Client, log *slog.Logger, now func() time.Time) (*Service, error) {
	if cfg.Secret == "" {
		return nil, errors.New("there is no secret to sign with: set SESSION_SECRET")
	}
	secrets := []string{cfg.Secret}
	if cfg.PreviousSecret != "" {
		secrets = append(secrets, cfg.PreviousSecret)
	}
	keys, err := newKeys(secrets, now)
	rules := sha256.Sum256(fmt.Append(nil, cfg.AllowedUsers, cfg.AllowedOrgs))
	return &Service{Keys: keys, cfg: cfg, store: st, github: gh, log: log, now: now, rules: fmt.Sprintf("%x", rules[:8])}, err
}

// Caller is a user who has proved who they are.
type Caller struct {
	User protocol.User
	// Device is the id of a signed-in browser, and empty for a command or a worker.
	Device string

	// account is nil until it has been read.
	account *store.Account
	// bearer is the GitHub token that a command came with.
	bearer string
	// renewing is set for a worker that will get a new grant, and unstored is the token that this has to carry.
	renewing bool
	unstored string
}

func newCaller(userID int64, device string, account store.Account) *Caller {
	return &Caller{User: protocol.User{ID: userID, Login: cmp.Or(account.Login, "owner")}, Device: device, account: &account}
}

func signedOut(message string) error { return protocol.Errorf(protocol.CodeSignedOut, "%s", message) }

func errSignedOut() error { return signedOut("You are signed out. Sign in again.") }

// load returns the caller that a verified token names. One data folder may serve both modes in turn,
// and a token of the one must not work in the other.
func (s *Service) load(ctx context.Context, c claims) (*Caller, error) {
	if s.cfg.Team == (c.User == protocol.OwnerID) {
		return nil, errSignedOut()
	}
	account, err := s.store.For(c.User).Account(ctx)
	if err == nil && c.Unstored != "" && s.follows(c.User, c.Unstored, &account) {
		account, err = s.storeToken(ctx, c.User, c.Unstored)
	}
	if err != nil {
		return nil, err
	}
	if c.Device != "" && !s.signedIn(&account, c.Device) {
		return nil, errSignedOut()
	}
	return newCaller(c.User, c.Device, account), nil
}

func (s *Service) signedIn(account *store.Account, device string) bool {
	return slices.ContainsFunc(account.Devices, func(d store.Device) bool { return d.ID == device && !s.expired(d) })
}

func (s *Service) expired(d store.Device) bool { return s.now().Sub(d.SignedIn) >= s.cfg.TokenMaxAge }

// Account returns the caller's account, which is zero for someone who has only ever synced.
func (s *Service) Account(ctx context.Context, c *Caller) (store.Account, error) {
	if c.account == nil {
		account, err := s.store.For(c.User.ID).Account(ctx)
		if err != nil {
			return account, err
		}
		c.account = &account
	}
	return *c.account, nil
}

// Update changes the caller's account, and creates it if need be. change must be safe to repeat.
func (s *Service) Update(ctx context.Context, c *Caller, change func(*store.Account) error) (store.Account, error) {
	account, err := s.store.For(c.User.ID).UpdateAccount(ctx, func(a *store.Account) error {
		if a.ID != "" {
			return change(a)
		}
		if c.account != nil && c.account.ID != "" {
			return errSignedOut() // it was deleted during this request, and must stay so
		}
		a.ID, a.Epoch, a.Login = rand.Text(), rand.Text(), c.User.Login
		a.Settings = DefaultSettings()
		if err := change(a); err != nil {
			return err
		}
		return s.store.Enrol(ctx, a.ID, c.User.ID)
	})
	if err == nil {
		c.account, c.User.Login = &account, cmp.Or(account.Login, c.User.Login)
	}
	return account, err
}

// Erase deletes everything stored for the caller.
func (s *Service) Erase(ctx context.Context, c *Caller) error {
	// The grants end first, so that the worker stops writing.
	if _, err := s.Update(ctx, c, func(a *store.Account) error { a.Epoch = rand.Text(); return nil }); err != nil {
		return err
	}
	if err := s.store.For(c.User.ID).Erase(ctx); err != nil {
		return err
	}
	s.event("delete", c.User)
	return s.store.Withdraw(ctx, c.User.ID)
}

// event logs a security event. Its details are never a secret or a user's text.
func (s *Service) event(name string, user protocol.User, details ...any) {
	s.log.With(details...).Info("security", "event", name, "user", user.ID, "login", user.Login)
}

// DefaultSettings are those of a user who has changed none.
func DefaultSettings() protocol.Settings { return protocol.Settings{Theme: "system"} }
