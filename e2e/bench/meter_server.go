package main

import (
	"io"
	"net/http"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/protocol"
)

// meteredServer is a server on the meter's home and index, with one tab.
type meteredServer struct {
	*server
	m      *meter
	client *client.Client
	tab    *tabs.Tab
}

func (m *meter) serve() meteredServer {
	machine := m.b.machine()
	machine.Setenv("COPILOT_HOME="+m.CopilotHome, "XDG_CACHE_HOME="+m.Getenv("XDG_CACHE_HOME"))
	s := meteredServer{server: m.b.serve(hangarApp, machine), m: m}
	s.client = tabs.Client(s.url, "gho_alice")
	s.tab = tabs.Connect(m.b, s.client)
	return s
}

func (s meteredServer) measure(work string, do func()) { s.m.during(s.Pid(), "server: "+work, do) }

// ask measures one request on the socket, and returns its result.
func (s meteredServer) ask[R any](work string, op protocol.Op, args any) (result R) {
	s.measure(work, func() { s.tab.Call(op, args, &result) })
	return result
}

// order measures a request that has no result.
func (s meteredServer) order(work string, op protocol.Op, args any) {
	s.measure(work, func() { s.tab.Call(op, args, nil) })
}

// export returns a session's transcript, as a browser downloads it.
func (s meteredServer) export(id string) (text []byte) {
	s.measure("export as md", func() {
		var download protocol.Download
		s.tab.Call(protocol.OpExport, protocol.ExportArgs{Session: id, Format: "md"}, &download)
		response, err := http.Get(s.url + download.Path)
		require.NoError(s.b, err)
		defer response.Body.Close()
		text, err = io.ReadAll(response.Body)
		require.NoError(s.b, err)
	})
	return text
}

// draw runs a scenario of browser/scale.mjs, whose costs are those of the page: its main thread and its heap.
func (s meteredServer) draw(scenario string, args map[string]any, steps ...string) {
	got := s.browse(scenario, args)
	for _, step := range steps {
		require.Contains(s.b, got, step+" wall")
		s.m.costs = append(s.m.costs, cost{"browser: " + step, got[step+" wall"], got[step+" cpu"], got[step+" memory"]})
	}
}
