package chat

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/ask"
	"github.com/hangar-project/hangar/internal/protocol"
)

func (w world) ask(args ...string) rig.Result {
	return w.Hangar(append([]string{"ask", "--server", w.server.URL}, args...)...)
}

func TestAskRunsATurnAndContinuesASession(t *testing.T) {
	w := serve(t)
	var first struct{ Session, Answer string }
	require.NoError(t, json.Unmarshal([]byte(w.ask("--json", "<<stream 100 1>>").Stdout), &first))
	assert.Equal(t, fakehub.Streamed(100), first.Answer)

	second := w.ask("--session", first.Session[:8], "--model", "claude-opus-4.6", "<<recall w99>><<say  \x1b[2J>><<model>>")
	assert.Equal(t, 0, second.Code, second.Stderr)
	assert.Regexp(t, `^recalled=true .*model=claude-opus-4.6\n$`, second.Stdout)
	assert.NotContains(t, second.Stdout, "\x1b")
}

func TestAskPrintsAllThatWasSaidWhileItsConnectionWasDown(t *testing.T) {
	w := serve(t)
	server, err := url.Parse(w.server.URL)
	require.NoError(t, err)
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(server) }}
	first, cut := context.WithCancel(t.Context())
	down, mend := context.WithCancel(t.Context())
	defer cut()
	defer mend()
	network := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if first.Err() == nil {
			r = r.WithContext(first)
		} else {
			<-down.Done()
		}
		proxy.ServeHTTP(rw, r)
	}))
	t.Cleanup(network.Close)
	tab := w.newChat()
	tab.Ask("<<say earlier>>")

	// There are more steps than a snapshot holds.
	script := "<<wait cut>><<say First.>>" + strings.Repeat("<<tool absent {}>>", 60) + "<<say Last.>>"
	answer := make(chan string, 1)
	go func() {
		result, err := ask.Run(t.Context(), tabs.Client(network.URL, "gho_alice"), ask.Turn{Session: tab.Session.ID, Prompt: script, Progress: io.Discard})
		assert.NoError(t, err)
		answer <- result.Answer
	}()
	require.NoError(t, w.hub.Await(t.Context(), "cut"))
	cut()
	w.hub.Release("cut")
	tab.Until("the turn's end", func() bool { return tab.Last().Text == "Last." && tab.Session.Status == protocol.StatusIdle })
	w.server.Stop()
	w.server.Restart()
	mend()
	assert.Equal(t, "First.\n\nLast.", <-answer)
}

func TestAskDoesNotPassOffAnOlderAnswerForAPromptThatWasWithdrawn(t *testing.T) {
	w := serve(t)
	id, _ := w.Prompt("hello")
	tab := w.tab().Open(id)
	tab.Send("<<wait busy>>")
	require.NoError(t, w.hub.Await(t.Context(), "busy"))
	asking := w.Start(rig.Hangar(t), "ask", "--server", w.server.URL, "--session", id, "hello")
	tab.Until("the queued prompt", func() bool { return len(tab.Session.Queue) == 1 && tab.Session.Queue[0].Text == "hello" })
	tab.Call(protocol.OpUnqueue, protocol.TargetArgs{Session: id, ID: tab.Session.Queue[0].ID}, nil)
	asking.Await("withdrawn")
}

func TestAskDeniesToolsUnlessToldOtherwise(t *testing.T) {
	w := serve(t)
	made := filepath.Join(w.Work, "made")
	assert.Contains(t, w.ask("--cwd", w.Work, fakehub.Bash("touch made")).Stderr, "--allow-all")
	assert.NoFileExists(t, made)
	assert.Equal(t, 0, w.ask("--cwd", w.Work, "--allow-all", fakehub.Bash("touch made")).Code)
	assert.FileExists(t, made)
}

func TestAskFailsWithTheCause(t *testing.T) {
	w := serve(t)
	for _, c := range []struct {
		args  []string
		code  int
		words string
	}{
		{[]string{"<<fail 429>>"}, 1, "too many requests"},
		{[]string{"--session", "absent", "hello"}, 1, "absent"},
		{[]string{"--cwd", "/no/such/place", "hello"}, 1, "/no/such/place"},
		{[]string{"--mode", "yolo", "hello"}, 2, "autopilot"},
	} {
		result := w.ask(c.args...)
		assert.Equal(t, c.code, result.Code, c.args)
		assert.Contains(t, result.Stderr, c.words)
		assert.Empty(t, result.Stdout)
	}
}

func TestWithoutALoginTheUserIsToldHowToGetAModel(t *testing.T) {
	w := serve(t, "GH_TOKEN=")
	assert.Contains(t, w.ask("hello").Stderr, "COPILOT_PROVIDER_BASE_URL")
	journals, _ := filepath.Glob(filepath.Join(w.SessionDir("*"), protocol.JournalFile))
	assert.Empty(t, journals)

	w.Setenv(w.hub.ProviderEnv()...)
	w = w.onANewServer()
	assert.Equal(t, "local\n", w.ask("<<say local>>").Stdout)
}

func TestAnAccountWithoutCopilotIsToldSo(t *testing.T) {
	w := serve(t)
	w.hub.SetSubscription("alice", false)
	assert.Contains(t, w.ask("hello").Stderr, "no Copilot subscription")
}

func TestTheRuntimeIsInstalledOnceThroughNpm(t *testing.T) {
	t.Parallel()
	m := rig.NewMachine(t, rig.Hub(t))
	// The package comes from the cache that `npm ci` has filled. That may lack its full description, so npm also
	// gets this machine's way to the registry.
	home, err := os.UserHomeDir()
	require.NoError(t, err)
	m.Setenv("COPILOT_CLI_PATH=", "npm_config_cache="+filepath.Join(home, ".npm"), "npm_config_prefer_offline=true",
		"npm_config_userconfig="+filepath.Join(home, ".npmrc"), "HTTPS_PROXY="+os.Getenv("HTTPS_PROXY"),
		"NODE_EXTRA_CA_CERTS="+os.Getenv("NODE_EXTRA_CA_CERTS"))
	w := world{Machine: m, server: m.Serve()}
	assert.Equal(t, "installed\n", w.ask("<<say installed>>").Stdout)
	w.server.Await("Installed the Copilot runtime")

	w = w.onANewServer()
	assert.Equal(t, "again\n", w.ask("<<say again>>").Stdout)
	assert.NotContains(t, w.server.Output(), "Installing")
}

func TestWithoutNpmTheCLIOnPathIsUsedOrNamed(t *testing.T) {
	bin := t.TempDir()
	w := serve(t, "COPILOT_CLI_PATH=", "PATH="+bin)
	assert.Contains(t, w.ask("hello").Stderr, "install Node.js")

	require.NoError(t, os.Symlink(rig.CLI(t), filepath.Join(bin, "copilot")))
	result := w.ask("<<say found>>")
	assert.Equal(t, "found\n", result.Stdout, result.Stderr)
}
