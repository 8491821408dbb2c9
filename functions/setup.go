package functions

import (
	"net/http"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/setup"
)

func (s *Server) getSetup(w http.ResponseWriter, r *request) error {
	shown, err := s.auth.Setup(r.Context(), r.caller)
	if err != nil {
		return err
	}
	return writeJSON(w, shown)
}

func (s *Server) changeSetup(w http.ResponseWriter, r *request) error {
	var change protocol.SetupChange
	if err := r.json(maxSmallBody, &change); err != nil {
		return err
	}
	if s.cfg.Team {
		if err := setup.RequireHTTPS(change); err != nil {
			return err
		}
	}
	changed, err := s.auth.ChangeSetup(r.Context(), r.caller, change)
	if err != nil {
		return err
	}
	return writeJSON(w, changed)
}
