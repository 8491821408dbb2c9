package store

import (
	"context"
	"maps"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	leaseTime = protocol.LeaseSeconds * time.Second
	// maxLeases and maxHolderBytes bound the head.
	maxLeases      = 1000
	maxHolderBytes = 64
)

// lease stays valid past Expires until someone else uses the session. Clocks therefore decide only how
// long others wait, and never whether there are two writers.
type lease struct {
	Holder     string    `json:"holder"`
	Generation int64     `json:"generation"`
	Expires    time.Time `json:"expires"`
}

// Lease takes, renews or releases a session's lease. The session need not exist yet.
func (s *Sessions) Lease(ctx context.Context, request protocol.LeaseRequest) (protocol.Lease, error) {
	id := request.Session
	if err := checkID(id); err != nil {
		return protocol.Lease{}, err
	}
	if request.Holder == "" || len(request.Holder) > maxHolderBytes {
		return protocol.Lease{}, protocol.Errorf(protocol.CodeInvalid, "A lease needs a holder of 1 to %d bytes.", maxHolderBytes)
	}
	var granted protocol.Lease
	err := s.view(ctx, func(c *catalog) error {
		held := c.Leases[id]
		switch {
		case request.Release && held.Generation != request.Generation:
			return nil
		case request.Release:
			delete(c.Leases, id)
			return c.publish(ctx)
		case request.Generation != 0 || held.Holder != request.Holder:
			if err := c.admit(id, request.Generation); err != nil {
				return err
			}
		}
		if granted.Generation = request.Generation; granted.Generation == 0 {
			granted.Generation = c.Seq + 1
			maps.DeleteFunc(c.Leases, func(_ string, l lease) bool { return s.now().After(l.Expires) })
			if len(c.Leases) >= maxLeases {
				return protocol.Errorf(protocol.CodeLimit, "You have %d sessions running, which is the limit. Close some.", maxLeases)
			}
		}
		c.Leases[id] = lease{Holder: request.Holder, Generation: granted.Generation, Expires: s.now().Add(leaseTime)}
		return c.publish(ctx)
	})
	return granted, err
}

// admit decides whether a writer with that generation, or with none, may change a session. It extends
// the writer's own lease and ends an expired one, as of the next publish.
func (c *catalog) admit(id string, generation int64) error {
	held, now := c.Leases[id], c.sessions.now()
	switch {
	case generation != 0 && generation != held.Generation:
		return protocol.Errorf(protocol.CodeLeaseLost, "The lease of session %s has ended. Take it again.", id)
	case generation != 0:
		held.Expires = now.Add(leaseTime)
		c.Leases[id] = held
	case now.Before(held.Expires):
		return protocol.Errorf(protocol.CodeLeased, "Session %s is running on the server. Try again once it is idle there.", id)
	default:
		delete(c.Leases, id)
	}
	return nil
}

func (c *catalog) holders() map[string]string {
	holders := map[string]string{}
	for id, held := range c.Leases {
		if c.sessions.now().Before(held.Expires) {
			holders[id] = held.Holder
		}
	}
	return holders
}
