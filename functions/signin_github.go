package functions

import (
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/github"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	callbackPath = "/auth/github/callback"
	webFlowLife  = 10 * time.Minute
)

// flow is a sign-in under way. It travels sealed in a cookie, which ties it to the browser that began it and
// lets any instance go on with it.
type flow struct {
	Expires time.Time

	DeviceCode string
	Interval   int
	NextPoll   time.Time

	State    string
	Verifier string
	Return   string
}

func (s *Server) saveFlow(w http.ResponseWriter, kind string, f flow) {
	f.NextPoll = s.now().Add(time.Duration(f.Interval) * time.Second)
	s.setCookie(w, kind, s.auth.Keys.Seal(kind, f), f.Expires.Sub(s.now()))
}

func (s *Server) loadFlow(r *request, kind string) (f flow, err error) {
	if ok, _ := s.auth.Keys.Open(kind, s.cookie(r, kind), &f); !ok || s.now().After(f.Expires) {
		err = errFlowExpired()
	}
	return f, err
}

func errFlowExpired() error {
	return protocol.Errorf(protocol.CodeInvalid, "This sign-in has expired, or began in another browser. Start again.")
}

func explainOAuth(err error) error {
	refusal, ok := errors.AsType[*github.OAuthError](err)
	if !ok {
		return err
	}
	switch refusal.Code {
	case "access_denied":
		return protocol.Errorf(protocol.CodeForbidden, "The sign-in was cancelled on GitHub.")
	case "expired_token", "incorrect_device_code", "bad_verification_code":
		return errFlowExpired()
	default:
		return protocol.Errorf(protocol.CodeInvalid, "GitHub refused the sign-in (%s). The operator should check the OAuth app's id, secret and device flow setting.", refusal)
	}
}

func (s *Server) startDeviceFlow(w http.ResponseWriter, r *request) error {
	if s.cfg.GitHub.ClientID == "" {
		return protocol.Errorf(protocol.CodeNotFound, "GitHub sign-in is off. Set GITHUB_CLIENT_ID, or open the link that `hangar serve` printed.")
	}
	code, err := s.github.StartDevice(r.Context())
	if err != nil {
		return explainOAuth(err)
	}
	s.saveFlow(w, deviceFlowCookie, flow{DeviceCode: code.Code, Interval: code.Interval, Expires: s.now().Add(time.Duration(code.ExpiresIn) * time.Second)})
	return writeJSON(w, protocol.DeviceCode{UserCode: code.UserCode, VerificationURL: code.VerificationURL, Interval: code.Interval, ExpiresIn: code.ExpiresIn})
}

func (s *Server) pollDeviceFlow(w http.ResponseWriter, r *request) error {
	f, err := s.loadFlow(r, deviceFlowCookie)
	if err != nil {
		return err
	}
	if s.now().Before(f.NextPoll) {
		return writeJSON(w, protocol.DevicePoll{Interval: f.Interval})
	}
	token, err := s.github.PollDevice(r.Context(), f.DeviceCode)
	refusal, refused := errors.AsType[*github.OAuthError](err)
	if refused && refusal.Code == "slow_down" {
		f.Interval = max(f.Interval+5, refusal.Interval)
	} else if !errors.Is(err, github.ErrUnavailable) && (!refused || refusal.Code != "authorization_pending") {
		s.clearCookie(w, deviceFlowCookie)
		boot, err := s.finishSignIn(w, r, token, err)
		if err != nil {
			return err
		}
		return writeJSON(w, protocol.DevicePoll{Boot: boot})
	}
	s.saveFlow(w, deviceFlowCookie, f)
	return writeJSON(w, protocol.DevicePoll{Interval: f.Interval})
}

func (s *Server) finishSignIn(w http.ResponseWriter, r *request, token github.Token, refused error) (*protocol.Boot, error) {
	if refused != nil {
		return nil, explainOAuth(refused)
	}
	caller, err := s.auth.SignInByGitHub(r.Context(), token, deviceName(r), r.caller)
	if err != nil {
		return nil, err
	}
	return s.welcome(w, r, caller)
}

func (s *Server) startWebFlow(w http.ResponseWriter, r *request) error {
	if s.cfg.GitHub.ClientSecret == "" {
		return protocol.Errorf(protocol.CodeNotFound, "One-click sign-in is off. Set GITHUB_CLIENT_SECRET.")
	}
	f := flow{State: rand.Text(), Verifier: github.NewVerifier(), Return: "/", Expires: s.now().Add(webFlowLife)}
	if id, ok := strings.CutPrefix(r.URL.Query().Get("return"), "/s/"); ok && home.ValidID(id) {
		f.Return = "/s/" + id
	}
	s.saveFlow(w, webFlowCookie, f)
	http.Redirect(w, r.Request, s.github.AuthorizeURL(s.cfg.BaseURL+callbackPath, f.State, f.Verifier), http.StatusFound)
	return nil
}

func (s *Server) finishWebFlow(w http.ResponseWriter, r *request) error {
	query := r.URL.Query()
	f, err := s.loadFlow(r, webFlowCookie)
	if err != nil || !config.KeyMatches(query.Get("state"), f.State) {
		err = errFlowExpired()
	} else {
		s.clearCookie(w, webFlowCookie)
		var token github.Token
		if err = error(&github.OAuthError{Code: query.Get("error")}); !query.Has("error") {
			token, err = s.github.Exchange(r.Context(), s.cfg.BaseURL+callbackPath, query.Get("code"), f.Verifier)
		}
		_, err = s.finishSignIn(w, r, token, err)
	}
	if err != nil {
		status, body := describe(err)
		s.logFailure(route{pattern: r.Pattern}, r, status, err)
		f.Return = "/#error=" + url.PathEscape(body.Message)
	}
	http.Redirect(w, r.Request, s.cfg.BaseURL+f.Return, http.StatusSeeOther)
	return nil
}
