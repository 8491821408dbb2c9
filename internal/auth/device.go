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

const (
	linkLife = 15 * time.Minute
	// maxDevices bounds an account. Past it, the oldest sign-in ends.
	maxDevices = 50
	// notifyFor is how long a browser is still notified after its sign-in has expired, since its agents work on.
	notifyFor = 30 * 24 * time.Hour
)

// Cookie returns the value that keeps a browser signed in. The device's record says for how long.
func (s *Service) Cookie(c *Caller) string {
	return s.Keys.sign(kindCookie, claims{User: c.User.ID, Device: c.Device}, s.cfg.TokenMaxAge+time.Second)
}

// ByCookie returns the browser that a cookie names. It costs one read, and does not ask GitHub unless the
// access rules have changed: call Recheck before giving out data.
func (s *Service) ByCookie(ctx context.Context, cookie string) (*Caller, error) {
	claims, ok := s.Keys.verify(kindCookie, cookie)
	if !ok {
		return nil, errSignedOut()
	}
	c, err := s.load(ctx, claims)
	if err == nil && c.account.GitHub.Rules != s.rules {
		err = s.Recheck(ctx, c)
	}
	return c, err
}

// Link returns a token that signs the owner in once. One that a device made dies with that device's sign-in.
func (s *Service) Link(byDevice string) string {
	return s.Keys.sign(kindLink, claims{User: protocol.OwnerID, Device: byDevice}, linkLife)
}

// SignInByLink spends a link.
func (s *Service) SignInByLink(ctx context.Context, token, deviceName string) (*Caller, error) {
	bad := signedOut("This link has expired or was already used. Get a new one from a signed-in device, or restart `hangar serve`.")
	claims, ok := s.Keys.verify(kindLink, token)
	if !ok {
		return nil, bad
	}
	c, err := s.load(ctx, claims)
	if err == nil {
		err = s.store.SpendLink(ctx, claims.ID, s.now(), claims.ExpiresAt.Time)
	}
	if errors.Is(err, store.ErrSpent) || IsRefusal(err) {
		return nil, bad
	} else if err != nil {
		return nil, err
	}
	return c, s.addDevice(ctx, c, store.Device{Name: deviceName}, nil)
}

// SignInByGitHub signs in the user of a fresh token. current is whoever the browser already is, or nil.
// A personal server's owner may connect any account for the agent to use, without making it a way in.
func (s *Service) SignInByGitHub(ctx context.Context, token github.Token, deviceName string, current *Caller) (*Caller, error) {
	user, err := s.identify(ctx, token.Access)
	attach := errors.Is(err, errNotAllowed) && current != nil && !s.cfg.Team
	if err != nil && !attach {
		return nil, s.explain(user, err)
	}
	c := &Caller{User: s.local(user)}
	keep := func(a *store.Account) {
		if !s.cfg.Team && a.Login != user.Login {
			// The earlier account's token is no longer checked, so its sign-ins could not be revoked.
			a.Devices = slices.DeleteFunc(a.Devices, func(d store.Device) bool { return d.ViaGitHub && d.ID != c.Device })
		}
		a.Login, a.GitHub = user.Login, s.newLogin(c.User.ID, token)
		a.GitHub.Attached = attach
	}
	if attach {
		c = current
		_, err := s.Update(ctx, c, func(a *store.Account) error { keep(a); return nil })
		return c, err
	}
	return c, s.addDevice(ctx, c, store.Device{Name: deviceName, ViaGitHub: true}, keep)
}

func (s *Service) addDevice(ctx context.Context, c *Caller, device store.Device, also func(*store.Account)) error {
	device.ID, device.SignedIn = rand.Text(), s.now()
	_, err := s.Update(ctx, c, func(a *store.Account) error {
		if also != nil {
			also(a)
		}
		a.Devices = append(slices.DeleteFunc(a.Devices, s.gone), device)
		a.Devices = a.Devices[max(0, len(a.Devices)-maxDevices):]
		return nil
	})
	if err == nil {
		c.Device = device.ID
		s.event("sign-in", c.User, "device", device.ID, "github", device.ViaGitHub)
	}
	return err
}

// gone reports whether a device is neither signed in nor notified.
func (s *Service) gone(d store.Device) bool {
	return s.expired(d) && (d.Push.Endpoint == "" || s.now().Sub(d.SignedIn)-s.cfg.TokenMaxAge >= notifyFor)
}

// Devices lists the caller's browsers that are signed in or notified.
func (s *Service) Devices(ctx context.Context, c *Caller) ([]protocol.Device, error) {
	account, err := s.Account(ctx, c)
	devices := []protocol.Device{}
	for _, d := range account.Devices {
		if !s.gone(d) {
			devices = append(devices, protocol.Device{
				ID: d.ID, Name: d.Name, SignedInAt: d.SignedIn.UnixMilli(), Current: d.ID == c.Device, Expired: s.expired(d),
			})
		}
	}
	return devices, err
}

// SignOut ends one of the caller's sign-ins, and its notifications. Agents that are working go on.
func (s *Service) SignOut(ctx context.Context, c *Caller, device string) error {
	_, err := s.Update(ctx, c, func(a *store.Account) error {
		if !slices.ContainsFunc(a.Devices, func(d store.Device) bool { return d.ID == device && !s.gone(d) }) {
			return protocol.Errorf(protocol.CodeNotFound, "That device is not signed in.")
		}
		a.Devices = slices.DeleteFunc(a.Devices, func(d store.Device) bool { return d.ID == device })
		return nil
	})
	if err == nil {
		s.event("sign-out", c.User, "device", device)
	}
	return err
}
