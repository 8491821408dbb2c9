package functions

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/hangar-project/hangar/internal/auth"
	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
)

// guard lets a request through to a route or says why not, and charges it to a rate limit.
func (s *Server) guard(who access, r *request) error {
	if who == probe {
		return nil
	}
	if who == static {
		return s.origin.CheckHost(r.Request)
	}
	err := s.authenticate(who, r)
	if err != nil || (who == visitor && r.caller == nil) {
		r.caller = nil
		if err != nil && !auth.IsRefusal(err) {
			return err
		}
		return cmp.Or(s.limits.anonymous.take(s.clientAddress(r.Request), s.now()), err)
	}
	if r.caller == nil {
		return nil
	}
	r.mine = s.store.For(r.caller.User.ID)
	// The worker has a budget of its own, so that a runaway script cannot stop sessions from being saved.
	budget := strconv.FormatInt(r.caller.User.ID, 10)
	if s.fromWorker(r) {
		budget += " worker"
	}
	return s.limits.user.take(budget, s.now())
}

// fromWorker also spares a worker the check of Host: it may use an internal name, and no page has its key.
func (s *Server) fromWorker(r *request) bool {
	return config.KeyMatches(r.Header.Get(protocol.WorkerKeyHeader), s.cfg.WorkerKey)
}

func (s *Server) authenticate(who access, r *request) (err error) {
	ctx := r.Context()
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	token, bearer := strings.TrimSpace(token), strings.EqualFold(scheme, "Bearer")
	switch {
	case who == worker && s.fromWorker(r), who == operator && bearer && config.KeyMatches(token, s.cfg.OperatorKey):
		return nil
	case who == worker:
		return protocol.Errorf(protocol.CodeSignedOut, "The worker key is wrong. HANGAR_WORKER_KEY must be the same on the worker and the functions.")
	case who == operator:
		return protocol.Errorf(protocol.CodeSignedOut, "Send HANGAR_OPERATOR_KEY as a bearer token.")
	case who == personOrWorker && s.fromWorker(r):
		r.caller, err = s.auth.ByGrant(ctx, token)
		return err
	}
	// Any site may link to the page, and GitHub sends the browser back to us.
	check := s.origin.Check
	if who == visitor && (r.Method == http.MethodGet || r.Method == http.MethodHead) && !strings.HasPrefix(r.URL.Path, "/api/") {
		check = s.origin.CheckHost
	}
	if err := check(r.Request); err != nil {
		return err
	}
	switch {
	case bearer && (who == person || who == personOrWorker):
		r.caller, err = s.byBearer(r, token)
	case bearer && who == browser && s.cookie(r, sessionCookie) == "":
		err = protocol.Errorf(protocol.CodeSignedOut, "This route takes a signed-in browser's cookie, and no token.")
	case who == visitor:
		if r.caller, err = s.auth.ByCookie(ctx, s.cookie(r, sessionCookie)); auth.IsRefusal(err) {
			r.caller, err = nil, nil
		}
	case who == browser || who == person || who == personOrWorker:
		if r.caller, err = s.auth.ByCookie(ctx, s.cookie(r, sessionCookie)); err == nil {
			err = s.auth.Recheck(ctx, r.caller)
		}
	default:
		err = protocol.Errorf(protocol.CodeForbidden, "This route is closed.")
	}
	return err
}

// byBearer stops asking GitHub for an address that keeps sending bad tokens.
func (s *Server) byBearer(r *request, token string) (*auth.Caller, error) {
	var address string
	caller, err := s.auth.ByBearer(r.Context(), token, func() error {
		address = s.clientAddress(r.Request)
		return s.limits.badTokens.check(address, s.now())
	})
	if address != "" && auth.IsRefusal(err) {
		_ = s.limits.badTokens.take(address, s.now())
	}
	return caller, err
}
