package fakehub

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

// refreshLifetime is GitHub's six months.
const refreshLifetime = 15897600 * time.Second

type token struct {
	account *account
	scopes  []string
	revoked bool
	// These are zero for a token that does not expire.
	expires        time.Time
	refresh        string
	refreshExpires time.Time
}

// ExpireTokens makes tokens issued from now on last for lifetime, and come with a refresh token.
// Zero turns that off. Advance brings the end closer.
func (h *Hub) ExpireTokens(lifetime time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lifetime = lifetime
}

// Revoke kills every token that login has. Signing in again gives a new one.
func (h *Hub) Revoke(login string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lookUp("gho_" + login) // it exists even if nobody has used it yet
	h.revokeAll(h.account(login))
}

func (h *Hub) revokeAll(a *account) {
	for _, t := range h.tokens {
		t.revoked = t.revoked || t.account == a
	}
}

// lookUp finds a token, live or dead. The first use of gho_<login>, or of an app's ghu_<login>, ties it
// to that login's account. It needs h.mu.
func (h *Hub) lookUp(secret string) *token {
	if kind, login, _ := strings.Cut(secret, "_"); (kind == "gho" || kind == "ghu") && login != "" && h.tokens[secret] == nil {
		h.tokens[secret] = &token{account: h.account(login), scopes: []string{"copilot", "read:org", "read:user", "repo"}}
	}
	return h.tokens[secret]
}

// issue makes a token: gho_<login> the first time, then gho_<login>_2 and so on. It needs h.mu.
func (h *Hub) issue(a *account, scopes []string) object {
	secret := "gho_" + a.login
	for n := 2; h.tokens[secret] != nil; n++ {
		secret = fmt.Sprintf("gho_%s_%d", a.login, n)
	}
	t := &token{account: a, scopes: scopes}
	h.tokens[secret] = t
	grant := object{"access_token": secret, "token_type": "bearer", "scope": strings.Join(scopes, ",")}
	if h.lifetime > 0 {
		t.expires, t.refreshExpires = h.now().Add(h.lifetime), h.now().Add(refreshLifetime)
		t.refresh = "ghr_" + rand.Text()
		grant["expires_in"] = int(h.lifetime.Seconds())
		grant["refresh_token"] = t.refresh
		grant["refresh_token_expires_in"] = int(refreshLifetime.Seconds())
	}
	return grant
}

// refresh spends a refresh token, which kills its access token too. It needs h.mu.
func (h *Hub) refresh(refreshToken string) object {
	for _, t := range h.tokens {
		if t.refresh == refreshToken && !t.revoked && h.now().Before(t.refreshExpires) {
			t.revoked = true
			return h.issue(t.account, t.scopes)
		}
	}
	return oauthError("bad_refresh_token")
}

// deleteAuthorization lets the app revoke one token, or a user's whole grant.
func (h *Hub) deleteAuthorization(w http.ResponseWriter, r *http.Request) {
	if _, secret, _ := r.BasicAuth(); secret != ClientSecret {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	var body struct {
		AccessToken string `json:"access_token"`
	}
	err := json.NewDecoder(r.Body).Decode(&body)
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.tokens[body.AccessToken]
	if err != nil || t == nil {
		refuse(w, http.StatusUnprocessableEntity, "Validation Failed")
		return
	}
	t.revoked = true
	if r.PathValue("what") == "grant" {
		h.revokeAll(t.account)
	}
	w.WriteHeader(http.StatusNoContent)
}

func (h *Hub) authenticate(r *http.Request) (caller, bool) {
	_, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.lookUp(secret)
	if t == nil || t.revoked || !t.expires.IsZero() && h.now().After(t.expires) {
		return caller{}, false
	}
	return caller{id: t.account.id, login: t.account.login, noCopilot: t.account.noCopilot, token: secret, scopes: t.scopes}, true
}

func (c caller) hasScope(anyOf ...string) bool {
	return slices.ContainsFunc(c.scopes, func(scope string) bool { return slices.Contains(anyOf, scope) })
}

func (h *Hub) signedIn(next callerHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c, ok := h.authenticate(r)
		if !ok {
			refuse(w, http.StatusUnauthorized, "Bad credentials")
			return
		}
		w.Header().Set("X-Oauth-Scopes", strings.Join(c.scopes, ", "))
		next(w, r, c)
	}
}

func anonymous(next callerHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { next(w, r, caller{}) }
}
