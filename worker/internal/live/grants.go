package live

import (
	"cmp"
	"slices"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Grants lists what the user has allowed for the rest of a session, in all their sessions.
func (p *Pool) Grants() (all []protocol.Grant) {
	for _, granted := range p.grants.Range {
		all = append(all, granted.(protocol.Grant))
	}
	slices.SortFunc(all, func(a, b protocol.Grant) int {
		return cmp.Or(cmp.Compare(a.Title, b.Title), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.ID, b.ID))
	})
	return all
}

// Revoke has the agent ask again, from its next request on.
func (p *Pool) Revoke(id string) {
	for key, granted := range p.grants.Range {
		if granted.(protocol.Grant).ID == id {
			p.grants.Delete(key)
		}
	}
}

func (s *Session) grant(a *approval) {
	subject := cmp.Or(a.Command, a.Path, a.Title)
	if a.Kind == "url" {
		subject = a.Detail
	}
	s.pool.grants.Store(grant{s.id, a.scope}, protocol.Grant{ID: a.ID, Kind: a.Kind, Subject: subject, Title: s.disk.title})
}
