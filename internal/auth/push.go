package auth

import (
	"context"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/push"
	"github.com/hangar-project/hangar/internal/store"
)

const pushPurpose = "push identity 1"

// PushIdentity returns the server's Web Push keys, and moves them to the current secret. The first call makes
// them, and so does the first after the secret was replaced; browsers then subscribe again.
func (s *Service) PushIdentity(ctx context.Context) (id push.Identity, err error) {
	err = s.store.UpdatePushIdentity(ctx, func(sealed *string) (err error) {
		ok, old := s.Keys.Open(pushPurpose, *sealed, &id)
		if !ok {
			id, err = push.NewIdentity()
		}
		if !ok || old {
			*sealed = s.Keys.Seal(pushPurpose, id)
		}
		return err
	})
	return id, err
}

// Subscriber is a browser that is notified.
type Subscriber struct {
	protocol.PushSubscription
	// Expired is set if it has to sign in again.
	Expired bool
}

// Subscribers returns the caller's, by device.
func (s *Service) Subscribers(ctx context.Context, c *Caller) (map[string]Subscriber, error) {
	account, err := s.Account(ctx, c)
	subscribers := map[string]Subscriber{}
	for _, d := range account.Devices {
		if d.Push.Endpoint != "" && !s.gone(d) {
			subscribers[d.ID] = Subscriber{PushSubscription: d.Push, Expired: s.expired(d)}
		}
	}
	return subscribers, err
}

// Subscribe sets the calling browser's subscription, in place of the endpoint that it had. The zero value removes it.
func (s *Service) Subscribe(ctx context.Context, c *Caller, subscription protocol.PushSubscription, had string) error {
	return s.changeDevices(ctx, c, func(d *store.Device) {
		switch {
		case d.ID == c.Device:
			d.Push = subscription
		case d.Push.Endpoint == subscription.Endpoint, d.Push.Endpoint == had: // The same browser, under an earlier sign-in.
			d.Push = protocol.PushSubscription{}
		}
	})
}

// DropSubscription removes a subscription that has ended, and not one that has replaced it meanwhile.
func (s *Service) DropSubscription(ctx context.Context, c *Caller, ended protocol.PushSubscription) error {
	return s.changeDevices(ctx, c, func(d *store.Device) {
		if d.Push == ended {
			d.Push = protocol.PushSubscription{}
		}
	})
}

func (s *Service) changeDevices(ctx context.Context, c *Caller, change func(*store.Device)) error {
	_, err := s.Update(ctx, c, func(a *store.Account) error {
		for i := range a.Devices {
			change(&a.Devices[i])
		}
		return nil
	})
	return err
}
