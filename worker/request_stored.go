package worker

import (
	"context"
	"encoding/json"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/saving"
)

// runStored runs a request. The session that it names is fetched first, and saved after a change.
func (s *socket) runStored(op op, request protocol.Request) (result any, err error) {
	var target protocol.WatchArgs
	_ = json.Unmarshal(request.Args, &target) // The request itself refuses bad arguments.
	id, store := target.Session, s.user.store
	switch request.Op {
	case protocol.OpWatch, protocol.OpResolve, protocol.OpDelete:
		return op.run(s, request.Args)
	case protocol.OpPreview:
		err = store.Glance(s.ctx, id)
	default:
		err = s.await(s.ctx, store.Bring(id, target.New != nil || request.Op == protocol.OpConfigure))
	}
	if err == nil {
		result, err = op.run(s, request.Args)
	}
	// A worker in a cloud may lose its disk with its process, so only storage can vouch for a prompt. The turn does not wait.
	if c := s.user.worker.Config; err == nil && request.Op == protocol.OpPrompt && (c.Team || c.WorkerURL != "") {
		store.Save(id)
		store.Flush(s.ctx, id)
	}
	// Elsewhere a prompt is saved by its turn, and options by the next one.
	if err != nil || op.effect != changes || request.Op == protocol.OpPrompt || request.Op == protocol.OpConfigure {
		return result, err
	}
	if made, ok := result.(protocol.SessionArgs); ok {
		id = made.Session
	}
	store.Save(id)
	return result, nil
}

// await waits for a session, and tells the client of the progress if that takes a while.
func (s *socket) await(ctx context.Context, arrival *saving.Arrival) error {
	if arrival == nil {
		return nil
	}
	var told string
	defer func() {
		if told != "" {
			s.send(protocol.Message{Progress: new("")})
		}
	}()
	for ticks := time.Tick(quickFetch); ; {
		select {
		case <-arrival.Done:
			return arrival.Err
		case <-ctx.Done():
			return ctx.Err()
		case <-ticks:
			if text := arrival.Progress(); text != told {
				told = text
				s.send(protocol.Message{Progress: &text})
			}
		}
	}
}
