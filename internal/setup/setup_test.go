package setup

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hangar-project/hangar/internal/protocol"
)

func server(name, url string, header protocol.Secret) *protocol.MCPServer {
	return &protocol.MCPServer{Name: name, Type: "http", URL: url, Headers: []protocol.Secret{header}}
}

func TestARenamedEntryKeepsItsSecretAndItsSwitch(t *testing.T) {
	was := &protocol.Switch{Part: protocol.PartServer, ID: "old"}
	s, err := Apply(protocol.Setup{}, protocol.SetupChange{Server: server(" old ", "https://a.example", protocol.Secret{Name: "X-Key:", Value: " key\n"}), Off: was})
	require.NoError(t, err)
	s, err = Apply(s, protocol.SetupChange{Remove: was, Server: server("new", "https://a.example", protocol.Secret{Name: "x-key", Saved: true})})
	require.NoError(t, err)
	assert.Equal(t, []protocol.MCPServer{*server("new", "https://a.example", protocol.Secret{Name: "x-key", Value: "key", Saved: true})}, s.Servers)
	assert.Equal(t, []protocol.Switch{{Part: protocol.PartServer, ID: "new"}}, s.Off)
}

// Each typed secret names the address that it was typed for.
func TestNoSeriesOfChangesMovesOrShowsASecret(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var stored protocol.Setup
		var secrets map[string]string
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "") }
		for range 12 {
			address, secret := "https://"+pick("a.example", "a.example/x", "b.example"), protocol.Secret{Name: "K", Saved: true}
			if rapid.Bool().Draw(t, "typed") {
				secret.Value = "secret for " + address
			}
			change := protocol.SetupChange{Server: server(pick("a", "b"), address, secret)}
			if rapid.Bool().Draw(t, "a command") {
				change.Server = &protocol.MCPServer{Name: pick("a", "b"), Type: "stdio", Command: "run", Args: []string{address}, Env: []protocol.Secret{secret}}
			}
			if old := pick("", "a", "b"); old != "" {
				change.Remove = &protocol.Switch{Part: protocol.PartServer, ID: old}
			}
			s, _ := Apply(Join(stored, secrets), change)
			for _, server := range s.Servers {
				require.Equal(t, "secret for "+server.URL+strings.Join(server.Args, ""), append(server.Headers, server.Env...)[0].Value)
			}
			stored, secrets = Split(s)
			require.NotContains(t, string(encode(stored)), "secret for")
		}
	})
}

func TestBadChangesAreRefusedWithTheirCause(t *testing.T) {
	key := protocol.Secret{Name: "K", Value: "v"}
	before, err := Apply(protocol.Setup{}, protocol.SetupChange{Server: server("taken", "https://a.example", key)})
	require.NoError(t, err)
	twice := []protocol.Parameter{{Name: "p", Type: "string"}, {Name: "p", Type: "string"}}
	for cause, change := range map[string]protocol.SetupChange{
		"is taken":         {Server: server("Taken", "https://a.example", key)},
		"cannot be a name": {Server: server("a b", "https://a.example", key)},
		"must look like":   {Server: server("a", "https://a.example:99999", key)},
		"hold a password":  {Server: server("a", "https://me:pw@a.example", key)},
		"one line":         {Server: server("a", "https://a.example", protocol.Secret{Name: "K", Value: "a\r\nHost: b"})},
		"no saved value":   {Server: server("a", "https://a.example", protocol.Secret{Name: "K", Saved: true})},
		"there twice":      {Webhook: &protocol.Webhook{Name: "a", Description: "d", URL: "https://a.example", Method: "get", Parameters: twice}},
		"at least one":     {Provider: &protocol.Provider{Name: "a", Type: "azure", URL: "https://a.example", Models: []string{" "}}},
		"no longer there":  {Remove: &protocol.Switch{Part: protocol.PartWebhook, ID: "taken"}},
		"10,000":           {Instructions: new(strings.Repeat("é", protocol.MaxInstructionChars+1))},
		"256 KB":           {Trust: strings.Repeat("x", protocol.MaxSetupBytes)},
	} {
		after, err := Apply(before, change)
		require.ErrorContains(t, err, cause)
		assert.Equal(t, before, after, cause)
	}
}
