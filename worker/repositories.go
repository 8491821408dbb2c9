package worker

import (
	"errors"

	"github.com/hangar-project/hangar/internal/github"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/worktree"
)

func (s *socket) repositories(struct{}) ([]protocol.Repository, error) {
	return s.lookUp(func(hub *github.Client, token string) ([]protocol.Repository, error) {
		return hub.Repositories(s.ctx, token)
	})
}

func (s *socket) branches(args protocol.RepositoryArgs) (protocol.Branches, error) {
	if err := worktree.CheckRepository(args.Repository); err != nil {
		return protocol.Branches{}, protocol.Errorf(protocol.CodeInvalid, "%v.", err)
	}
	return s.lookUp(func(hub *github.Client, token string) (protocol.Branches, error) {
		return hub.Branches(s.ctx, token, args.Repository)
	})
}

// lookUp asks GitHub as the user.
func (s *socket) lookUp[R any](ask func(hub *github.Client, token string) (R, error)) (result R, err error) {
	c, token := s.user.worker.Config, s.user.token()
	if token == "" {
		token = c.MachineToken(s.ctx)
	}
	if token == "" {
		return result, protocol.Errorf(protocol.CodeForbidden, "This server has no GitHub login. Sign in with GitHub, or run `gh auth login` on it.")
	}
	switch result, err = ask(github.New(c.GitHub), token); {
	case errors.Is(err, github.ErrBadToken):
		err = protocol.Errorf(protocol.CodeForbidden, "GitHub no longer accepts your login. Sign in again.")
	case errors.Is(err, github.ErrUnavailable):
		err = protocol.Errorf(protocol.CodeUnavailable, "GitHub is not answering. Try again in a moment.")
	}
	return result, err
}
