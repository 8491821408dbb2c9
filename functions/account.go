package functions

import (
	"archive/zip"
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/hangar-project/hangar/internal/auth"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/store"
)

func (s *Server) settings(r *request) (protocol.Settings, error) {
	account, err := s.auth.Account(r.Context(), r.caller)
	if account.ID == "" {
		return auth.DefaultSettings(), err
	}
	return account.Settings, err
}

func (s *Server) getSettings(w http.ResponseWriter, r *request) error {
	settings, err := s.settings(r)
	if err != nil {
		return err
	}
	return writeJSON(w, settings)
}

func (s *Server) patchSettings(w http.ResponseWriter, r *request) error {
	var patch json.RawMessage
	if err := r.json(maxSmallBody, &patch); err != nil {
		return err
	}
	account, err := s.auth.Update(r.Context(), r.caller, func(a *store.Account) error {
		decoder := json.NewDecoder(strings.NewReader(string(patch)))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&a.Settings); err != nil {
			return protocol.Errorf(protocol.CodeInvalid, "These are not valid settings: %v.", err)
		}
		return checkSettings(a.Settings)
	})
	if err != nil {
		return err
	}
	return writeJSON(w, account.Settings)
}

func checkSettings(settings protocol.Settings) error {
	const maxBytes = 4096
	if !slices.Contains([]string{"system", "dark", "light"}, settings.Theme) {
		return protocol.Errorf(protocol.CodeInvalid, "The theme must be system, dark or light.")
	}
	for name, value := range map[string]string{"model": settings.Model, "effort": settings.Effort, "cwd": settings.Cwd} {
		if len(value) > maxBytes || strings.ContainsFunc(value, unicode.IsControl) {
			return protocol.Errorf(protocol.CodeInvalid, "The setting %s must be one line of at most %d bytes.", name, maxBytes)
		}
	}
	return nil
}

func (s *Server) listDevices(w http.ResponseWriter, r *request) error {
	devices, err := s.auth.Devices(r.Context(), r.caller)
	if err != nil {
		return err
	}
	return writeJSON(w, protocol.Devices{Devices: devices})
}

func (s *Server) revokeDevice(w http.ResponseWriter, r *request) error {
	if err := s.auth.SignOut(r.Context(), r.caller, r.PathValue("id")); err != nil {
		return err
	}
	return noContent(w)
}

func (s *Server) exportAccount(w http.ResponseWriter, r *request) error {
	settings, err := s.settings(r)
	if err != nil {
		return err
	}
	devices, err := s.auth.Devices(r.Context(), r.caller)
	if err != nil {
		return err
	}
	setup, err := s.auth.Setup(r.Context(), r.caller)
	if err != nil {
		return err
	}
	account, err := json.MarshalIndent(map[string]any{"format": 1, "user": r.caller.User, "settings": settings, "setup": setup, "devices": devices}, "", "  ")
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/zip")
	w.Header().Set("Content-Disposition", `attachment; filename="hangar-export.zip"`)
	archive := zip.NewWriter(w)
	file, err := archive.CreateHeader(&zip.FileHeader{Name: "account.json", Modified: s.now()})
	if err != nil {
		return err
	}
	if _, err := file.Write(account); err != nil {
		return err
	}
	err = s.sessions(r).Export(r.Context(), func(name string) (io.Writer, error) {
		return archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: s.now()})
	})
	if err != nil {
		return err
	}
	return archive.Close()
}

func (s *Server) deleteAccount(w http.ResponseWriter, r *request) error {
	if err := s.auth.Erase(r.Context(), r.caller); err != nil {
		return err
	}
	s.clearCookie(w, sessionCookie)
	return noContent(w)
}
