//go:build linux

package team

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/server"
)

func TestTroubleBetweenWorkerAndFunctionsRemovesNobody(t *testing.T) {
	const key = "the-key-of-the-workers"
	w := newWorld(t, "HANGAR_TEAM=true", "HANGAR_WORKER_KEY="+key)
	var functions http.Handler
	var trouble atomic.Value
	var troubled atomic.Int64
	front := httptest.NewUnstartedServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		kind, _ := trouble.Load().(string)
		if kind != "" && r.URL.Path == "/api/worker/renew" {
			defer troubled.Add(1)
		}
		switch kind {
		case "wrong key":
			r.Header.Set(protocol.WorkerKeyHeader, "another")
			functions.ServeHTTP(rw, r)
		case "firewall":
			http.Error(rw, "Forbidden", http.StatusForbidden)
		case "outage":
			panic(http.ErrAbortHandler)
		default:
			functions.ServeHTTP(rw, r)
		}
	}))
	t.Cleanup(front.Close)
	w.url = "http://" + front.Listener.Addr().String()
	w.Setenv("HANGAR_FUNCTIONS_URL=" + w.url)
	worker := "http://" + w.start("worker").Await(`listening on (\S+)\.\n`)[1]
	c, err := config.LoadServer(append(w.Environ(), "BASE_URL="+w.url, "HANGAR_WORKER_URLS="+worker,
		"HANGAR_DATA_DIR="+t.TempDir(), "SESSION_SECRET=the-secret-of-the-functions"), "")
	require.NoError(t, err)
	functions, err = server.Functions(c, "test", slog.New(slog.DiscardHandler), nil)
	require.NoError(t, err)
	front.Start()

	alice := w.chat("alice")
	var isolation protocol.Isolation
	alice.Call(protocol.OpIsolation, nil, &isolation)
	assert.Equal(t, protocol.IsolationUsers, isolation.Mode)
	assert.NotContains(t, shell(alice, "env"), key)
	prompt := alice.Send("<<wait mended>><<say unharmed>>")
	require.NoError(t, w.Hub.Await(t.Context(), "mended"))
	for _, kind := range []string{"wrong key", "firewall", "outage"} {
		trouble.Store(kind)
		// A change has the worker ask the functions first.
		before := troubled.Load()
		eventually(t, "a renewal", func() bool {
			err := alice.Try(protocol.OpConfigure, protocol.ConfigureArgs{Session: alice.Session.ID}, nil)
			return !assert.NoError(t, err, kind) || troubled.Load() > before
		})
	}
	trouble.Store("")
	w.Hub.Release("mended")
	alice.Finish(prompt)
	assert.Equal(t, "unharmed", alice.Last().Text)
}
