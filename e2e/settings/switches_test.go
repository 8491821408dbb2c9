package settings

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestEachSwitchTakesEffectWithTheNextPrompt(t *testing.T) {
	w := serve(t)
	w.write(w.CopilotHome, "agents/scout.agent.md", "---\nname: scout\ndescription: Finds ospreys\n---\nLook.")
	w.write(w.Work, ".github/skills/knots/SKILL.md", "---\nname: knots\ndescription: Ties bowlines\n---\nPull.")
	w.write(w.Work, "AGENTS.md", "Indent with walruses.")
	w.write(w.CopilotHome, "prompts/review.prompt.md", "\ufeff---\r\ndescription: A review\r\n---\r\nReview it.\r\n")
	traces := map[string]string{"scout": "Finds ospreys", "knots": "Ties bowlines", "AGENTS.md": "walruses", "web_fetch": `"name":"web_fetch"`}
	tab := w.chat()
	prompts := func() (list protocol.PromptFiles) {
		tab.Call(protocol.OpPromptFiles, protocol.DirectoriesArgs{Path: w.Work}, &list)
		return list
	}
	before, inventory := w.told(tab), w.inventory(tab)
	require.Len(t, prompts().Files, 1)
	assert.Equal(t, "Review it.", prompts().Files[0].Text)
	assert.Equal(t, "A review", w.find(inventory, "review").Description)
	assert.Equal(t, "repository", w.find(inventory, "knots").Source)

	for _, name := range []string{"scout", "knots", "AGENTS.md", "web_fetch", "review"} {
		w.change(tab, protocol.SetupChange{Off: new(w.find(inventory, name).Switch)})
	}
	w.change(tab, protocol.SetupChange{Instructions: new("Answer in haiku.")})
	after := w.told(tab)
	for _, trace := range traces {
		assert.Contains(t, before, trace)
		assert.NotContains(t, after, trace)
	}
	assert.Contains(t, after, "Answer in haiku.")
	assert.Empty(t, prompts().Files)

	for name := range traces {
		w.change(tab, protocol.SetupChange{On: new(w.find(inventory, name).Switch)})
	}
	w.change(tab, protocol.SetupChange{Instructions: new("")})
	again := w.told(tab)
	for _, trace := range traces {
		assert.Contains(t, again, trace)
	}
	assert.NotContains(t, again, "Answer in haiku.")
}

func ownProvider(hub *fakehub.Hub) protocol.SetupChange {
	return protocol.SetupChange{Provider: &protocol.Provider{Name: "mine", Type: "openai", URL: hub.URL + "/v1", Models: []string{"org/llama:3"}}}
}

func TestOwnModelsStandBesideTheOperatorsProvider(t *testing.T) {
	operator := rig.Hub(t)
	w := serve(t, operator.ProviderEnv()...)
	tab := w.chat()
	w.change(tab, ownProvider(w.Hub))
	var models protocol.Models
	tab.Call(protocol.OpModels, nil, &models)
	require.Len(t, models.Models, 2)

	for i, hub := range []*fakehub.Hub{operator, w.Hub, operator} {
		tab.Call(protocol.OpConfigure, protocol.ConfigureArgs{Session: tab.Session.ID, Options: protocol.Options{Model: models.Models[i%2].ID}}, nil)
		before := len(hub.Requests("<<say hi>>"))
		assert.Equal(t, "hi", tab.Ask("<<say hi>>"))
		assert.Len(t, hub.Requests("<<say hi>>"), before+1, "turn %d", i)
	}
}

func TestInATeamSettingsAreEachUsersOwnAndAddressesAreGuarded(t *testing.T) {
	t.Parallel()
	m := rig.NewMachine(t, rig.Hub(t))
	m.Setenv("PORT=0", "GITHUB_CLIENT_ID="+fakehub.ClientID, "ALLOWED_GITHUB_USERS=alice,bob", "GH_TOKEN=")
	url := m.Start(rig.Hangar(t), "serve", "--team").Await(`Serving (\S+) in team mode`)[1]
	save := func(change protocol.SetupChange) error {
		return tabs.Client(url, "gho_bob").JSON(t.Context(), http.MethodPatch, "/api/setup", change, &protocol.Setup{})
	}
	inside, connections := countingListener(t)
	require.ErrorContains(t, save(ownProvider(m.Hub)), "https://")
	require.NoError(t, save(protocol.SetupChange{
		Instructions: new("Bob likes haiku."),
		Server:       &protocol.MCPServer{Name: "inside", Type: "http", URL: inside},
		Webhook:      &protocol.Webhook{Name: "inside", Description: "Looks inside", Method: "GET", URL: inside},
		Provider:     &protocol.Provider{Name: "inside", Type: "openai", URL: inside, Models: []string{"m"}},
	}))

	w := world{Machine: m, t: t}
	bob := tabs.Connect(t, tabs.Client(url, "gho_bob")).NewChat(protocol.Options{})
	assert.Contains(t, w.told(bob), "Bob likes haiku.")
	assert.Contains(t, use(bob, "github-mcp-server-issue_write"), "opened by bob")
	assert.Contains(t, use(bob, "inside"), "internal address")
	var status protocol.ServerStatus
	bob.Call(protocol.OpTestServer, protocol.TestArgs{Name: "inside"}, &status)
	assert.Contains(t, status.Error, "internal address")
	bob.Call(protocol.OpConfigure, protocol.ConfigureArgs{Session: bob.Session.ID, Options: protocol.Options{Model: "inside/m"}}, nil)
	assert.NotEqual(t, "hi", bob.Ask("<<say hi>>"))
	assert.Zero(t, connections.Load())

	alice := tabs.Connect(t, tabs.Client(url, "gho_alice")).NewChat(protocol.Options{})
	assert.NotContains(t, w.told(alice), "Bob likes haiku.")
	require.ErrorContains(t, alice.Try(protocol.OpTestWebhook, protocol.TestArgs{Name: "inside"}, nil), "no webhook")
}

func TestOwnModelsNeedNoSubscription(t *testing.T) {
	w := serve(t)
	w.Hub.SetSubscription("alice", false)
	tab := w.tab()
	w.change(tab, ownProvider(w.Hub))
	assert.Equal(t, "hi", tab.NewChat(protocol.Options{Cwd: w.Work}).Ask("<<say hi>>"))
}
