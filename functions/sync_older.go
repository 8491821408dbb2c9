package functions

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// Limits of the API that copilot-unleashed's clients push to.
const (
	maxOlderBytes    = 50 << 20
	maxOlderSessions = 1000
)

type olderSession struct {
	ID         string `json:"id"`
	UpdatedAt  string `json:"updatedAt"`
	Title      string `json:"title"`
	Repository string `json:"repository"`
	Branch     string `json:"branch"`
}

type olderResult struct {
	ID     string `json:"id"`
	Status string `json:"status"`
	Error  string `json:"error,omitempty"`
}

func (s *Server) listOlder(w http.ResponseWriter, r *request) error {
	all, err := s.sessions(r).All(r.Context())
	if err != nil {
		return err
	}
	sessions := make([]olderSession, len(all))
	for i, one := range all {
		// That client pushes a session again for as long as this is missing, or older than its own.
		updated := cmp.Or(one.Stamp, time.UnixMilli(one.UpdatedAt).UTC().Format(home.TimeLayout))
		sessions[i] = olderSession{ID: one.ID, UpdatedAt: updated, Title: one.Title, Repository: one.Repository, Branch: one.Branch}
	}
	return writeJSON(w, map[string]any{"sessions": sessions})
}

func (s *Server) importOlder(w http.ResponseWriter, r *request) error {
	var body struct {
		Sessions []json.RawMessage `json:"sessions"`
	}
	if err := r.json(maxOlderBytes, &body); err != nil {
		return err
	}
	if body.Sessions == nil {
		return protocol.Errorf(protocol.CodeInvalid, `The body must be JSON with a "sessions" array.`)
	}
	if len(body.Sessions) > maxOlderSessions {
		return protocol.Errorf(protocol.CodeLimit, "A request may hold %d sessions. Split it.", maxOlderSessions)
	}
	results, counts := []olderResult{}, map[string]int{}
	for _, raw := range body.Sessions {
		result, err := s.importOne(r, raw)
		if err != nil {
			return err
		}
		results = append(results, result)
		counts[result.Status]++
	}
	summary := map[string]int{"created": counts["created"], "updated": counts["updated"], "errors": counts["error"]}
	return writeJSON(w, map[string]any{"results": results, "summary": summary})
}

func (s *Server) importOne(r *request, raw json.RawMessage) (olderResult, error) {
	var session struct {
		ID    string            `json:"id"`
		Files map[string]string `json:"files"`
	}
	if json.Unmarshal(raw, &session) != nil {
		return olderResult{ID: session.ID, Status: "error", Error: "A session needs an id, and files that are text."}, nil
	}
	created, err := s.sessions(r).Import(r.Context(), session.ID, session.Files)
	if refusal, ok := errors.AsType[*protocol.Error](err); ok {
		return olderResult{ID: session.ID, Status: "error", Error: refusal.Message}, nil
	}
	if created {
		return olderResult{ID: session.ID, Status: "created"}, err
	}
	return olderResult{ID: session.ID, Status: "updated"}, err
}
