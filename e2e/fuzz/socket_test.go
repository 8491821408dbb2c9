// Package fuzz runs the worker in the test's own process, so that the fuzzer sees which of its code an input reaches.
package fuzz

import (
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/server"
	"github.com/hangar-project/hangar/worker"
)

func TestMain(m *testing.M) {
	// The worker starts its own program again to clean up after runtimes. Here there are none.
	if len(os.Args) < 2 || os.Args[1] != worker.JanitorCommand {
		m.Run()
	}
}

// serve has no runtime, so that no input can become a command.
func serve(t rig.T, m *rig.Machine) string {
	mux := http.NewServeMux()
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)
	m.Setenv("BASE_URL="+site.URL, "COPILOT_CLI_PATH="+filepath.Join(m.Home, "absent"))
	c, err := config.LoadServer(m.Environ(), "")
	require.NoError(t, err)
	require.NoError(t, c.EnsureSecret())
	c.WorkerKey, c.FunctionsURL = "the worker key of this test", site.URL
	log := slog.New(slog.DiscardHandler)
	functions, err := server.Functions(c, "test", log, nil)
	require.NoError(t, err)
	w, err := worker.New(t.Context(), worker.Options{
		Config: c, Recheck: time.Minute, UserHome: m.Home, WorkDir: m.Work, Progress: func(string) {}, Log: log,
	})
	require.NoError(t, err)
	t.Cleanup(w.Close)
	mux.Handle("/", functions)
	mux.Handle(protocol.SocketPath, w)
	return site.URL
}

// addSeeds makes each request that the protocol names, with arguments of every kind.
func addSeeds(f *testing.F, session string) {
	args, _ := json.Marshal(map[string]any{
		"session": session, "id": "x", "cursor": "a.1", "before": "0.x", "path": "~", "search": "a", "limit": 5, "format": "md", "name": "n",
		"decision": protocol.Allow, "options": protocol.Options{Mode: protocol.ModePlan}, "prompt": protocol.Prompt{ID: "p", Text: "hello"},
	})
	files, _ := filepath.Glob(filepath.Join(rig.Root(), "internal", "protocol", "*.go"))
	require.NotEmpty(f, files)
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(f, err)
		for _, op := range regexp.MustCompile(`\bOp += "([^"]+)"`).FindAllSubmatch(source, -1) {
			for _, args := range []string{string(args), "null", `{"session":"draft","new":{}}`} {
				f.Add([]byte(`{"id":1,"op":"` + string(op[1]) + `","args":` + args + `}`))
			}
		}
	}
	for _, odd := range []string{"", "null", "[]", `{"id":"1"}`, "\xff", `{"id":1,"op":"watch","args":7}`} {
		f.Add([]byte(odd))
	}
}

// FuzzSocket expects a reply to every request, and a stated close after anything else. Only the missing
// runtime may be the server's fault.
func FuzzSocket(f *testing.F) {
	m := rig.NewMachine(f, rig.Hub(f))
	session := homes.NewSession(1, time.Now(), homes.Workspace{Cwd: m.Work})
	require.NoError(f, session.Turn("a question", "an answer", homes.Shell("ls", "a")).Save(m.CopilotHome))
	functions := tabs.Client(serve(f, m), "gho_alice")
	addSeeds(f, session.ID)
	f.Fuzz(func(t *testing.T, input []byte) {
		ctx, cancel := context.WithTimeout(t.Context(), rig.Patience)
		defer cancel()
		conn := tabs.DialRaw(t, functions)
		require.NoError(t, conn.Write(ctx, websocket.MessageText, input))
		var request protocol.Request
		valid := json.Unmarshal(input, &request) == nil
		for {
			var message protocol.Message
			err := wsjson.Read(ctx, conn, &message)
			switch websocket.CloseStatus(err) {
			case websocket.StatusInvalidFramePayloadData:
				require.False(t, valid)
				return
			case websocket.StatusPolicyViolation:
				require.Error(t, protocol.CheckShape(input))
				return
			}
			require.NoError(t, err)
			if message.Error != nil && !strings.Contains(message.Error.Message, "COPILOT_CLI_PATH") {
				require.NotEqual(t, protocol.CodeInternal, message.Error.Code, message.Error.Message)
			}
			if valid && message.Re == request.ID {
				return
			}
		}
	})
}
