//go:build linux

package team

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
)

func TestGitAndGhAndTheModelFollowARefreshedToken(t *testing.T) {
	w := newWorld(t)
	gh := filepath.Join(w.Home, "bin", "gh")
	require.NoError(t, os.WriteFile(gh, []byte("#!/bin/sh\necho \"gh has ${GH_TOKEN#gho_}.\"\n"), 0o755))
	w.Hub.ExpireTokens(8 * time.Hour)
	w.serve().signIn("alice")
	alice := w.chat("alice")
	// The runtime hides a whole token from the model.
	script := fmt.Sprintf(`git config --global credential.helper store; gh; echo url=%s/acme/site.git | git credential fill >$TMPDIR/c
		git credential approve <$TMPDIR/c; sed -n 's/^password=gho_\(.*\)/git has \1./p' $TMPDIR/c; rm $TMPDIR/c
		echo url=http://elsewhere.invalid/ | git credential fill`, w.Hub.URL)
	said := shell(alice, script)
	assert.Contains(t, said, "gh has alice.\ngit has alice.\n")
	assert.Contains(t, said, "could not read Username")

	// The turn is under way when the token runs out, and is replaced because of someone's request.
	alice.Send("<<wait refresh>>" + fakehub.Bash("pwd"))
	require.NoError(t, w.Hub.Await(t.Context(), "refresh"))
	w.Hub.Advance(9 * time.Hour)
	w.signIn("alice")
	w.Hub.Release("refresh")
	alice.Sees("Tool said: " + w.folder("alice", "home"))
	requests := w.Hub.Requests("<<wait refresh>>")
	assert.Equal(t, "gho_alice_2", requests[len(requests)-1].Token)
	assert.Contains(t, shell(alice, script), "gh has alice_2.\ngit has alice_2.\n")
	w.requireNoTokenOnDisk("alice")
}

// requireNoTokenOnDisk does not go by grep's exit code, which is 2 when the worker replaces a file meanwhile.
func (w *world) requireNoTokenOnDisk(login string) {
	w.t.Helper()
	require.DirExists(w.t, w.folder(login))
	require.Empty(w.t, w.Run("grep", "-rl", "gho_"+login, w.folder(login)).Stdout)
}

func TestTheOperatorsKeysStayWithTheWorker(t *testing.T) {
	const key, password = "sk-of-the-operator", "of-the-proxy"
	w := newWorld(t)
	hub, err := url.Parse(w.Hub.URL)
	require.NoError(t, err)
	provider := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+key || r.Header.Get("X-Tenant") != key {
			http.Error(rw, "wrong key", http.StatusUnauthorized)
			return
		}
		httputil.NewSingleHostReverseProxy(hub).ServeHTTP(rw, r)
	}))
	t.Cleanup(provider.Close)
	proxy := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		assert.Contains(t, r.Host, "behind.invalid")
		r.Header.Set("Authorization", r.Header.Get("Proxy-Authorization"))
		if _, given, _ := r.BasicAuth(); given != password {
			rw.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		rw.WriteHeader(map[string]int{http.MethodGet: http.StatusTeapot, http.MethodConnect: http.StatusGone}[r.Method])
	}))
	t.Cleanup(proxy.Close)
	address := strings.Replace(proxy.URL, "//", "//hangar:"+password+"@", 1)
	w.Setenv(w.Hub.ProviderEnv()...)
	w.Setenv("COPILOT_PROVIDER_BASE_URL="+provider.URL+"/v1", "COPILOT_PROVIDER_API_KEY="+key, "COPILOT_PROVIDER_HEADERS=X-Tenant: "+key,
		"http_proxy="+address, "HTTPS_PROXY="+address)

	alice := w.serve().chat("alice")
	said := shell(alice, `git ls-remote http://behind.invalid/; git ls-remote https://behind.invalid/`)
	assert.Contains(t, said, "418")
	assert.Contains(t, said, "410")
	// The agent could read all of its runtime's memory.
	for _, p := range processesOf(uidOf(t, alice)) {
		memory := memoryOf(p.Pid)
		assert.False(t, strings.Contains(memory, key) || strings.Contains(memory, password))
		if name, _ := p.Name(); strings.HasPrefix(name, "copilot") {
			assert.Positive(t, strings.Count(memory, alice.Session.ID), "the memory was read")
		}
	}
}

// memoryOf returns what a process has written.
func memoryOf(pid int32) string {
	maps, _ := os.ReadFile(fmt.Sprintf("/proc/%d/maps", pid))
	file, err := os.Open(fmt.Sprintf("/proc/%d/mem", pid))
	if err != nil {
		return ""
	}
	defer file.Close()
	var all strings.Builder
	for line := range strings.Lines(string(maps)) {
		var from, to int64
		if _, err := fmt.Sscanf(line, "%x-%x rw", &from, &to); err == nil && to-from <= 128<<20 {
			part := make([]byte, to-from)
			n, _ := file.ReadAt(part, from)
			all.Write(part[:n])
		}
	}
	return all.String()
}

func TestSecretsThatCannotBeKeptAreRefused(t *testing.T) {
	w := newWorld(t, "COPILOT_PROVIDER_BASE_URL=http://127.0.0.1:1/v1", "COPILOT_PROVIDER_API_KEY_COMMAND=cat key")
	assert.Contains(t, w.Hangar("serve", "--team").Stderr, "set COPILOT_PROVIDER_API_KEY instead")
}
