package worker

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
)

// functions is the worker's line to the functions, which alone know who may enter.
type functions struct{ *client.Client }

func newFunctions(c *config.Server) functions {
	f := functions{client.New(c.FunctionsURL, nil)}
	f.WorkerKey = c.WorkerKey
	return f
}

func (f functions) redeem(ctx context.Context, redeem protocol.Redeem) (access protocol.Access, err error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	err = f.JSON(ctx, http.MethodPost, "/api/worker/redeem", redeem, &access)
	return access, err
}

func (f functions) renew(ctx context.Context, renew protocol.Renew) (access protocol.Access, err error) {
	err = f.JSON(ctx, http.MethodPost, "/api/worker/renew", renew, &access)
	return access, err
}

func (w *Worker) refuseTicket(rw http.ResponseWriter, err error) {
	if status := client.Status(err); status != 0 {
		w.metrics.count("refusal")
		refuse(rw, status, err)
		return
	}
	w.Log.Warn("a ticket could not be checked", "error", err)
	refuse(rw, http.StatusServiceUnavailable, err)
}

func refuse(rw http.ResponseWriter, status int, err error) {
	shown, ok := errors.AsType[*protocol.Error](err)
	if !ok {
		shown = protocol.Errorf(protocol.CodeUnavailable, "The worker cannot do that right now. Try again in a moment.")
	}
	rw.Header().Set("Content-Type", "application/json")
	rw.WriteHeader(status)
	_, _ = rw.Write(encode(shown)) // The client has gone.
}
