package functions

import (
	"net/http"
	"time"

	"github.com/hangar-project/hangar/internal/auth"
)

const (
	sessionCookie    = "hangar"
	deviceFlowCookie = "hangar_device"
	webFlowCookie    = "hangar_oauth"
)

// cookieName includes the name of a secret. Cookies ignore ports, so two servers on localhost would
// otherwise sign each other's users out.
func (s *Server) cookieName(kind, secretName string) string {
	if s.secure() {
		kind = "__Host-" + kind
	}
	return kind + "_" + secretName
}

func (s *Server) cookie(r *request, kind string) string {
	for _, secretName := range s.auth.Keys.Names {
		if cookie, err := r.Cookie(s.cookieName(kind, secretName)); err == nil {
			return cookie.Value
		}
	}
	return ""
}

func (s *Server) setCookie(w http.ResponseWriter, kind, value string, life time.Duration) {
	http.SetCookie(w, &http.Cookie{
		Name: s.cookieName(kind, s.auth.Keys.Names[0]), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: s.secure(), SameSite: http.SameSiteLaxMode,
	})
}

func (s *Server) clearCookie(w http.ResponseWriter, kind string) {
	s.setCookie(w, kind, "", -time.Second)
}

func (s *Server) setSessionCookie(w http.ResponseWriter, caller *auth.Caller) {
	s.setCookie(w, sessionCookie, s.auth.Cookie(caller), s.cfg.TokenMaxAge)
}
