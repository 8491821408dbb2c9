package github

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
)

const scopes = "copilot read:user read:org repo"

// Token is a user's credential. Refresh and ExpiresIn, in seconds, are set if it expires.
type Token struct {
	Access    string `json:"access_token"`
	Refresh   string `json:"refresh_token"`
	ExpiresIn int    `json:"expires_in"`
}

// DeviceCode is a device flow that has begun.
type DeviceCode struct {
	Code            string `json:"device_code"`
	UserCode        string `json:"user_code"`
	VerificationURL string `json:"verification_uri"`
	ExpiresIn       int    `json:"expires_in"`
	Interval        int    `json:"interval"`
}

// OAuthError is a refusal, such as authorization_pending. Interval comes with slow_down.
type OAuthError struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
	Interval    int    `json:"interval"`
}

func (e *OAuthError) Error() string { return cmp.Or(e.Description, e.Code) }

// StartDevice begins a device flow.
func (c *Client) StartDevice(ctx context.Context) (DeviceCode, error) {
	code := DeviceCode{Interval: 5}
	err := c.post(ctx, "/login/device/code", url.Values{"scope": {scopes}}, &code)
	return code, err
}

// PollDevice asks once whether the user has entered the code. The oauth2 package can only loop until then,
// which a stateless function cannot.
func (c *Client) PollDevice(ctx context.Context, code string) (Token, error) {
	return c.token(ctx, url.Values{"grant_type": {"urn:ietf:params:oauth:grant-type:device_code"}, "device_code": {code}})
}

// NewVerifier returns the PKCE secret of one web flow.
func NewVerifier() string { return oauth2.GenerateVerifier() }

// AuthorizeURL is where a browser begins the web flow.
func (c *Client) AuthorizeURL(redirect, state, verifier string) string {
	return c.app.ServerURL + "/login/oauth/authorize?" + url.Values{
		"client_id": {c.app.ClientID}, "redirect_uri": {redirect}, "scope": {scopes}, "state": {state},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(verifier)}, "code_challenge_method": {"S256"},
	}.Encode()
}

// Exchange ends the web flow.
func (c *Client) Exchange(ctx context.Context, redirect, code, verifier string) (Token, error) {
	return c.token(ctx, url.Values{
		"client_secret": {c.app.ClientSecret}, "redirect_uri": {redirect}, "code": {code}, "code_verifier": {verifier},
	})
}

// Refresh returns a new token, and kills both halves of the old one.
func (c *Client) Refresh(ctx context.Context, refresh string) (Token, error) {
	form := url.Values{"grant_type": {"refresh_token"}, "refresh_token": {refresh}}
	if c.app.ClientSecret != "" {
		form.Set("client_secret", c.app.ClientSecret)
	}
	return c.token(ctx, form)
}

func (c *Client) token(ctx context.Context, form url.Values) (Token, error) {
	var token Token
	err := c.post(ctx, "/login/oauth/access_token", form, &token)
	if err == nil && token.Access == "" {
		err = fmt.Errorf("%w: its reply held no token", ErrUnavailable)
	}
	return token, err
}

func (c *Client) post(ctx context.Context, path string, form url.Values, out any) error {
	form.Set("client_id", c.app.ClientID)
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.app.ServerURL+path, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	status, body, err := c.send(req)
	if err != nil {
		return err
	}
	// GitHub refuses with the status 200.
	refusal := new(OAuthError)
	if status < http.StatusTooManyRequests && json.Unmarshal(body, refusal) == nil && refusal.Code != "" {
		return refusal
	}
	if status != http.StatusOK || json.Unmarshal(body, out) != nil {
		return fmt.Errorf("%w: %s answered %d", ErrUnavailable, path, status)
	}
	return nil
}
