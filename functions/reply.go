package functions

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"strconv"
	"time"

	"github.com/hangar-project/hangar/internal/github"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/store"
)

// handler adapts a route: it guards it, shows its error's message and logs the cause.
func (s *Server) handler(route route) http.HandlerFunc {
	return func(w http.ResponseWriter, httpRequest *http.Request) {
		started, r, out := time.Now(), &request{Request: httpRequest, connection: http.NewResponseController(w)}, &recorder{ResponseWriter: w}
		defer func() { s.metrics.record(route.pattern, cmp.Or(out.status, http.StatusOK), time.Since(started)) }()
		err := s.serve(route, out, r)
		if err == nil {
			return
		}
		status, body := describe(err)
		s.logFailure(route, r, status, err)
		if out.status != 0 {
			panic(http.ErrAbortHandler) // half a reply must not pass for a whole one
		}
		if limit, ok := errors.AsType[*limitError](err); ok {
			w.Header().Set("Retry-After", strconv.Itoa(limit.seconds()))
		}
		w.Header().Del("Content-Disposition")
		w.Header().Set("Content-Type", "application/json")
		out.WriteHeader(status)
		_ = json.NewEncoder(out).Encode(body)
	}
}

// serve turns a panic into an error, because Lambda's adapter would let it end the process.
func (s *Server) serve(route route, w http.ResponseWriter, r *request) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	if err := s.guard(route.access, r); err != nil {
		return err
	}
	return route.handle(w, r)
}

func describe(err error) (int, *protocol.Error) {
	if limit, ok := errors.AsType[*limitError](err); ok {
		return http.StatusTooManyRequests, protocol.Errorf(protocol.CodeLimit, "%s", limit)
	}
	body, ok := errors.AsType[*protocol.Error](err)
	switch {
	case ok:
	case errors.Is(err, github.ErrUnavailable):
		body = protocol.Errorf(protocol.CodeUnavailable, "GitHub is not answering. Try again in a moment.")
	case errors.Is(err, store.ErrBusy):
		body = protocol.Errorf(protocol.CodeUnavailable, "Too many changes arrived at once. Try again.")
	default:
		body = protocol.Errorf(protocol.CodeInternal, "The server failed. Try again; the cause is in its log.")
	}
	return body.Code.Status(), body
}

// logFailure names the route and never the address, whose query may hold a code.
func (s *Server) logFailure(route route, r *request, status int, err error) {
	log := s.log.With("route", route.pattern, "status", status, "client", s.clientAddress(r.Request))
	if r.caller != nil {
		log = log.With("user", r.caller.User.ID)
	}
	switch {
	case r.Context().Err() != nil:
	case status >= http.StatusInternalServerError:
		log.Error("request failed", "error", err)
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		log.Info("security", "event", "refusal")
	case status == http.StatusTooManyRequests || status == http.StatusRequestEntityTooLarge:
		log.Info("security", "event", "limit")
	}
}

// recorder notes the status of a reply.
type recorder struct {
	http.ResponseWriter
	status int
}

func (r *recorder) WriteHeader(status int) {
	r.status = status
	r.ResponseWriter.WriteHeader(status)
}

func (r *recorder) Write(p []byte) (int, error) {
	r.status = cmp.Or(r.status, http.StatusOK)
	return r.ResponseWriter.Write(p)
}

func (r *recorder) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func notFound(http.ResponseWriter, *request) error {
	return protocol.Errorf(protocol.CodeNotFound, "There is nothing at this address for this method.")
}

func writeJSON(w http.ResponseWriter, value any) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(value)
}

func noContent(w http.ResponseWriter) error {
	w.WriteHeader(http.StatusNoContent)
	return nil
}
