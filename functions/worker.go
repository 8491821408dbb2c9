package functions

import (
	"context"
	"errors"
	"net/http"

	"github.com/hangar-project/hangar/internal/protocol"
)

func (s *Server) createTicket(w http.ResponseWriter, r *request) error {
	ticket, err := s.auth.Ticket(r.Context(), r.caller)
	if err != nil {
		return err
	}
	return writeJSON(w, ticket)
}

func (s *Server) redeemTicket(w http.ResponseWriter, r *request) error {
	return giveAccess(w, r, s.auth.Redeem)
}

func (s *Server) renewGrant(w http.ResponseWriter, r *request) error {
	err := giveAccess(w, r, s.auth.Renew)
	if refusal, ok := errors.AsType[*protocol.Error](err); ok {
		if status := refusal.Code.Status(); status == http.StatusUnauthorized || status == http.StatusForbidden {
			return &protocol.Error{Code: refusal.Code, Message: refusal.Message, Revoked: true}
		}
	}
	return err
}

func giveAccess[T any](w http.ResponseWriter, r *request, decide func(context.Context, T) (*protocol.Access, error)) error {
	var proof T
	if err := r.json(maxSmallBody, &proof); err != nil {
		return err
	}
	access, err := decide(r.Context(), proof)
	if err != nil {
		return err
	}
	return writeJSON(w, access)
}
