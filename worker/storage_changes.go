package worker

import (
	"net/http"
	"strconv"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
)

// How the store learns that it should look at storage again: the functions say so, or a tab comes back.

// watched reports whether any of the user's tabs is on a screen.
func (u *user) watched() (yes bool) {
	u.eachSocket(func(s *socket) { yes = yes || !s.hidden.Load() })
	return yes
}

// serveChanged hears from the functions that someone else has changed a user's stored sessions.
func (w *Worker) serveChanged(rw http.ResponseWriter, r *http.Request) {
	if !config.KeyMatches(r.Header.Get(protocol.WorkerKeyHeader), w.Config.WorkerKey) {
		refuse(rw, http.StatusUnauthorized, protocol.Errorf(protocol.CodeSignedOut, "This needs HANGAR_WORKER_KEY."))
		return
	}
	w.eachUser(func(u *user) {
		if strconv.FormatInt(u.id, 10) == r.PathValue("user") {
			u.store.Announce()
		}
	})
	rw.WriteHeader(http.StatusNoContent)
}

// pong answers a ping, which says whether its tab is on a screen.
func (s *socket) pong(args protocol.PingArgs) (any, error) {
	if s.hidden.Swap(args.Hidden) && !args.Hidden {
		s.user.store.Recheck()
	}
	return nil, nil
}
