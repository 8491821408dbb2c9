package functions

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/store"
)

func (s *Server) sessions(r *request) *store.Sessions {
	return r.mine.Sessions(s.cfg.StorageQuota, s.now)
}

func (s *Server) syncAccount(r *request, _ struct{}, _ []byte) (any, []byte, error) {
	return r.caller.User, nil, nil
}

func (s *Server) syncRead(r *request, ranges []protocol.Range, _ []byte) (any, []byte, error) {
	return s.sessions(r).Read(r.Context(), ranges)
}

func (s *Server) syncPack(r *request, upload protocol.PackUpload, data []byte) (any, []byte, error) {
	return nil, nil, s.sessions(r).Upload(r.Context(), upload, data)
}

func (s *Server) syncCommit(r *request, batch protocol.Batch, data []byte) (any, []byte, error) {
	results, err := s.sessions(r).Commit(r.Context(), batch, data)
	return results, nil, err
}

// relay serves a method of the store that neither takes nor returns data.
func (s *Server) relay[In, Out any](method func(*store.Sessions, context.Context, In) (Out, error)) func(http.ResponseWriter, *request) error {
	return s.framed(func(r *request, in In, _ []byte) (any, []byte, error) {
		out, err := method(s.sessions(r), r.Context(), in)
		return out, nil, err
	})
}

// framed reads and writes each body whole, so it needs neither a Flusher nor a Content-Length, which Lambda lacks.
func (s *Server) framed[In any](serve func(*request, In, []byte) (any, []byte, error)) func(http.ResponseWriter, *request) error {
	return func(w http.ResponseWriter, r *request) error {
		body, err := r.body(protocol.MaxSyncBodyBytes)
		if err != nil {
			return err
		}
		var message json.RawMessage
		data, err := s.frames.Decode(body, &message)
		if errors.Is(err, frame.ErrTooLarge) {
			return protocol.Errorf(protocol.CodeLimit, "Split the request: %v.", err)
		}
		if err != nil {
			return protocol.Errorf(protocol.CodeInvalid, "The request cannot be read: %v.", err)
		}
		var in In
		if err := decodeJSON(message, &in); err != nil {
			return err
		}
		out, data, err := serve(r, in, data)
		if err == nil {
			body, err = s.frames.Encode(out, data)
		}
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", frame.ContentType)
		_, err = w.Write(body)
		return err
	}
}
