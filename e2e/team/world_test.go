//go:build linux

// Package team tests team mode with the real binary, real runtimes and real uids.
package team

import (
	"context"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

const operatorKey = "the-key-of-the-operator"

type world struct {
	*rig.Machine
	t      *testing.T
	server *rig.Process
	url    string
	// command starts hangar.
	command []string
}

// newWorld is a machine whose folders only root may enter.
func newWorld(t *testing.T, env ...string) *world {
	t.Helper()
	require.Zero(t, os.Geteuid(), "these tests give users their own uids, which needs root: run `sudo -E env PATH=$PATH go test ./e2e/team`")
	t.Parallel()
	w := &world{Machine: rig.NewMachine(t, rig.Hub(t)), t: t, command: []string{rig.Hangar(t)}}
	w.Setenv("PORT=0", "GITHUB_CLIENT_ID="+fakehub.ClientID, "GITHUB_CLIENT_SECRET="+fakehub.ClientSecret,
		"ALLOWED_GITHUB_USERS=alice,bob,carol", "HANGAR_OPERATOR_KEY="+operatorKey, "GH_TOKEN=gho_operator")
	// Whatever would leave the machine ends here.
	outside := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		t.Errorf("a request for %s was about to leave the machine", r.Host)
		rw.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(outside.Close)
	w.Setenv("HTTPS_PROXY=" + outside.URL)
	w.Setenv(env...)
	return w
}

// restricted starts hangar through setpriv, from copies that any uid can reach, wherever the checkout is.
func (w *world) restricted(setpriv ...string) *world {
	for _, dir := range []string{filepath.Dir(w.Home), w.Home, w.Work} {
		require.NoError(w.t, os.Chmod(dir, 0o755))
	}
	w.copy(rig.Hangar(w.t), filepath.Join(w.Home, "hangar"))
	w.Setenv("COPILOT_CLI_PATH=" + w.copyRuntime(filepath.Join(w.Home, "runtime")))
	w.command = append(append([]string{"setpriv"}, setpriv...), filepath.Join(w.Home, "hangar"))
	return w
}

func (w *world) copy(from, to string) {
	w.Output("sh", "-c", `cp -al "$0" "$1" || { rm -rf "$1"; cp -a "$0" "$1"; }`, from, to)
}

// copyRuntime copies the runtime's package, and returns the program in it.
func (w *world) copyRuntime(to string) string {
	from, program, _ := strings.Cut(rig.Runtime(w.t), "/prebuilds/")
	w.copy(from+"/.", to)
	return filepath.Join(to, "prebuilds", program)
}

// likeDocker has the rights of a container's root, which may make no namespace.
func (w *world) likeDocker() *world { return w.restricted("--bounding-set=-sys_admin,-sys_ptrace") }

func (w *world) start(args ...string) *rig.Process {
	return w.Start(w.command[0], append(w.command[1:], args...)...)
}

func (w *world) serve() *world {
	w.t.Helper()
	w.server = w.start("serve", "--team")
	w.url = w.server.Await(`Serving (\S+) in team mode`)[1]
	// At another address it would be another server, and would wait for this one's leases.
	w.Setenv("PORT=" + w.url[strings.LastIndex(w.url, ":")+1:])
	return w
}

// eachLayering runs a test with every layer that this machine has, and again without namespaces.
func eachLayering(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	t.Run("all layers", func(t *testing.T) { test(t, newWorld(t)) })
	t.Run("no namespaces", func(t *testing.T) { test(t, newWorld(t).likeDocker()) })
}

func (w *world) tab(login string) *tabs.Tab {
	w.t.Helper()
	return tabs.Connect(w.t, tabs.Client(w.url, "gho_"+login))
}

func (w *world) chat(login string) *tabs.Tab {
	w.t.Helper()
	return w.tab(login).NewChat(protocol.Options{})
}

// folder is a user's folder on the worker.
func (w *world) folder(login string, parts ...string) string {
	return filepath.Join(w.DataDir, "users", strconv.FormatInt(w.Hub.UserID(login), 10), filepath.Join(parts...))
}

// signIn returns a browser that has gone through the web flow.
func (w *world) signIn(login string) *http.Client {
	w.t.Helper()
	jar, _ := cookiejar.New(nil)
	browser := &http.Client{Jar: jar}
	w.Hub.NextLogin(login)
	require.Equal(w.t, http.StatusOK, w.request(browser, http.MethodGet, "/auth/github"))
	require.Equal(w.t, http.StatusOK, w.request(browser, http.MethodGet, "/api/devices"))
	return browser
}

func (w *world) request(browser *http.Client, method, path string) int {
	w.t.Helper()
	request, err := http.NewRequestWithContext(w.t.Context(), method, w.url+path, nil)
	require.NoError(w.t, err)
	request.Header.Set("Origin", w.url)
	reply, err := browser.Do(request)
	require.NoError(w.t, err)
	require.NoError(w.t, reply.Body.Close())
	return reply.StatusCode
}

// allow sends a prompt, and allows what it asks for until done says so.
func allow(tab *tabs.Tab, text string, done func(protocol.Prompt) bool) {
	prompt := tab.Send(text)
	for {
		tab.Until("an approval or the end", func() bool { return len(tab.Session.Approvals) > 0 || done(prompt) })
		if len(tab.Session.Approvals) == 0 {
			return
		}
		tab.Answer(protocol.Allow)
	}
}

// shell has the agent run a script, and returns what the model was told of it.
func shell(tab *tabs.Tab, script string) string {
	before := len(tab.Items)
	allow(tab, fakehub.Bash("exec 2>&1; "+script), func(protocol.Prompt) bool {
		return tab.Session.Problem != nil ||
			tab.Session.Status == protocol.StatusIdle && len(tab.Items) > before && tab.Last().Kind == protocol.KindAssistant
	})
	if tab.Session.Problem != nil {
		return tab.Session.Problem.Message
	}
	return strings.TrimPrefix(tab.Last().Text, "Tool said: ")
}

// uidOf asks the agent who it is.
func uidOf(t *testing.T, tab *tabs.Tab) (uid uint32) {
	t.Helper()
	said := shell(tab, "id -u")
	_, err := fmt.Sscan(said, &uid)
	require.NoError(t, err, said)
	return uid
}

// processesOf lists the living processes of a uid that the worker made.
func processesOf(uid uint32) (found []*process.Process) {
	all, _ := process.Processes()
	for _, p := range all {
		if uids, _ := p.Uids(); len(uids) > 0 && uids[0] == uid {
			if status, err := p.Status(); err == nil && status[0] != process.Zombie {
				found = append(found, p)
			}
		}
	}
	return found
}

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, time.Minute, 20*time.Millisecond, what)
}

// closed reads from a tab until the worker closes it, and returns the reason.
func closed(t *testing.T, tab *tabs.Tab) error {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for {
		if _, err := tab.Conn.Next(ctx); err != nil {
			return err
		}
	}
}
