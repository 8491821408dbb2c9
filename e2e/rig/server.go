package rig

import (
	"context"
	"net/url"

	"github.com/stretchr/testify/require"
)

// Server is a running `hangar serve` in personal mode.
type Server struct {
	*Process
	// URL is the server's origin. Link signs one browser in, once.
	URL, Link string

	machine *Machine
	port    string
}

// Serve starts `hangar serve` on a free port.
func (m *Machine) Serve() *Server {
	m.t.Helper()
	s := &Server{machine: m, port: "0"}
	s.start()
	return s
}

// Restart kills the server, unless it has ended already, and starts it again at the same address.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	s.start()
}

func (s *Server) start() {
	t := s.machine.t
	t.Helper()
	cmd := s.machine.command(context.WithoutCancel(t.Context()), Hangar(t), "serve")
	cmd.Env = append(cmd.Env, "PORT="+s.port)
	s.Process = start(t, cmd)
	s.Link = s.Await(`(?m)^Open (\S+)\n`)[1]
	link, err := url.Parse(s.Link)
	require.NoError(t, err)
	s.URL, s.port = link.Scheme+"://"+link.Host, link.Port()
}
