// Package synchub runs two real function instances over one bucket, with requests alternating between
// them. Tests and benchmarks of sync count what passes through it, and make it fail.
package synchub

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/functions"
	"github.com/hangar-project/hangar/internal/bucket"
	"github.com/hangar-project/hangar/internal/bucket/disk"
	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/web"
)

// Token is the owner's bearer token.
const Token = config.LocalKeyPrefix + "of-the-owner-in-tests"

// Hub is a personal server's functions.
type Hub struct {
	URL    string
	Bucket bucket.Bucket
	// Sent and Received count the bytes of bodies, as a client sees them. Operations counts those on the bucket.
	Sent, Received, Requests, Operations atomic.Int64
	// Ahead is how far the functions' clock runs ahead, in nanoseconds.
	Ahead atomic.Int64
	// Fails, if set, is asked before and after each request and each write or read of the bucket.
	// A failure afterwards loses the reply to something that was done.
	Fails atomic.Pointer[func(what string, done bool) bool]
}

// OnDisk starts a hub over an empty folder. environ adds to its configuration.
func OnDisk(t rig.T, environ ...string) *Hub {
	b, err := disk.Open(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, b.Close()) })
	return Start(t, b, environ...)
}

// Start starts a hub over a bucket.
func Start(t rig.T, b bucket.Bucket, environ ...string) *Hub {
	server := httptest.NewUnstartedServer(nil)
	h := &Hub{URL: "http://" + server.Listener.Addr().String(), Bucket: b}
	// GitHub is never asked about the owner's key. If it were, the question would come here.
	cfg, err := config.LoadServer(append([]string{
		"HOME=" + t.TempDir(), "BASE_URL=" + h.URL, "SESSION_SECRET=" + strings.Repeat("s", 32),
		"GITHUB_SERVER_URL=" + h.URL, "GITHUB_API_URL=" + h.URL,
	}, environ...), "")
	require.NoError(t, err)
	cfg.LocalKey = Token
	var instances [2]http.Handler
	for i := range instances {
		instances[i], err = functions.New(functions.Options{
			Config: cfg, Bucket: watched{h}, Page: web.Dist(),
			Now: func() time.Time { return time.Now().Add(time.Duration(h.Ahead.Load())) },
		})
		require.NoError(t, err)
	}
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.serve(instances[h.Requests.Add(1)%2], w, r)
	})
	server.Start()
	t.Cleanup(server.Close)
	return h
}

// Client returns a client that acts as the owner.
func (h *Hub) Client() *client.Client {
	return client.New(h.URL, func(context.Context) (string, error) { return Token, nil })
}

func (h *Hub) fails(what string, done bool) bool {
	fails := h.Fails.Load()
	return fails != nil && (*fails)(what, done)
}

// serve gives an instance no more than Lambda does: no Content-Length, and no Flusher.
func (h *Hub) serve(instance http.Handler, w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if h.Sent.Add(int64(len(body))); err != nil || h.fails(r.URL.Path, false) {
		panic(http.ErrAbortHandler)
	}
	r.Body, r.ContentLength = io.NopCloser(bytes.NewReader(body)), 0
	reply := httptest.NewRecorder()
	instance.ServeHTTP(struct{ http.ResponseWriter }{reply}, r)
	if h.Received.Add(int64(reply.Body.Len())); h.fails(r.URL.Path, true) {
		panic(http.ErrAbortHandler)
	}
	maps.Copy(w.Header(), reply.Header())
	w.WriteHeader(reply.Code)
	_, _ = reply.Body.WriteTo(w) // The client has gone.
}

type watched struct{ *Hub }

var errStorage = errors.New("storage is down")

func (w watched) do(what string, operation func() error) error {
	if w.Operations.Add(1); w.fails(what, false) {
		return errStorage
	}
	if err := operation(); err != nil || !w.fails(what, true) {
		return err
	}
	return errStorage
}

func (w watched) Get(ctx context.Context, key string) (body []byte, version string, err error) {
	err = w.do("get "+key, func() (err error) {
		body, version, err = w.Bucket.Get(ctx, key)
		return err
	})
	return body, version, err
}

func (w watched) Put(ctx context.Context, key string, body []byte, ifVersion string) (version string, err error) {
	err = w.do("put "+key, func() (err error) {
		version, err = w.Bucket.Put(ctx, key, body, ifVersion)
		return err
	})
	return version, err
}

func (w watched) Delete(ctx context.Context, key, ifVersion string) error {
	return w.do("delete "+key, func() error { return w.Bucket.Delete(ctx, key, ifVersion) })
}

func (w watched) List(ctx context.Context, prefix string) iter.Seq2[bucket.Entry, error] {
	w.Operations.Add(1)
	return w.Bucket.List(ctx, prefix)
}
