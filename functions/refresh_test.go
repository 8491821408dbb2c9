package functions

import (
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hangar-project/hangar/internal/protocol"
)

const tokenPath = "/login/oauth/access_token"

// aboutToExpire signs alice in with a token that is due for a refresh.
func aboutToExpire(t *testing.T) (*site, *agent, protocol.Access) {
	s := newTeamSite(t)
	s.hub.ExpireTokens(8 * time.Hour)
	alice := s.user("alice")
	access := alice.connect()
	s.advance(8*time.Hour - 10*time.Minute)
	return s, alice, access
}

// failAfterRefresh makes so many writes of the present instances fail, once GitHub has refreshed a token.
func (s *site) failAfterRefresh(writes int64) {
	var failed atomic.Int64
	exchanges := s.hub.Hits(tokenPath)
	s.down.Store(new(func() bool { return s.hub.Hits(tokenPath) > exchanges && failed.Add(1) <= writes }))
}

// loseInstances has a worker's renewal refresh the token, on instances that never reach storage again.
func (s *site) loseInstances(old protocol.Access) protocol.Access {
	s.failAfterRefresh(1 << 30)
	renewed := s.renew(old).decoded[protocol.Access]()
	s.restart("HANGAR_TEAM=true", "ALLOWED_GITHUB_USERS=Alice,bob")
	s.advance(time.Hour)
	return renewed
}

func TestAnExpiringTokenIsRefreshedOnce(t *testing.T) {
	s, alice, access := aboutToExpire(t)
	exchanges := s.hub.Hits(tokenPath)
	assert.Equal(t, 8, successes(func() reply { return s.renew(access) }))
	assert.Equal(t, exchanges+1, s.hub.Hits(tokenPath))
	assert.NotEqual(t, access.GitHubToken, alice.connect().GitHubToken)

	s.hub.Advance(9 * time.Hour) // GitHub's clock alone
	alice.connect()
}

func TestAnInstanceStoresANewTokenOnceStorageIsBack(t *testing.T) {
	s, alice, access := aboutToExpire(t)
	s.failAfterRefresh(1)
	alice.call("GET /api/settings", nil).is(http.StatusOK)
	assert.NotEqual(t, access.GitHubToken, alice.connect().GitHubToken)
}

func TestAWorkerCarriesANewTokenThroughAnOutage(t *testing.T) {
	s, alice, old := aboutToExpire(t)
	renewed := s.loseInstances(old)
	assert.NotEqual(t, old.GitHubToken, renewed.GitHubToken)

	// The browser gets there first, and finds only the dead token.
	alice.call("GET /api/settings", nil).is(http.StatusServiceUnavailable)
	s.renew(renewed).is(http.StatusOK)
	assert.Equal(t, renewed.GitHubToken, alice.connect().GitHubToken)

	s.advance(8 * time.Hour)
	latest := alice.connect().GitHubToken
	assert.Equal(t, latest, s.renew(renewed).decoded[protocol.Access]().GitHubToken, "an old grant brings no old token back")
}

func TestATokenThatNobodyBringsIsAwaitedOnlyForAWhile(t *testing.T) {
	s, alice, old := aboutToExpire(t)
	renewed := s.loseInstances(old)
	alice.call("GET /api/settings", nil).is(http.StatusServiceUnavailable)
	s.advance(3 * time.Minute)
	alice.call("GET /api/settings", nil).is(http.StatusUnauthorized)
	s.renew(renewed).is(http.StatusUnauthorized)
}
