package functions

import (
	"io/fs"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/protocol"
)

const testKey = "sk-the-users-own-key"

func addProvider(a *agent) reply {
	provider := protocol.Provider{Name: "mine", Type: "openai", URL: "https://models.example/v1", Models: []string{"m"}, Key: protocol.Secret{Value: testKey}}
	return a.call("PATCH /api/setup", protocol.SetupChange{Provider: &provider}).is(http.StatusOK)
}

func TestOnlyItsUsersWorkerGetsASecret(t *testing.T) {
	s := newTeamSite(t)
	alice := s.user("alice")
	for _, shown := range []reply{addProvider(alice), alice.call("GET /api/setup", nil), alice.call("GET /api/account/export", nil)} {
		assert.Contains(t, shown.Body.String(), "models.example")
		assert.NotContains(t, shown.Body.String(), testKey)
	}
	stored := os.DirFS(s.dir)
	require.NoError(t, fs.WalkDir(stored, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			body, _ := fs.ReadFile(stored, name)
			assert.NotContains(t, string(body), testKey, name)
		}
		return err
	}))
	assert.Equal(t, testKey, alice.connect().Setup.Providers[0].Key.Value)
	assert.Empty(t, s.user("bob").connect().Setup.Providers)
}

func TestSecretsSurviveARotationAndTheRestSurvivesALostSecret(t *testing.T) {
	s := newTeamSite(t)
	addProvider(s.user("alice"))
	team, next := []string{"HANGAR_TEAM=true", "ALLOWED_GITHUB_USERS=alice"}, "SESSION_SECRET=the next secret, also long"
	s.restart(append(team, next, "SESSION_SECRET_PREVIOUS="+testSecret)...)
	s.bearer(testOperatorKey).call("POST /api/operator/reseal", nil).is(http.StatusOK)
	s.restart(append(team, next)...)
	assert.Equal(t, testKey, s.user("alice").connect().Setup.Providers[0].Key.Value)

	s.restart(append(team, "SESSION_SECRET=a third one, with no previous")...)
	kept := s.user("alice").call("GET /api/setup", nil).decoded[protocol.Setup]().Providers[0]
	assert.Equal(t, "mine", kept.Name)
	assert.False(t, kept.Key.Saved)
}
