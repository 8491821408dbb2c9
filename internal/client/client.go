// Package client calls the functions, for the command line and for the worker.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strconv"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	maxAttempts = 5
	// maxWait covers the longest window of the server's rate limits.
	maxWait = 15 * time.Minute
)

// Client calls one server. It is safe for many goroutines. Copy it to act with another Token.
type Client struct {
	// Server is the server's origin.
	Server string
	// Token returns the bearer token for a request. It may be nil.
	Token func(context.Context) (string, error)
	// WorkerKey is set by a worker.
	WorkerKey string
	Transport http.RoundTripper
	// Waiting, if set, is told when the server has asked for a pause.
	Waiting func(time.Duration)
}

// New returns a client whose transport keeps enough connections for parallel transfers.
func New(server string, token func(context.Context) (string, error)) *Client {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost = 32
	transport.ResponseHeaderTimeout = 4 * time.Minute // just past the longest that Azure Functions allows
	return &Client{Server: server, Token: token, Transport: transport}
}

// statusError is a server's refusal.
type statusError struct {
	status int
	body   *protocol.Error
}

func (e *statusError) Error() string { return e.body.Message }
func (e *statusError) Unwrap() error { return e.body }

// Status returns the HTTP status behind an error of a Client, or 0 if the server did not answer.
func Status(err error) int {
	if refusal, ok := errors.AsType[*statusError](err); ok {
		return refusal.status
	}
	return 0
}

// JSON sends in and decodes the reply into out. Either may be nil.
func (c *Client) JSON(ctx context.Context, method, path string, in, out any) error {
	var body []byte
	if in != nil {
		var err error
		if body, err = json.Marshal(in); err != nil {
			return err
		}
	}
	res, err := c.Do(ctx, method, path, http.Header{"Content-Type": {"application/json"}}, body)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	reply, err := io.ReadAll(io.LimitReader(res.Body, protocol.MaxSyncBodyBytes+1))
	if err == nil && out != nil {
		err = json.Unmarshal(reply, out)
	}
	if err != nil {
		return fmt.Errorf("cannot read the reply of %s: %w", c.Server, err)
	}
	return nil
}

// Do sends a request and returns a 2xx reply, whose body the caller closes. Any other reply is an error that
// wraps a *protocol.Error. When a refusal has Retry-After, Do waits and tries again, unless ctx would end first.
// It follows no redirect, so the credentials go nowhere but Server.
func (c *Client) Do(ctx context.Context, method, path string, header http.Header, body []byte) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		res, err := c.send(ctx, method, path, header, body)
		if err != nil {
			return nil, err
		}
		if res.StatusCode/100 == 2 {
			return res, nil
		}
		refusal := c.refusal(res)
		wait, ok := retryAfter(res)
		if deadline, has := ctx.Deadline(); !ok || attempt == maxAttempts || (has && time.Until(deadline) < wait) {
			return nil, refusal
		}
		if c.Waiting != nil {
			c.Waiting(wait)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (c *Client) send(ctx context.Context, method, path string, header http.Header, body []byte) (*http.Response, error) {
	req, err := http.NewRequestWithContext(ctx, method, c.Server+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(req.Header, header)
	if c.Token != nil {
		token, err := c.Token(ctx)
		if err != nil {
			return nil, err
		}
		req.Header.Set("Authorization", "Bearer "+token)
	}
	if c.WorkerKey != "" {
		req.Header.Set(protocol.WorkerKeyHeader, c.WorkerKey)
	}
	res, err := c.Transport.RoundTrip(req)
	if err != nil {
		return nil, fmt.Errorf("cannot reach %s: %w", c.Server, err)
	}
	return res, nil
}

// refusal also makes sense of a reply that is not ours, such as a proxy's error page.
func (c *Client) refusal(res *http.Response) error {
	defer res.Body.Close()
	body := new(protocol.Error)
	if json.NewDecoder(io.LimitReader(res.Body, 64<<10)).Decode(body) != nil || body.Message == "" {
		body.Message = fmt.Sprintf("%s answered %d %s. Check that it is the address of a running Hangar server.",
			c.Server, res.StatusCode, http.StatusText(res.StatusCode))
	}
	if body.Code == "" {
		body.Code = protocol.CodeOfStatus(res.StatusCode)
	}
	return &statusError{status: res.StatusCode, body: body}
}

func retryAfter(res *http.Response) (time.Duration, bool) {
	if res.StatusCode != http.StatusTooManyRequests && res.StatusCode != http.StatusServiceUnavailable {
		return 0, false
	}
	value := res.Header.Get("Retry-After")
	var wait time.Duration
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if at, err := http.ParseTime(value); err == nil {
		wait = max(0, time.Until(at))
	} else {
		return 0, false
	}
	return wait, wait <= maxWait
}
