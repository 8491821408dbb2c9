package worker

import (
	"cmp"
	"slices"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/toolkit"
)

// setup returns what the functions last said. Every prompt asks them first.
func (u *user) setup() protocol.Setup {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.access.Setup
}

func (s *socket) reloadSetup(struct{}) (any, error) {
	s.user.reload(s.ctx)
	return nil, nil
}

func (s *socket) workingDirectory(path string) (string, error) {
	return s.user.box.Resolve(cmp.Or(path, s.user.box.Start))
}

func (s *socket) inventory(args protocol.DirectoriesArgs) (protocol.Inventory, error) {
	cwd, err := s.workingDirectory(args.Path)
	if err != nil {
		return protocol.Inventory{}, err
	}
	return s.user.runtime.Inventory(s.ctx, cwd)
}

func (s *socket) promptFiles(args protocol.DirectoriesArgs) (protocol.PromptFiles, error) {
	cwd, err := s.workingDirectory(args.Path)
	if err != nil {
		return protocol.PromptFiles{}, err
	}
	return protocol.PromptFiles{Files: s.user.runtime.PromptFiles(cwd)}, nil
}

func (s *socket) serverStatus(args protocol.SessionArgs) (protocol.ServerStatuses, error) {
	return protocol.ServerStatuses{Servers: s.user.pool.Servers(args.Session)}, nil
}

// stillSignedIn is for a request that acts like a change, but is too slow to hold up those behind it.
func (s *socket) stillSignedIn() error {
	s.user.recheck(s.ctx)
	return s.ctx.Err()
}

func (s *socket) testServer(args protocol.TestArgs) (protocol.ServerStatus, error) {
	cwd, err := s.workingDirectory(args.Path)
	if err := cmp.Or(err, s.stillSignedIn()); err != nil {
		return protocol.ServerStatus{}, err
	}
	return s.user.runtime.TestServer(s.ctx, cwd, args.Name)
}

func (s *socket) testWebhook(args protocol.TestArgs) (protocol.WebhookReply, error) {
	if err := s.stillSignedIn(); err != nil {
		return protocol.WebhookReply{}, err
	}
	hooks := s.user.setup().Webhooks
	at := slices.IndexFunc(hooks, func(hook protocol.Webhook) bool { return hook.Name == args.Name })
	if at < 0 {
		return protocol.WebhookReply{}, protocol.Errorf(protocol.CodeNotFound, "There is no webhook named %.60q.", args.Name)
	}
	return toolkit.Call(s.ctx, s.user.box.Egress, hooks[at], args.Arguments)
}

func (s *socket) grants(struct{}) (protocol.Grants, error) {
	return protocol.Grants{Grants: s.user.pool.Grants()}, nil
}

func (s *socket) revoke(grant protocol.Grant) (any, error) {
	s.user.pool.Revoke(grant.ID)
	return nil, nil
}
