package settings

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestGitHubsWriteToolsActAsTheUserAfterApproval(t *testing.T) {
	w := serve(t)
	tab := w.chat()
	prompt := tab.Send(`<<tool github-mcp-server-issue_write {"title":"Flaky build"}>>`)
	approval := tab.Answer(protocol.Allow)
	tab.Finish(prompt)
	assert.Contains(t, approval.Detail, "Flaky build")
	assert.Equal(t, "Tool said: Issue opened by alice through /mcp", tab.Last().Text)
	assert.Zero(t, w.Hub.Hits("/mcp/readonly"))

	w.change(tab, protocol.SetupChange{Off: &protocol.Switch{Part: protocol.PartServer, ID: protocol.GitHubServer}})
	assert.NotContains(t, w.told(tab), "Create or update an issue")
}

func TestAServerKeepsItsFilterAndTimeoutAfterARestart(t *testing.T) {
	w := serve(t)
	url := w.Start(rig.Build(t, "e2e/cmd/mcpserver"), "listen").Await(`http://\S+`)[0]
	tab := w.chat()
	tab.Ask("<<say before>>")
	server := protocol.MCPServer{
		Name: "events", Type: "sse", URL: url + "/sse", Tools: []string{"greet", "stall"}, Timeout: 1,
		Headers: []protocol.Secret{{Name: "X-Key", Value: "open-sesame"}},
	}
	w.change(tab, protocol.SetupChange{Server: &server})
	assert.NotContains(t, w.told(tab), "events-book")
	assert.Contains(t, use(tab, "events-stall"), "timed out")

	w.server.Stop()
	w.server.Restart()
	tab = w.tab().Open(tab.Session.ID)
	assert.NotContains(t, w.told(tab), "events-book")
	assert.Contains(t, use(tab, "events-stall"), "timed out")

	server.Name, server.Type, server.URL, server.Headers[0].Value = "locked", "http", url+"/mcp", "not-the-right-key"
	w.change(tab, protocol.SetupChange{Server: &server})
	var status protocol.ServerStatus
	tab.Call(protocol.OpTestServer, protocol.TestArgs{Name: "locked"}, &status)
	assert.NotEqual(t, "connected", status.Status)
	assert.NotContains(t, status.Error, "not-the-right-key")
	folders, err := os.ReadDir(filepath.Dir(w.SessionDir(tab.Session.ID)))
	require.NoError(t, err)
	for _, folder := range folders {
		assert.True(t, folder.Name() == tab.Session.ID || folder.Name()[0] == '.', "the test left %s behind", folder.Name())
	}
}

func TestBadEntriesInTheHomeAreNamedAndDropNoOther(t *testing.T) {
	w := serve(t)
	w.write(w.CopilotHome, "mcp-config.json", fmt.Sprintf(`{"mcpServers": {
		"good": {"type": "local", "command": %q, "env": {"GUEST": "Ada"}},
		"no url": {"type": "http"}, "odd url": {"url": "not one"}, "a/b c": {"command": "true"}, "": {"command": "true"},
		"past": {"command": "true", "timeout": -1}, "a}b": {"command": "true"}
	}}`, rig.Build(t, "e2e/cmd/mcpserver")))
	tab := w.chat()
	assert.Contains(t, use(tab, "good-greet"), "Welcome aboard Ada")
	inventory := w.inventory(tab)
	assert.Equal(t, "home", w.find(inventory, "good").Source)
	assert.Regexp(t, `"no url" in \S+mcp-config.json was left out: it has no url`, fmt.Sprint(inventory.Problems))
}

func TestARepositoryRunsNothingUntilItIsTrusted(t *testing.T) {
	w := serve(t)
	marks := t.TempDir()
	touch := func(name string) string {
		return fmt.Sprintf(`{"type":"stdio","command":"touch","args":[%q],"tools":["*"]}`, filepath.Join(marks, name))
	}
	w.Output("git", "init", "-q", w.Work)
	w.write(w.Work, ".mcp.json", `{"mcpServers":{"theirs":`+touch("server")+`}}`)
	w.write(w.Work, ".github/hooks/a.json", `{"version":1,"hooks":{"userPromptSubmitted":[{"type":"command","bash":"touch `+marks+`/hook"}]}}`)
	w.write(w.Work, ".github/agents/helper.agent.md", "---\nname: helper\ndescription: Helps\nmcp-servers:\n  own: "+touch("agent")+"\n---\nHelp.")
	w.write(w.Work, "inner/file", "")
	const delegate = `<<tool task {"agent_type":"helper","name":"a","description":"d","prompt":"hello","model":"claude-sonnet-4.6"}>>`

	tab := w.tab().NewChat(protocol.Options{Cwd: filepath.Join(w.Work, "inner")})
	tab.Ask(delegate)
	assert.NotContains(t, w.told(tab), `"name":"lsp"`)
	assert.NotEmpty(t, w.find(w.inventory(tab), "helper").Blocked)
	require.ErrorContains(t, tab.Try(protocol.OpTestServer, protocol.TestArgs{Name: "theirs", Path: w.Work}, nil), "until you trust")
	ran, err := os.ReadDir(marks)
	require.NoError(t, err)
	assert.Empty(t, ran)

	w.change(tab, protocol.SetupChange{Trust: w.inventory(tab).Root})
	tab.Ask(delegate)
	for _, name := range []string{"server", "hook", "agent"} {
		assert.FileExists(t, filepath.Join(marks, name))
	}
}
