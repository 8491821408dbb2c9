package functions

import (
	"cmp"
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	// announceTime bounds what a worker that does not answer adds to a request.
	announceTime = time.Second
	// announcePause keeps such a worker from slowing down each request of a long sync.
	announcePause = time.Minute
)

// announcer tells workers that a user's sessions have changed, so that they need hardly poll. Nothing depends on it.
type announcer struct {
	client *client.Client
	// timedOut maps a worker's address to when it last took too long.
	timedOut sync.Map
}

// announcing tells the caller's worker after a route has changed their sessions. It does so before the request
// ends, since on Lambda nothing runs after that.
func (s *Server) announcing(handle func(http.ResponseWriter, *request) error) func(http.ResponseWriter, *request) error {
	return func(w http.ResponseWriter, r *request) error {
		err := handle(w, r)
		if err == nil && !s.fromWorker(r) {
			s.announce(r.Context(), r.caller.User.ID)
		}
		return err
	}
}

func (s *Server) announce(ctx context.Context, userID int64) {
	worker := *s.announcer.client
	assigned, err := s.auth.Worker(ctx, userID)
	// A worker in this process shares its address.
	if worker.Server = cmp.Or(assigned, s.cfg.FunctionsURL); err != nil || worker.Server == "" {
		return
	}
	if at, ok := s.announcer.timedOut.Load(worker.Server); ok && s.now().Sub(at.(time.Time)) < announcePause {
		return
	}
	quick, cancel := context.WithTimeout(ctx, announceTime)
	defer cancel()
	err = worker.JSON(quick, http.MethodPost, protocol.ChangedPath+strconv.FormatInt(userID, 10), nil, nil)
	if err != nil && quick.Err() != nil && ctx.Err() == nil {
		s.announcer.timedOut.Store(worker.Server, s.now())
		s.log.Warn("a worker could not be told of a change, and will find it later", "worker", worker.Server, "error", err)
	}
}
