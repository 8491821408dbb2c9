package chat

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestTheOwnersAgentPushesFromAWorkspaceAndElsewhereUsesTheOwnersGit(t *testing.T) {
	w := serve(t)
	w.Output("sh", "-ec", `git config --global user.name alice; git config --global user.email alice@example.com
		git config --global credential.helper store
		git init -q -b main; git commit -q --allow-empty -m one; git clone -q --bare . ../app.git`)
	bare := filepath.Join(w.Home, "app.git")
	w.hub.AddRepository("alice/app", bare)
	push := func(where protocol.Options, branch string) string {
		where.Mode = protocol.ModeAutopilot
		tab := w.tab().NewChat(where)
		tab.Ask(fakehub.Bash("git commit -q --allow-empty -m two; git push "+w.hub.URL+"/alice/app.git HEAD:"+branch) + `<<tool task_complete {"summary":"Done."}>>`)
		return tab.Items[1].Text
	}

	push(protocol.Options{Repository: "alice/app"}, "from-workspace")
	assert.Equal(t, "two", w.Output("git", "-C", bare, "log", "-1", "--format=%s", "from-workspace"))
	assert.NoFileExists(t, filepath.Join(w.Home, ".git-credentials"), "the owner's own helper is not given the token")
	assert.Contains(t, push(protocol.Options{}, "from-project"), "could not read Username")
}

func TestWithoutATokenTheOwnersGitPushesFromAWorkspace(t *testing.T) {
	w := serve(t)
	w.Output("sh", "-ec", `git config --global user.name alice; git config --global user.email alice@example.com
		git config --global credential.helper '!own() { echo $1 >>~/asked; echo username=alice; echo password=gho_alice; }; own'
		git init -q -b main; git commit -q --allow-empty -m one; git clone -q --bare . ../app.git`)
	bare := filepath.Join(w.Home, "app.git")
	w.hub.AddRepository("alice/app", bare)
	w.Setenv(append(w.hub.ProviderEnv(), "GH_TOKEN=")...)
	w = w.onANewServer()
	owner, err := config.LoadClient(w.Environ(), w.server.URL)
	require.NoError(t, err)

	tab := tabs.Connect(t, client.New(w.server.URL, owner.Token)).NewChat(protocol.Options{Repository: "alice/app", Mode: protocol.ModeAutopilot})
	tab.Ask(fakehub.Bash("rm -f ~/asked; git commit -q --allow-empty -m two; git push origin HEAD:pushed") + `<<tool task_complete {"summary":"Done."}>>`)
	assert.Contains(t, w.Output("cat", filepath.Join(w.Home, "asked")), "get\nstore")
	assert.Equal(t, "two", w.Output("git", "-C", bare, "log", "-1", "--format=%s", "pushed"))

	// Git reports in this way on a token that has gone since it was handed out.
	report := `printf 'url=` + w.hub.URL + `\nusername=x-access-token\npassword=gho_earlier\n' | git credential approve`
	tab.Ask(fakehub.Bash(report+" && echo reported >>~/asked") + `<<tool task_complete {"summary":"Done."}>>`)
	assert.Regexp(t, `get\nstore\nreported$`, w.Output("cat", filepath.Join(w.Home, "asked")), "the owner's helper is not given it")
}
