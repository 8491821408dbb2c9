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

// Subscriptions returns those of the caller's signed-in browsers, by device.
func (s *Service) Subscriptions(ctx context.Context, c *Caller) (map[string]protocol.PushSubscription, error) {
	account, err := s.Account(ctx, c)
	subscriptions := map[string]protocol.PushSubscription{}
	for _, d := range account.Devices {
		if d.Push.Endpoint != "" && !s.expired(d) {
			subscriptions[d.ID] = d.Push
		}
	}
	return subscriptions, err
}

// Subscribe sets the calling browser's subscription. The zero value removes it.
func (s *Service) Subscribe(ctx context.Context, c *Caller, subscription protocol.PushSubscription) error {
	return s.changeDevices(ctx, c, func(d *store.Device) {
		switch {
		case d.ID == c.Device:
			d.Push = subscription
		case d.Push.Endpoint == subscription.Endpoint: // The same browser, before it lost its cookie.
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
