package live

import (
	"maps"
	"slices"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Halt keeps the queues of the sessions that are at work from moving on, and shows why.
func (p *Pool) Halt(why *protocol.Error) {
	p.mu.Lock()
	sessions := slices.Collect(maps.Values(p.sessions))
	p.mu.Unlock()
	for _, s := range sessions {
		s.mu.Lock()
		if s.run != nil && s.run.active() {
			s.failLocked(why)
		}
		s.unlock()
	}
}

// Rest reports whether nothing is at work. If so, no draft starts the runtime again until it is next opened.
func (p *Pool) Rest() bool {
	p.mu.Lock()
	sessions := slices.Collect(maps.Values(p.sessions))
	p.warm = nil
	p.mu.Unlock()
	return !slices.ContainsFunc(sessions, func(s *Session) bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.run != nil && s.run.active() || s.queue.moving()
	})
}
