package functions

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/hangar-project/hangar/internal/auth"
	"github.com/hangar-project/hangar/internal/origin"
	"github.com/hangar-project/hangar/internal/protocol"
)

// welcome gives the browser its cookie. A sign-in that the cookie replaces ends, so it does not stay listed.
func (s *Server) welcome(w http.ResponseWriter, r *request, caller *auth.Caller) (*protocol.Boot, error) {
	if r.caller != nil && r.caller.Device != caller.Device {
		_ = s.auth.SignOut(r.Context(), r.caller, r.caller.Device) // failing that, it expires
	}
	r.caller = caller
	s.setSessionCookie(w, caller)
	return s.boot(r)
}

func (s *Server) redeemLink(w http.ResponseWriter, r *request) error {
	var link protocol.LinkToken
	if err := r.json(maxSmallBody, &link); err != nil {
		return err
	}
	caller, err := s.auth.SignInByLink(r.Context(), link.Token, deviceName(r))
	if err != nil {
		return err
	}
	// Other tabs of a browser that was already signed in have sockets under its sign-in, which must go on.
	if r.caller != nil {
		r.caller, caller = caller, r.caller
	}
	boot, err := s.welcome(w, r, caller)
	if err != nil {
		return err
	}
	return writeJSON(w, boot)
}

func (s *Server) canAddDevice() bool {
	base, err := url.Parse(s.cfg.BaseURL)
	return err == nil && !s.cfg.Team && !origin.Loopback(base.Hostname())
}

func (s *Server) createLink(w http.ResponseWriter, r *request) error {
	if s.cfg.Team {
		return protocol.Errorf(protocol.CodeForbidden, "On a team server, each device signs in with GitHub.")
	}
	return writeJSON(w, protocol.Link{URL: s.link(r.caller.Device)})
}

// signOut is open to visitors so that it works while GitHub is down, and twice.
func (s *Server) signOut(w http.ResponseWriter, r *request) error {
	if r.caller != nil {
		if err := s.auth.SignOut(r.Context(), r.caller, r.caller.Device); err != nil {
			return err
		}
	}
	s.clearCookie(w, sessionCookie)
	return noContent(w)
}

// deviceName describes a browser in our own words, so none of the header's text is stored.
func deviceName(r *request) string {
	first := func(fallback string, names [][2]string) string {
		for _, name := range names {
			if strings.Contains(r.UserAgent(), name[0]) {
				return name[1]
			}
		}
		return fallback
	}
	browsers := [][2]string{{"Edg", "Edge"}, {"Firefox", "Firefox"}, {"FxiOS", "Firefox"}, {"Chrome", "Chrome"}, {"CriOS", "Chrome"}, {"Safari", "Safari"}}
	systems := [][2]string{{"iPhone", "iPhone"}, {"iPad", "iPad"}, {"Android", "Android"}, {"Windows", "Windows"}, {"Macintosh", "Mac"}, {"Linux", "Linux"}}
	return first("A browser", browsers) + " on " + first("an unknown system", systems)
}
