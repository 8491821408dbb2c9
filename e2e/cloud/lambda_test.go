package cloud

import (
	"bytes"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/aws/aws-lambda-go/events"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	lambdaDomain  = "function-url.test"
	maxEventBytes = 6 << 20
)

// functionURL turns a request into an event for AWS's emulator, and the streamed result into a reply.
type functionURL struct {
	emulator string
	// The emulator takes one event at a time.
	mu sync.Mutex
}

func (f *functionURL) RoundTrip(r *http.Request) (*http.Response, error) {
	event := events.LambdaFunctionURLRequest{Version: "2.0", RawPath: r.URL.EscapedPath(), RawQueryString: r.URL.RawQuery, Headers: map[string]string{}}
	event.RequestContext.DomainName = lambdaDomain
	event.RequestContext.HTTP = events.LambdaFunctionURLRequestContextHTTPDescription{Method: r.Method, SourceIP: "192.0.2.7"}
	for name, values := range r.Header {
		if name == "Cookie" {
			event.Cookies = strings.Split(values[0], "; ")
		} else {
			event.Headers[strings.ToLower(name)] = strings.Join(values, ",")
		}
	}
	if r.Body != nil {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return nil, err
		}
		event.Body, event.IsBase64Encoded = base64.StdEncoding.EncodeToString(body), true
	}
	payload, _ := json.Marshal(event)
	if len(payload) > maxEventBytes {
		return &http.Response{StatusCode: http.StatusRequestEntityTooLarge, Body: http.NoBody}, nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	res, err := http.Post("http://"+f.emulator+"/2015-03-31/functions/function/invocations", "application/json", bytes.NewReader(payload))
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	result, err := io.ReadAll(res.Body)
	if err != nil {
		return nil, err
	}
	return streamedReply(result)
}

// streamedReply reads the status and the headers, as JSON, then eight zero bytes, then the body.
func streamedReply(result []byte) (*http.Response, error) {
	prelude, body, _ := bytes.Cut(result, make([]byte, 8))
	var head events.LambdaFunctionURLResponse
	if err := json.Unmarshal(prelude, &head); err != nil {
		return nil, err
	}
	reply := &http.Response{StatusCode: head.StatusCode, Header: http.Header{"Set-Cookie": head.Cookies}, Body: io.NopCloser(bytes.NewReader(body))}
	for name, value := range head.Headers {
		reply.Header.Set(name, value)
	}
	return reply, nil
}

func lambda(t *testing.T) (*Cloud, *functionURL) {
	emulator := filepath.Join(rig.Root(), ".tools", "aws-lambda-rie")
	require.FileExists(t, emulator, "a test tool is missing: run make test, which installs it")
	front := new(functionURL)
	c := newCloud(t, &httputil.ReverseProxy{Rewrite: func(*httputil.ProxyRequest) {}, Transport: front})
	m := c.machine()
	m.Work = unzip(t, pack(t, "lambda"))
	m.Setenv(c.values.only(t, lambdaFunctions(t)).environ()...)
	// Without both addresses it would listen on every interface.
	front.emulator, _ = freeAddress(t)
	runtimeAPI, _ := freeAddress(t)
	awaitListener(t, m.Start(emulator, "--runtime-interface-emulator-address", front.emulator, "--runtime-api-address", runtimeAPI, "./bootstrap"), front.emulator)
	return c, front
}

func TestLambda(t *testing.T) {
	t.Parallel()
	c, front := lambda(t)

	t.Run("a browser signs in and changes a setting", func(t *testing.T) {
		jar, _ := cookiejar.New(nil)
		browser, origin := http.Client{Transport: front, Jar: jar}, "https://"+lambdaDomain
		call := func(method, path, body, from string, reply any) int {
			r, err := http.NewRequest(method, origin+path, strings.NewReader(body))
			require.NoError(t, err)
			r.Header = http.Header{"Origin": {from}, "Content-Type": {"application/json"}}
			res, err := browser.Do(r)
			require.NoError(t, err)
			defer res.Body.Close()
			if reply != nil {
				require.NoError(t, json.NewDecoder(res.Body).Decode(reply))
			}
			return res.StatusCode
		}
		require.Equal(t, http.StatusOK, call("GET", "/", "", origin, nil))
		require.Equal(t, http.StatusUnauthorized, call("GET", "/api/settings", "", origin, nil))
		require.Equal(t, http.StatusOK, call("POST", "/api/auth/device", "{}", origin, nil))
		var poll protocol.DevicePoll
		for poll.Boot == nil {
			require.Equal(t, http.StatusOK, call("POST", "/api/auth/device/poll", "{}", origin, &poll))
			time.Sleep(time.Duration(poll.Interval) * time.Second)
		}
		require.Equal(t, "alice", poll.Boot.User.Login)
		require.NotEmpty(t, jar.Cookies(&url.URL{Scheme: "https", Host: lambdaDomain}))
		require.Empty(t, jar.Cookies(&url.URL{Scheme: "http", Host: lambdaDomain}), "cookies are Secure")

		var settings protocol.Settings
		require.Equal(t, http.StatusOK, call("PATCH", "/api/settings", `{"theme":"dark"}`, origin, nil))
		require.Equal(t, http.StatusForbidden, call("PATCH", "/api/settings", `{"theme":"light"}`, "https://other.test", nil))
		require.Equal(t, http.StatusOK, call("GET", "/api/settings", "", origin, &settings))
		require.Equal(t, "dark", settings.Theme)

		require.Equal(t, http.StatusNoContent, call("POST", "/api/auth/signout", "{}", origin, nil))
		require.Equal(t, http.StatusUnauthorized, call("GET", "/api/settings", "", origin, nil))
	})

	t.Run("a session larger than any event goes from one laptop to another", func(t *testing.T) {
		first, second := rig.NewMachine(t, c.Hub), rig.NewMachine(t, c.Hub)
		id, _ := first.Prompt("<<say kestrel>>")
		noise := make([]byte, 2*maxEventBytes)
		_, _ = rand.Read(noise)
		require.NoError(t, os.WriteFile(filepath.Join(first.SessionDir(id), "files", "noise.bin"), noise, 0o600))

		first.Output(rig.Hangar(t), "sync", "push", c.URL)
		second.Output(rig.Hangar(t), "sync", "pull", c.URL)
		arrived, err := os.ReadFile(filepath.Join(second.SessionDir(id), "files", "noise.bin"))
		require.NoError(t, err)
		require.True(t, bytes.Equal(noise, arrived))
		require.Contains(t, second.Output(rig.Hangar(t), "show", id), "kestrel")
	})
}
