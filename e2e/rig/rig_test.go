package rig_test

import (
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
)

func TestTheRealCLIRunsAScriptAndResumesIt(t *testing.T) {
	t.Parallel()
	m := rig.NewMachine(t, rig.Hub(t))

	session, answer := m.Prompt(`<<think hmm>><<tool bash {"command":"echo $((6*7))","description":"Multiply"}>>`)
	require.Contains(t, answer, "Tool said: 42")
	require.Len(t, m.Hub.Requests("Multiply"), 2)

	require.Equal(t, "recalled=true recalled=false", m.Resume(session, "<<recall Multiply>><<say  >><<recall Divide>>"))
}

func TestAProviderNeedsNoGitHubToken(t *testing.T) {
	t.Parallel()
	m := rig.NewMachine(t, rig.Hub(t))
	m.Setenv("GH_TOKEN=")
	m.Setenv(m.Hub.ProviderEnv()...)

	_, answer := m.Prompt("<<model>>")
	require.Equal(t, "model=claude-sonnet-4.6", answer)
	require.Empty(t, m.Hub.Requests("<<model>>")[0].Token)
}

func TestAzuriteGuardsItsAccount(t *testing.T) {
	t.Parallel()
	endpoint := regexp.MustCompile(`BlobEndpoint=(.*);`).FindStringSubmatch(rig.Azurite(t))[1]

	response, err := http.Get(endpoint + "?comp=list")
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusForbidden, response.StatusCode)
}
