package main

import (
	"encoding/json"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
)

// The web apps that can be measured. browser/apps.mjs knows their pages by the same names.
const (
	hangarApp = "hangar"
	peerApp   = "unleashed"
)

// server is a web app that has just started, on a machine of its own.
type server struct {
	*rig.Process
	b         *bench
	machine   *rig.Machine
	app, url  string
	toHealthy float64
}

func (b *bench) serve(app string, m *rig.Machine) *server {
	port := freePort(b)
	s := &server{b: b, machine: m, app: app, url: "http://localhost:" + port}
	m.Setenv("PORT="+port, "BASE_URL="+s.url)
	command := []string{rig.Hangar(b), "serve"}
	if app == peerApp {
		command = []string{"sh", "-c", "exec " + b.peers[app]}
		m.Setenv("GITHUB_CLIENT_ID="+fakehub.ClientID, "SESSION_SECRET=for the benchmark",
			"COPILOT_CLI_PATH="+rig.CLI(b), "COPILOT_CONFIG_DIR="+m.Getenv("COPILOT_HOME"))
		m.Output(rig.CLI(b), "--help") // the CLI unpacks itself once for each user, which is not the peer's time
	}
	s.toHealthy = timed(func() { s.Process = b.startHealthy(m, port, command...) })
	return s
}

// startHealthy starts a server and waits for its first reply.
func (b *bench) startHealthy(m *rig.Machine, port string, command ...string) *rig.Process {
	process := m.Start(command[0], command[1:]...)
	for !healthy("http://127.0.0.1:" + port) {
		select {
		case <-process.Exited():
			require.FailNow(b, command[0]+" ended before it was healthy")
		case <-b.Context().Done():
			b.FailNow()
		case <-time.After(time.Millisecond):
		}
	}
	return process
}

func freePort(t rig.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

func healthy(origin string) bool {
	response, err := http.Get(origin + "/health")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

// browse runs a scenario of browser/scenarios.mjs in a new Chromium, whose pages stay open until the run ends.
func (s *server) browse(scenario string, args map[string]any) figures {
	job := map[string]any{"scenario": scenario, "args": args, "app": s.app, "url": s.url, "hub": s.machine.Hub.URL}
	if s.app == hangarApp {
		job["link"] = s.Await(`(?m)^Open (\S+)\n`)[1]
	}
	text, err := json.Marshal(job)
	require.NoError(s.b, err)
	s.machine.Setenv("CHROMIUM_PATH=" + os.Getenv("CHROMIUM_PATH"))
	driver := s.machine.Start("node", filepath.Join(rig.Root(), "e2e", "bench", "browser", "main.mjs"), string(text))
	var result figures
	require.NoError(s.b, json.Unmarshal([]byte(driver.Await(`(?m)^figures (.*)\n`)[1]), &result))
	return result
}

// sideBySide measures Hangar, and the peer if it was given. It reports each row with the figure of its key.
func (b *bench) sideBySide(measure func(b *bench, app string) figures, rows ...keyedRow) {
	ours := b.sample(func(b *bench) figures { return measure(b, hangarApp) })
	var theirs figures
	if b.peers[peerApp] != "" {
		// A peer that fails must not take our own figures with it.
		b.nested(func(b *bench) { theirs = b.sample(func(b *bench) figures { return measure(b, peerApp) }) })
	}
	for _, r := range rows {
		require.Contains(b, ours, r.key)
		r.figure = ours[r.key]
		if figure, ok := theirs[r.key]; ok {
			r.peers = []peerFigure{{peerApp, figure}}
		}
		b.report(r.row)
	}
}

type keyedRow struct {
	key string
	row
}
