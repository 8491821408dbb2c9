package auth

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hangar-project/hangar/internal/github"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/store"
)

const (
	ticketLife = time.Minute
	// grantLife lets a worker sit out a long outage. Revoking a grant does not wait for it.
	grantLife = 7 * 24 * time.Hour
)

// Ticket returns a ticket for the caller's worker. For a browser it writes nothing.
func (s *Service) Ticket(ctx context.Context, c *Caller) (*protocol.Ticket, error) {
	if c.Device == "" {
		if _, err := s.Update(ctx, c, func(a *store.Account) error { s.borrow(c, a); return nil }); err != nil {
			return nil, err
		}
	}
	worker, err := s.Worker(ctx, c.User.ID)
	if err != nil {
		return nil, err
	}
	ticket := s.Keys.sign(kindTicket, claims{User: c.User.ID, Device: c.Device, Epoch: c.account.Epoch, Worker: worker}, ticketLife)
	return &protocol.Ticket{Ticket: ticket, Worker: worker}, nil
}

// borrow keeps a command's token for the agent, if the user has no token from a sign-in and the worker has no
// login of its own to fall back on.
func (s *Service) borrow(c *Caller, a *store.Account) {
	if c.bearer == "" || (!s.cfg.Team && len(s.cfg.WorkerURLs) == 0) {
		return
	}
	stored := s.openToken(c.User.ID, a.GitHub.Sealed).Access
	if stored == "" || (a.GitHub.Borrowed && stored != c.bearer) {
		a.Login, a.GitHub = c.User.Login, s.newLogin(c.User.ID, github.Token{Access: c.bearer})
		a.GitHub.Borrowed = true
	}
}

// Worker picks the worker that is bound to the user, or else one by rendezvous hashing, so that adding or
// removing a worker moves only the users that it gains or loses. "" is the worker in this process.
func (s *Service) Worker(ctx context.Context, userID int64) (string, error) {
	var bound map[string]int64
	if s.cfg.Team {
		var err error
		if bound, err = s.store.BoundWorkers(ctx); err != nil {
			return "", err
		}
	}
	workers := s.cfg.WorkerURLs
	if len(workers) == 0 {
		workers = []string{""}
	}
	var best string
	var bestScore []byte
	for _, worker := range workers {
		user, taken := bound[worker]
		if user == userID {
			return worker, nil
		}
		if score := sha256.Sum256(fmt.Appendf(nil, "%s %d", worker, userID)); !taken && slices.Compare(score[:], bestScore) > 0 {
			best, bestScore = worker, score[:]
		}
	}
	if bestScore == nil {
		return "", protocol.Errorf(protocol.CodeUnavailable,
			"Every worker here can serve only one user, and all are taken. Ask the operator to add a worker to HANGAR_WORKER_URLS, or to let workers change uid.")
	}
	return best, nil
}

// Redeem spends a ticket. In team mode it always asks GitHub about the user.
func (s *Service) Redeem(ctx context.Context, req protocol.Redeem) (*protocol.Access, error) {
	bad := signedOut("This ticket has expired or was already used. Get a new one.")
	claims, ok := s.Keys.verify(kindTicket, req.Ticket)
	if !ok || (req.Worker != "" && req.Worker != claims.Worker) {
		return nil, bad
	}
	if ours := s.cfg.GitHub.ServerURL; req.GitHub != "" && req.GitHub != ours {
		s.log.Error("a worker was refused, because its GITHUB_SERVER_URL differs", "worker", claims.Worker, "theirs", req.GitHub, "ours", ours)
		return nil, protocol.Errorf(protocol.CodeInvalid, "This worker would send your token to %s. Its operator has to set GITHUB_SERVER_URL=%s on it.", req.GitHub, ours)
	}
	c, err := s.load(ctx, claims)
	if err != nil {
		return nil, err
	}
	if c.account.Epoch != claims.Epoch {
		return nil, bad
	}
	if err := s.store.For(c.User.ID).SpendTicket(ctx, claims.ID, s.now(), claims.ExpiresAt.Time); errors.Is(err, store.ErrSpent) {
		return nil, bad
	} else if err != nil {
		return nil, err
	}
	if err := s.confirm(ctx, c, s.cfg.Team); err != nil {
		return nil, err
	}
	if req.Solo && s.cfg.Team {
		if user, err := s.store.BindWorker(ctx, claims.Worker, c.User.ID); err != nil {
			return nil, err
		} else if user != c.User.ID {
			return nil, protocol.Errorf(protocol.CodeConflict, "This worker serves another user. Connect again to get a free one.")
		}
	}
	return s.access(c), nil
}

// ByGrant returns the user that a worker acts for. It never asks GitHub, so saving goes on during an outage.
func (s *Service) ByGrant(ctx context.Context, grant string) (*Caller, error) {
	claims, ok := s.Keys.verify(kindGrant, grant)
	if !ok {
		return nil, errSignedOut()
	}
	c, err := s.load(ctx, claims)
	switch {
	case err != nil:
		return nil, err
	case c.account.ID != claims.Account:
		return nil, protocol.Errorf(protocol.CodeDeleted, "Your data on this server was deleted.")
	case c.account.Epoch != claims.Epoch:
		return nil, errSignedOut()
	}
	return c, nil
}

// Renew returns a fresh Access. It is one read, unless a check or a refresh is due.
func (s *Service) Renew(ctx context.Context, req protocol.Renew) (*protocol.Access, error) {
	c, err := s.ByGrant(ctx, req.Grant)
	if err != nil {
		return nil, err
	}
	c.renewing = true
	if err = s.Recheck(ctx, c); c.unstored != "" {
		err = nil // The old token is dead, and the grant may become the only copy of the new one.
	}
	access := s.access(c)
	access.SignedOut = slices.DeleteFunc(req.Devices, func(device string) bool { return device == "" || s.signedIn(c.account, device) })
	// An outage of GitHub's must not keep a lost phone connected.
	if err != nil && (len(access.SignedOut) == 0 || !errors.Is(err, github.ErrUnavailable)) {
		return nil, err
	}
	return access, nil
}

func (s *Service) access(c *Caller) *protocol.Access {
	return &protocol.Access{
		User:        c.User,
		Account:     c.account.ID,
		Device:      c.Device,
		GitHubToken: s.token(c).Access,
		Grant:       s.Keys.sign(kindGrant, claims{User: c.User.ID, Account: c.account.ID, Epoch: c.account.Epoch, Unstored: c.unstored}, grantLife),
		Settings:    c.account.Settings,
		Setup:       s.wholeSetup(c.User.ID, c.account),
	}
}
