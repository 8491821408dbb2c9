package client_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/protocol"
)

func against(t *testing.T, handler http.HandlerFunc) *client.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return client.New(server.URL, func(context.Context) (string, error) { return "token", nil })
}

func TestARequestIsSentAgainWholeAfterRetryAfter(t *testing.T) {
	var calls atomic.Int32
	c := against(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Equal(t, "Bearer token", r.Header.Get("Authorization"))
		if calls.Add(1) < 3 {
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		_, _ = io.Copy(w, r.Body)
	})
	var echo string
	require.NoError(t, c.JSON(t.Context(), http.MethodPost, "/", "hello", &echo))
	assert.Equal(t, "hello", echo)
}

func TestRefusalsBecomeProtocolErrors(t *testing.T) {
	for status, test := range map[int]struct {
		body, message string
		code          protocol.Code
	}{
		http.StatusConflict:        {`{"message":"Held."}`, "Held.", protocol.CodeConflict},
		http.StatusBadGateway:      {"<html>", "502 Bad Gateway", protocol.CodeUnavailable},
		http.StatusFound:           {"", "302 Found", protocol.CodeInvalid},
		http.StatusTooManyRequests: {"", "429", protocol.CodeLimit},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		err := against(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.Header().Set("Retry-After", "600") // past the deadline, so not worth the wait
			w.WriteHeader(status)
			_, _ = io.WriteString(w, test.body)
		}).JSON(ctx, http.MethodGet, "/", nil, nil)
		cancel()
		var refusal *protocol.Error
		require.ErrorAs(t, err, &refusal)
		assert.Equal(t, test.code, refusal.Code)
		assert.Contains(t, refusal.Message, test.message)
		assert.Equal(t, status, client.Status(err))
	}
}
