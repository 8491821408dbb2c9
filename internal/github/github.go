// Package github signs users in with GitHub and asks who they are.
package github

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
)

// Timeout bounds each request.
const Timeout = 10 * time.Second

var (
	// ErrBadToken means that GitHub itself said that a token is dead.
	ErrBadToken = errors.New("GitHub does not accept the token")
	// ErrUnavailable means that GitHub gave no verdict, so nothing may be concluded about the user.
	ErrUnavailable = errors.New("GitHub is unavailable")

	errHidden = errors.New("GitHub does not show this to the token")
	// These two are no verdict on the user either.
	errLimited  = fmt.Errorf("%w: a rate limit was reached", ErrUnavailable)
	errRejected = fmt.Errorf("%w: it rejected the request", ErrUnavailable)
)

// Client talks to one GitHub as one OAuth app.
type Client struct {
	app  config.GitHub
	http *http.Client
}

// New returns a client.
func New(app config.GitHub) *Client {
	return &Client{app: app, http: &http.Client{Timeout: Timeout}}
}

// User returns the account that a token belongs to.
func (c *Client) User(ctx context.Context, token string) (protocol.User, error) {
	var user protocol.User
	err := c.get(ctx, token, "/user", &user)
	if errors.Is(err, errHidden) {
		err = ErrBadToken // a suspended account, or a token of an installation
	} else if err == nil && user.ID <= 0 {
		err = fmt.Errorf("%w: /user named no account", ErrUnavailable)
	}
	return user, err
}

// IsMember reports whether the token's user is in group, an org or org/team. An invitation does not count.
func (c *Client) IsMember(ctx context.Context, token, login, group string) (bool, error) {
	path := "/user/memberships/orgs/" + group
	if org, team, ok := strings.Cut(group, "/"); ok {
		path = "/orgs/" + org + "/teams/" + team + "/memberships/" + url.PathEscape(login)
	}
	var membership struct{ State string }
	if err := c.get(ctx, token, path, &membership); err != nil && !errors.Is(err, errHidden) {
		return false, err
	}
	return membership.State == "active", nil
}

func (c *Client) get(ctx context.Context, token, path string, out any) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, c.app.APIURL+path, nil)
	if err != nil {
		return err
	}
	req.Header.Set("Authorization", "Bearer "+token)
	status, body, err := c.send(req)
	switch {
	case err != nil:
		return err
	case status == http.StatusUnauthorized:
		return ErrBadToken
	// A 403 is also how GitHub reports a rate limit, and how a proxy in between may refuse.
	case status == http.StatusNotFound, status == http.StatusForbidden && json.Valid(body) && !strings.Contains(string(body), "rate limit"):
		return errHidden
	case status == http.StatusTooManyRequests:
		return errLimited
	case status == http.StatusUnprocessableEntity:
		return errRejected
	case status != http.StatusOK || json.Unmarshal(body, out) != nil:
		return fmt.Errorf("%w: %s answered %d", ErrUnavailable, path, status)
	}
	return nil
}

func (c *Client) send(req *http.Request) (status int, body []byte, err error) {
	req.Header.Set("Accept", "application/json")
	req.Header.Set("User-Agent", "hangar")
	res, err := c.http.Do(req)
	if err == nil {
		defer res.Body.Close()
		body, err = io.ReadAll(io.LimitReader(res.Body, 4<<20))
	}
	if err != nil {
		return 0, nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	if res.StatusCode == http.StatusForbidden && (res.Header.Get("Retry-After") != "" || res.Header.Get("X-Ratelimit-Remaining") == "0") {
		return http.StatusTooManyRequests, body, nil
	}
	return res.StatusCode, body, nil
}
