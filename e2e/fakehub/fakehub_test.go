package fakehub_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"golang.org/x/oauth2"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
)

type client struct {
	*testing.T
	*fakehub.Hub
}

func newClient(t *testing.T) client { return client{t, rig.Hub(t)} }

func (c client) do(method, path, token string) (int, gjson.Result) {
	request, err := http.NewRequestWithContext(c.Context(), method, c.URL+path, nil)
	require.NoError(c, err)
	request.Header.Set("Accept", "application/json")
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	require.NoError(c, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(c, err)
	return response.StatusCode, gjson.ParseBytes(text)
}

func (c client) get(path, token string) gjson.Result {
	_, body := c.do(http.MethodGet, path, token)
	return body
}

func (c client) status(path, token string) int {
	status, _ := c.do(http.MethodGet, path, token)
	return status
}

func (c client) exchange(query string) gjson.Result {
	status, body := c.do(http.MethodPost, "/login/oauth/access_token?"+query, "")
	require.Equal(c, http.StatusOK, status)
	return body
}

// deviceFlow starts one, and returns a function that polls it after a wait.
func (c client) deviceFlow() func(wait time.Duration) gjson.Result {
	_, body := c.do(http.MethodPost, "/login/device/code?client_id=any&scope=read:user", "")
	return func(wait time.Duration) gjson.Result {
		c.Advance(wait)
		return c.exchange("grant_type=urn:ietf:params:oauth:grant-type:device_code&device_code=" + body.Get("device_code").Str)
	}
}

func TestDeviceFlow(t *testing.T) {
	c := newClient(t)
	c.get("/_next-login?login=", "")
	poll := c.deviceFlow()
	assert.Equal(t, "authorization_pending", poll(0).Get("error").Str)
	c.SlowDown()
	assert.EqualValues(t, 6, poll(time.Second).Get("interval").Int())
	assert.Equal(t, "slow_down", poll(-time.Minute).Get("error").Str, "it was too soon")
	c.get("/_approve?login=bob", "")
	assert.Equal(t, "gho_bob", poll(11*time.Second).Get("access_token").Str)
	assert.Equal(t, "incorrect_device_code", poll(time.Minute).Get("error").Str)

	poll = c.deviceFlow()
	c.Deny()
	assert.Equal(t, "access_denied", poll(0).Get("error").Str)
	assert.Equal(t, "expired_token", c.deviceFlow()(16*time.Minute).Get("error").Str)
}

func TestWebFlowChecksTheSecretAndTheVerifier(t *testing.T) {
	c := newClient(t)
	app := oauth2.Config{
		ClientID: fakehub.ClientID, ClientSecret: fakehub.ClientSecret, RedirectURL: c.URL + "/back",
		Endpoint: oauth2.Endpoint{
			AuthURL: c.URL + "/login/oauth/authorize", TokenURL: c.URL + "/login/oauth/access_token", AuthStyle: oauth2.AuthStyleInParams,
		},
	}
	verifier := oauth2.GenerateVerifier()
	authorize := func() url.Values {
		response, err := http.Get(app.AuthCodeURL("some state", oauth2.S256ChallengeOption(verifier)))
		require.NoError(t, err)
		defer response.Body.Close()
		return response.Request.URL.Query()
	}

	back := authorize()
	assert.Equal(t, "some state", back.Get("state"))
	token, err := app.Exchange(t.Context(), back.Get("code"), oauth2.VerifierOption(verifier))
	require.NoError(t, err)
	assert.Equal(t, "alice", c.get("/user", token.AccessToken).Get("login").Str)

	_, err = app.Exchange(t.Context(), back.Get("code"), oauth2.VerifierOption(verifier))
	assert.ErrorContains(t, err, "bad_verification_code")
	_, err = app.Exchange(t.Context(), authorize().Get("code"), oauth2.VerifierOption("another"))
	assert.ErrorContains(t, err, "invalid_grant")
	app.ClientSecret = "wrong"
	_, err = app.Exchange(t.Context(), authorize().Get("code"), oauth2.VerifierOption(verifier))
	assert.ErrorContains(t, err, "incorrect_client_credentials")
}

func TestARefreshKillsTheOldPair(t *testing.T) {
	c := newClient(t)
	c.ExpireTokens(8 * time.Hour)
	old := c.deviceFlow()(0)
	refresh := "grant_type=refresh_token&refresh_token=" + old.Get("refresh_token").Str
	fresh := c.exchange(refresh).Get("access_token").Str

	assert.Equal(t, http.StatusOK, c.status("/user", fresh))
	assert.Equal(t, http.StatusUnauthorized, c.status("/user", old.Get("access_token").Str))
	assert.Equal(t, "bad_refresh_token", c.exchange(refresh).Get("error").Str)
	c.Advance(9 * time.Hour)
	assert.Equal(t, http.StatusUnauthorized, c.status("/user", fresh))
}

func TestAccounts(t *testing.T) {
	c := newClient(t)
	id := c.get("/user", "gho_alice").Get("id").Int()
	c.Rename("alice", "alicia")
	assert.Equal(t, id, c.UserID("Alicia"))
	assert.Equal(t, "alicia", c.get("/user", "gho_alice").Get("login").Str)
	newcomer := c.deviceFlow()(0).Get("access_token").Str
	assert.Equal(t, "alice", c.get("/user", newcomer).Get("login").Str)
	assert.NotEqual(t, id, c.UserID("alice"))

	c.SetMembership("bob", "Acme/Core", fakehub.Pending)
	assert.Equal(t, "pending", c.get("/user/memberships/orgs/acme", "gho_bob").Get("state").Str)
	assert.Equal(t, "pending", c.get("/orgs/acme/teams/core/memberships/bob", "gho_bob").Get("state").Str)
	assert.Equal(t, http.StatusNotFound, c.status("/user/memberships/orgs/other", "gho_bob"))
	assert.Equal(t, http.StatusForbidden, c.status("/user/memberships/orgs/acme", newcomer), "it lacks the scope")

	c.SetSubscription("bob", false)
	assert.Equal(t, http.StatusForbidden, c.status("/models", "gho_bob"))
	c.get("/_outage?status=503", "")
	assert.Equal(t, http.StatusServiceUnavailable, c.status("/user", "gho_bob"))
	c.get("/_outage?status=0", "")
	assert.Equal(t, http.StatusOK, c.status("/user", "gho_bob"))
	c.Revoke("bob")
	assert.Equal(t, http.StatusUnauthorized, c.status("/user", "gho_bob"))
	assert.Equal(t, http.StatusUnauthorized, c.status("/user", "gho_revoked"))
}

func TestWaitHoldsTheStreamUntilItIsReleased(t *testing.T) {
	hub := rig.Hub(t)
	prompt, err := json.Marshal("<<say before>><<wait here>><<say after>>")
	require.NoError(t, err)
	request := fmt.Sprintf(`{"stream":true,"messages":[{"role":"user","content":[{"text":%s}]}]}`, prompt)
	response, err := http.Post(hub.URL+"/v1/chat/completions", "application/json", strings.NewReader(request))
	require.NoError(t, err)
	defer response.Body.Close()

	require.NoError(t, hub.Await(t.Context(), "here"))
	held := hub.LastToken()
	hub.Release("here")
	stream, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Regexp(t, `(?s)before.*after.*\[DONE\]`, string(stream))
	assert.True(t, hub.LastToken().After(held))
}
