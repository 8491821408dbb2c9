package functions

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/internal/bucket"
	"github.com/hangar-project/hangar/internal/bucket/disk"
	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	testSecret      = "a-secret-of-sufficient-length"
	testWorkerKey   = "a-worker-key-of-sufficient-length"
	testOperatorKey = "an-operator-key-of-sufficient-length"
)

// site is two instances over one bucket, which take requests in turn.
type site struct {
	t         *testing.T
	hub       *fakehub.Hub
	dir       string
	instances [2]*Server
	turn      atomic.Int64
	ahead     atomic.Int64
	writes    atomic.Int64
	log       lockedBuffer
	// down, if set, says whether a write of the present instances fails.
	down *atomic.Pointer[func() bool]
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

type watchedBucket struct {
	bucket.Bucket
	writes *atomic.Int64
	down   *atomic.Pointer[func() bool]
}

func (b watchedBucket) Put(ctx context.Context, key string, body []byte, ifVersion string) (string, error) {
	b.writes.Add(1)
	if down := b.down.Load(); down != nil && (*down)() {
		return "", errors.New("storage is down")
	}
	return b.Bucket.Put(ctx, key, body, ifVersion)
}

func newSite(t *testing.T, environ ...string) *site {
	t.Parallel()
	hub, err := fakehub.Start(fakehub.Options{})
	require.NoError(t, err)
	t.Cleanup(hub.Close)
	s := &site{t: t, hub: hub, dir: t.TempDir()}
	s.restart(environ...)
	return s
}

func newTeamSite(t *testing.T, environ ...string) *site {
	return newSite(t, append([]string{"HANGAR_TEAM=true", "ALLOWED_GITHUB_USERS=Alice,bob"}, environ...)...)
}

func (s *site) restart(environ ...string) {
	cfg, err := config.LoadServer(append(append(s.hub.Env(), "HOME="+s.dir, "BASE_URL=http://localhost:3000",
		"GITHUB_CLIENT_ID="+fakehub.ClientID, "GITHUB_CLIENT_SECRET="+fakehub.ClientSecret, "SESSION_SECRET="+testSecret,
		"HANGAR_WORKER_KEY="+testWorkerKey, "HANGAR_OPERATOR_KEY="+testOperatorKey), environ...), "")
	require.NoError(s.t, err)
	s.down = new(atomic.Pointer[func() bool])
	for i := range s.instances {
		b, err := disk.Open(s.dir)
		require.NoError(s.t, err)
		s.t.Cleanup(func() { _ = b.Close() })
		s.instances[i], err = New(Options{
			Config: cfg, Bucket: watchedBucket{b, &s.writes, s.down}, Log: slog.New(slog.NewTextHandler(&s.log, nil)),
			Now: func() time.Time { return time.Now().Add(time.Duration(s.ahead.Load())) },
			Page: fstest.MapFS{
				"index.html":       {Data: []byte("<style>b{}</style><!--boot--><script>go()</script>")},
				"sw.js":            {Data: []byte("worker")},
				"assets/a-1.js":    {Data: []byte("plain")},
				"assets/a-1.js.br": {Data: []byte("brotli")},
				"assets/a-1.js.gz": {Data: []byte("gzip")},
			},
		})
		require.NoError(s.t, err)
	}
}

func (s *site) advance(d time.Duration) {
	s.ahead.Add(int64(d))
	s.hub.Advance(d)
}

// agent sends requests with fixed headers, and keeps cookies as a browser does.
type agent struct {
	site    *site
	headers []string
	cookies map[string]string
}

func (s *site) agent(headers ...string) *agent {
	return &agent{site: s, headers: headers, cookies: map[string]string{}}
}

func (s *site) bearer(token string) *agent { return s.agent("Authorization", "Bearer "+token) }
func (s *site) worker() *agent             { return s.agent(protocol.WorkerKeyHeader, testWorkerKey) }

type reply struct {
	*httptest.ResponseRecorder
	t *testing.T
}

// call sends a request such as "GET /". A body that is not a string is sent as JSON.
func (a *agent) call(request string, body any, headers ...string) reply {
	text, ok := body.(string)
	if !ok {
		raw, _ := json.Marshal(body)
		text = string(raw)
	}
	server := a.site.instances[a.site.turn.Add(1)%2]
	method, path, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, server.cfg.BaseURL+path, strings.NewReader(text))
	for headers = append(headers, a.headers...); len(headers) > 0; headers = headers[2:] {
		if r.Header.Set(headers[0], headers[1]); headers[0] == "Host" {
			r.Host = headers[1]
		}
	}
	for name, value := range a.cookies {
		r.AddCookie(&http.Cookie{Name: name, Value: value})
	}
	w := httptest.NewRecorder()
	server.ServeHTTP(w, r)
	for _, line := range w.Header().Values("Set-Cookie") {
		cookie, _ := http.ParseSetCookie(line)
		a.cookies[cookie.Name] = cookie.Value
	}
	return reply{w, a.site.t}
}

func (r reply) is(status int) reply {
	r.t.Helper()
	require.Equal(r.t, status, r.Code, r.Body.String())
	return r
}

func (r reply) decoded[T any]() (value T) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal(r.is(http.StatusOK).Body.Bytes(), &value))
	return value
}

func (a *agent) open(link string) reply {
	_, token, _ := strings.Cut(link, "#link=")
	return a.call("POST /api/auth/redeem", protocol.LinkToken{Token: token})
}

func (s *site) owner() *agent {
	a := s.agent()
	a.open(s.instances[0].OwnerLink()).is(http.StatusOK)
	return a
}

func (a *agent) deviceFlow(login string) reply {
	a.site.hub.NextLogin(login)
	code := a.call("POST /api/auth/device", nil).decoded[protocol.DeviceCode]()
	a.site.advance(time.Duration(code.Interval) * time.Second)
	return a.call("POST /api/auth/device/poll", nil)
}

func (s *site) user(login string) *agent {
	a := s.agent()
	require.NotNil(s.t, a.deviceFlow(login).decoded[protocol.DevicePoll]().Boot)
	return a
}

// authorize starts the web flow, and returns the request with which GitHub sends the browser back.
func (a *agent) authorize(query string) string {
	t := a.site.t
	req, err := http.NewRequest(http.MethodGet, a.call("GET /auth/github"+query, nil).is(http.StatusFound).Header().Get("Location"), nil)
	require.NoError(t, err)
	res, err := http.DefaultTransport.RoundTrip(req)
	require.NoError(t, err)
	defer res.Body.Close()
	back, err := url.Parse(res.Header.Get("Location"))
	require.NoError(t, err)
	return "GET " + back.RequestURI()
}

func (a *agent) ticket() protocol.Ticket {
	return a.call("POST /api/ticket", nil).decoded[protocol.Ticket]()
}

func (s *site) redeem(ticket protocol.Ticket) reply {
	return s.worker().call("POST /api/worker/redeem", protocol.Redeem{Ticket: ticket.Ticket})
}

func (a *agent) connect() protocol.Access {
	return a.site.redeem(a.ticket()).decoded[protocol.Access]()
}

func (s *site) renew(access protocol.Access) reply {
	return s.worker().call("POST /api/worker/renew", protocol.Renew{Grant: access.Grant, Devices: []string{access.Device}})
}
