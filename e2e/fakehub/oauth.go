package fakehub

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	deviceCodeLifetime = 15 * time.Minute
	webCodeLifetime    = 10 * time.Minute
	// pollInterval is shorter than GitHub's five seconds, to keep tests quick.
	pollInterval = time.Second
	// pollSlack forgives a client on a ticker, whose requests do not arrive evenly on a busy machine.
	pollSlack = 500 * time.Millisecond
)

type deviceGrant struct {
	scopes   []string
	expires  time.Time
	interval time.Duration
	polled   time.Time
	account  *account // nil while pending
	denied   bool
}

type webGrant struct {
	account     *account
	scopes      []string
	expires     time.Time
	redirectURI string
	challenge   string
}

// NextLogin chooses who approves the sign-ins that start from now on; at first it is alice. With "", nobody
// does: a device flow stays pending until Approve or Deny, and a web flow is denied.
func (h *Hub) NextLogin(login string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.nextLogin = login
}

// Approve has login enter the code of every pending device flow.
func (h *Hub) Approve(login string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, d := range h.devices {
		if d.account == nil {
			d.account = h.account(login)
		}
	}
}

// Deny cancels every pending device flow.
func (h *Hub) Deny() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, d := range h.devices {
		d.denied = d.denied || d.account == nil
	}
}

// SlowDown answers the next poll with slow_down, as a poll that comes too soon is answered.
func (h *Hub) SlowDown() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.slowDown = true
}

func (h *Hub) startDeviceFlow(w http.ResponseWriter, r *http.Request) {
	params := oauthParams(r)
	if params.Get("client_id") == "" {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	code := rand.Text()
	d := &deviceGrant{scopes: scopesOf(params), expires: h.now().Add(deviceCodeLifetime), interval: pollInterval}
	if h.nextLogin != "" {
		d.account = h.account(h.nextLogin)
	}
	h.devices[code] = d
	replyOAuth(w, r, object{
		"device_code":      code,
		"user_code":        "ABCD-1234",
		"verification_uri": h.URL + "/login/device",
		"expires_in":       int(deviceCodeLifetime.Seconds()),
		"interval":         int(pollInterval.Seconds()),
	})
}

func devicePage(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintln(w, "This is a stand-in for GitHub. It needs no code: go back to Hangar.")
}

// poll needs h.mu.
func (h *Hub) poll(code string) object {
	d := h.devices[code]
	if d == nil {
		return oauthError("incorrect_device_code")
	}
	tooSoon := h.slowDown || h.now().Sub(d.polled) < d.interval-pollSlack
	h.slowDown, d.polled = false, h.now()
	switch {
	case h.now().After(d.expires):
		return oauthError("expired_token")
	case tooSoon:
		d.interval += 5 * time.Second
		answer := oauthError("slow_down")
		answer["interval"] = int(d.interval.Seconds())
		return answer
	case d.denied:
		return oauthError("access_denied")
	case d.account == nil:
		return oauthError("authorization_pending")
	}
	delete(h.devices, code)
	return h.issue(d.account, d.scopes)
}

// authorize skips the consent page, as GitHub does for someone who has used the app before.
func (h *Hub) authorize(w http.ResponseWriter, r *http.Request) {
	params := r.URL.Query()
	back, err := url.Parse(params.Get("redirect_uri"))
	if err != nil || !back.IsAbs() || params.Get("client_id") == "" {
		refuse(w, http.StatusNotFound, "The web flow needs client_id and redirect_uri.")
		return
	}
	if params.Has("code_challenge") && params.Get("code_challenge_method") != "S256" {
		refuse(w, http.StatusBadRequest, "code_challenge_method must be S256.")
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	query := back.Query()
	query.Set("state", params.Get("state"))
	if h.nextLogin == "" {
		query.Set("error", "access_denied")
	} else {
		query.Set("code", rand.Text())
		h.codes[query.Get("code")] = webGrant{
			account:     h.account(h.nextLogin),
			scopes:      scopesOf(params),
			expires:     h.now().Add(webCodeLifetime),
			redirectURI: params.Get("redirect_uri"),
			challenge:   params.Get("code_challenge"),
		}
	}
	back.RawQuery = query.Encode()
	http.Redirect(w, r, back.String(), http.StatusFound)
}

// redeem needs h.mu.
func (h *Hub) redeem(params url.Values) object {
	if params.Get("client_secret") != ClientSecret {
		return oauthError("incorrect_client_credentials")
	}
	grant, ok := h.codes[params.Get("code")]
	delete(h.codes, params.Get("code"))
	proof := sha256.Sum256([]byte(params.Get("code_verifier")))
	switch {
	case !ok || h.now().After(grant.expires):
		return oauthError("bad_verification_code")
	case params.Has("redirect_uri") && params.Get("redirect_uri") != grant.redirectURI:
		return oauthError("redirect_uri_mismatch")
	case grant.challenge != "" && grant.challenge != base64.RawURLEncoding.EncodeToString(proof[:]):
		return oauthError("invalid_grant")
	}
	return h.issue(grant.account, grant.scopes)
}

func (h *Hub) exchange(w http.ResponseWriter, r *http.Request) {
	params := oauthParams(r)
	h.mu.Lock()
	defer h.mu.Unlock()
	switch params.Get("grant_type") {
	case "urn:ietf:params:oauth:grant-type:device_code":
		replyOAuth(w, r, h.poll(params.Get("device_code")))
	case "refresh_token":
		replyOAuth(w, r, h.refresh(params.Get("refresh_token")))
	case "authorization_code", "":
		replyOAuth(w, r, h.redeem(params))
	default:
		replyOAuth(w, r, oauthError("unsupported_grant_type"))
	}
}

// oauthParams gathers what GitHub accepts from the query, a form, a JSON body and basic authentication.
// A malformed body leaves parameters missing, and is refused for that.
func oauthParams(r *http.Request) url.Values {
	_ = r.ParseForm()
	if strings.HasPrefix(r.Header.Get("Content-Type"), "application/json") {
		var body map[string]string
		_ = json.NewDecoder(r.Body).Decode(&body)
		for name, value := range body {
			r.Form.Set(name, value)
		}
	}
	if id, secret, ok := r.BasicAuth(); ok {
		r.Form.Set("client_id", id)
		r.Form.Set("client_secret", secret)
	}
	return r.Form
}

func scopesOf(params url.Values) []string {
	return strings.Fields(strings.ReplaceAll(params.Get("scope"), ",", " "))
}

func oauthError(code string) object {
	return object{"error": code, "error_description": strings.ReplaceAll(code, "_", " ")}
}

// replyOAuth keeps two habits of GitHub's: errors have status 200, and the body is a form unless JSON is asked for.
func replyOAuth(w http.ResponseWriter, r *http.Request, body object) {
	if strings.Contains(r.Header.Get("Accept"), "application/json") {
		reply(w, http.StatusOK, body)
		return
	}
	form := url.Values{}
	for name, value := range body {
		form.Set(name, fmt.Sprint(value))
	}
	w.Header().Set("Content-Type", "application/x-www-form-urlencoded")
	_, _ = w.Write([]byte(form.Encode()))
}
