package auth

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/github"
	"github.com/hangar-project/hangar/internal/protocol"
)

var errNotAllowed = errors.New("the access rules do not admit this account")

// IsRefusal reports whether err is a verdict on a credential, and not a failure to reach one.
func IsRefusal(err error) bool {
	refusal, ok := errors.AsType[*protocol.Error](err)
	return ok && slices.Contains([]protocol.Code{protocol.CodeSignedOut, protocol.CodeForbidden, protocol.CodeDeleted}, refusal.Code)
}

// identify asks GitHub whose token this is and applies the access rules. With errNotAllowed the user is valid.
func (s *Service) identify(ctx context.Context, token string) (protocol.User, error) {
	user, err := s.github.User(ctx, token)
	if err != nil {
		return user, err
	}
	if s.cfg.Team {
		return user, s.admitMember(ctx, token, user)
	}
	return user, s.admitOwner(ctx, user)
}

func (s *Service) admitMember(ctx context.Context, token string, user protocol.User) error {
	if slices.Contains(s.cfg.AllowedUsers, strings.ToLower(user.Login)) {
		return nil
	}
	var unknown error
	for _, group := range s.cfg.AllowedOrgs {
		member, err := s.github.IsMember(ctx, token, user.Login, group)
		if member {
			return nil
		}
		unknown = cmp.Or(unknown, err)
	}
	return cmp.Or(unknown, errNotAllowed)
}

func (s *Service) admitOwner(ctx context.Context, user protocol.User) error {
	// The owner's data is not keyed by GitHub id, so the login must not pass to whoever takes it over.
	if login := strings.ToLower(user.Login); slices.Contains(s.cfg.AllowedUsers, login) {
		if pinned, err := s.store.PinOwner(ctx, login, user.ID); err != nil || pinned == user.ID {
			return err
		}
	}
	token := s.cfg.MachineToken(ctx)
	if token == "" {
		return errNotAllowed
	}
	machine, err := s.github.User(ctx, token)
	if errors.Is(err, github.ErrBadToken) || (err == nil && machine.ID != user.ID) {
		return errNotAllowed
	}
	return err
}

// local returns an admitted GitHub user as this server knows them.
func (s *Service) local(user protocol.User) protocol.User {
	if !s.cfg.Team {
		user.ID = protocol.OwnerID
	}
	return user
}

// explain puts an error of identify into words for the user.
func (s *Service) explain(user protocol.User, err error) error {
	switch {
	case errors.Is(err, github.ErrBadToken):
		return signedOut("GitHub does not accept this token. Sign in to GitHub again.")
	case !errors.Is(err, errNotAllowed):
		return err
	}
	s.event("not-allowed", user)
	if s.cfg.Team {
		return protocol.Errorf(protocol.CodeForbidden, "The GitHub account %s may not use this server. Ask its operator for access.", user.Login)
	}
	return protocol.Errorf(protocol.CodeForbidden,
		"The GitHub account %s does not own this server. If it is yours, open the link that `hangar serve` printed, or set ALLOWED_GITHUB_USERS to your login.", user.Login)
}
