// Demo runs the real hangar binary on the stand-in for GitHub, with sample sessions and a scripted model, so that
// anyone can try it without an account. Everything is in a temp folder, which Ctrl-C removes.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
)

const welcome = `
Hangar demo. The agent and its tools are real; the model is a script, and GitHub is a stand-in.

  Browser:   %s
  Terminal:  %s

Type any prompt. Ctrl-C stops the demo and removes its files.
`

func main() {
	ok := rig.Main(func(t *rig.Scope) {
		m := newMachine(t)
		server := m.Serve()
		fmt.Printf(welcome, server.Link, writeLauncher(t, m))
		select {
		case <-t.Context().Done():
		case <-server.Exited():
			t.Errorf("The server ended.")
		}
	})
	if !ok {
		os.Exit(1)
	}
}

func newMachine(t rig.T) *rig.Machine {
	var model model
	hub, err := fakehub.Start(fakehub.Options{Improvise: model.improvise, Models: []string{mainModel, mainModel + "-mini"}})
	require.NoError(t, err)
	t.Cleanup(hub.Close)

	m := rig.NewMachine(t, hub)
	m.Setenv("GITHUB_CLIENT_ID="+fakehub.ClientID, "ALLOWED_GITHUB_USERS=alice", "COPILOT_MODEL="+mainModel)
	m.Work = filepath.Join(m.Home, "invoice-api")
	model.project, model.hub = m.Work, hub

	require.NoError(t, os.CopyFS(m.Work, os.DirFS(filepath.Join(rig.Root(), "e2e", "demo", "testdata", "invoice-api"))))
	m.Output("git", "init", "--initial-branch=main")
	m.Output("git", "add", ".")
	m.Output("git", "-c", "user.name=alice", "-c", "user.email=alice@example.com", "commit", "--message=Add invoice totals")

	for _, session := range samples(m.Home) {
		require.NoError(t, os.MkdirAll(session.Cwd, 0o700))
		require.NoError(t, session.Save(m.CopilotHome))
	}
	return m
}

// writeLauncher writes a script that runs hangar on the demo's machine, from any terminal.
func writeLauncher(t rig.T, m *rig.Machine) string {
	var script strings.Builder
	script.WriteString("#!/bin/sh\n" + `exec env -i TERM="$TERM" COLORTERM="$COLORTERM"`)
	for _, word := range append(m.Environ(), rig.Hangar(t)) {
		fmt.Fprintf(&script, " '%s'", strings.ReplaceAll(word, "'", `'\''`))
	}
	script.WriteString(` "$@"` + "\n")
	path := filepath.Join(m.Home, "hangar")
	require.NoError(t, os.WriteFile(path, []byte(script.String()), 0o700))
	return path
}
