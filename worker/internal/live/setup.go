package live

import "github.com/hangar-project/hangar/internal/protocol"

// Servers returns the state of a session's MCP servers, without loading it.
func (p *Pool) Servers(id string) map[string]protocol.ServerStatus {
	p.mu.Lock()
	s := p.sessions[id]
	p.mu.Unlock()
	if s == nil {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.run == nil || s.run.agent == nil || s.setupChanged(s.run) {
		return nil
	}
	return s.run.agent.Servers()
}

// setupChanged reports whether the user's settings have changed since the runtime opened the session.
func (s *Session) setupChanged(r *run) bool {
	return s.pool.Runtime.Outdated(r.agent, s.wanted().Model)
}
