package functions

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/push"
)

func (a *agent) pushState() protocol.PushState {
	return a.call("GET /api/push", nil).decoded[protocol.PushState]()
}

func (a *agent) subscribe() fakehub.Subscription {
	subscription := a.site.hub.Subscribe(a.pushState().Key)
	a.call("PUT /api/push", subscription).is(http.StatusNoContent)
	return subscription
}

func (s *site) notify(access protocol.Access, n protocol.Notification) reply {
	return s.worker().call("POST "+protocol.NotifyPath, n, "Authorization", "Bearer "+access.Grant)
}

var approvalWaits = protocol.Notification{Session: "s1", Project: "acme/api", Need: protocol.NeedApproval, Count: 2}

func TestEachSignedInDeviceIsNotifiedOnce(t *testing.T) {
	s := newSite(t)
	stale := s.owner().subscribe()
	s.advance(32 * 24 * time.Hour)
	phone, leaver, twice := s.owner(), s.owner(), s.owner()
	kept, left := phone.subscribe(), leaver.subscribe()
	twice.call("PUT /api/push", kept).is(http.StatusNoContent)
	leaver.call("POST /api/auth/signout", nil).is(http.StatusNoContent)

	s.notify(phone.connect(), approvalWaits).is(http.StatusNoContent)
	require.Len(t, s.hub.Pushes(kept.Endpoint), 1)
	assert.JSONEq(t, `{"title":"Copilot needs your approval","body":"acme/api","path":"/s/s1","count":2}`, string(s.hub.Pushes(kept.Endpoint)[0]))
	assert.Empty(t, s.hub.Pushes(left.Endpoint))
	assert.Empty(t, s.hub.Pushes(stale.Endpoint))

	longest := protocol.Notification{Session: strings.Repeat("a", 255), Project: strings.Repeat("<", 5000), Need: protocol.NeedFailed}
	s.notify(phone.connect(), longest).is(http.StatusNoContent)
	assert.Len(t, s.hub.Pushes(kept.Endpoint), 2)
	s.notify(phone.connect(), protocol.Notification{Session: "s1", Need: "lunch"}).is(http.StatusBadRequest)
}

func TestADeviceWhoseSignInHasExpiredIsNotifiedUntilItIsRevokedOrSignsInAgain(t *testing.T) {
	s := newSite(t)
	lost, phone := s.owner().subscribe(), s.owner().subscribe()
	s.owner()
	s.advance(25 * time.Hour)
	laptop := s.owner()
	s.notify(laptop.connect(), approvalWaits).is(http.StatusNoContent)
	require.Len(t, s.hub.Pushes(phone.Endpoint), 1)
	assert.JSONEq(t, `{"title":"Copilot needs your approval","body":"Sign in again to see it.","path":"/s/s1","count":2}`, string(s.hub.Pushes(phone.Endpoint)[0]))
	devices := func() []protocol.Device {
		return laptop.call("GET /api/devices", nil).decoded[protocol.Devices]().Devices
	}
	require.Len(t, devices(), 3)
	assert.True(t, devices()[0].Expired)

	laptop.call("DELETE /api/devices/"+devices()[0].ID, nil).is(http.StatusNoContent)
	again := s.owner()
	next := s.hub.Subscribe(again.pushState().Key)
	again.call("PUT /api/push", map[string]any{"endpoint": next.Endpoint, "keys": next.Keys, "replaces": phone.Endpoint}).is(http.StatusNoContent)
	assert.Len(t, devices(), 2)
	s.notify(laptop.connect(), approvalWaits).is(http.StatusNoContent)
	for _, subscription := range []fakehub.Subscription{lost, phone, next} {
		assert.Len(t, s.hub.Pushes(subscription.Endpoint), 1)
	}
}

func TestOnlyAnEndedSubscriptionIsDropped(t *testing.T) {
	s := newSite(t)
	for status, dropped := range map[int]bool{404: true, 410: true, 429: false, 500: false} {
		phone := s.owner()
		endpoint := phone.subscribe().Endpoint
		s.hub.RefusePushes(endpoint, status)
		s.notify(phone.connect(), approvalWaits).is(http.StatusNoContent)
		assert.Equal(t, dropped, phone.pushState().Endpoint == "", status)
		assert.NotEqual(t, http.StatusNoContent, phone.call("POST /api/push/test", nil).Code)
		assert.NotContains(t, s.log.text.String(), filepath.Base(endpoint))
	}
}

func TestThePushKeysAreMadeOnceSealedAndRotated(t *testing.T) {
	s := newSite(t)
	var keys [8]string
	var asking sync.WaitGroup
	for i := range keys {
		browser := s.owner()
		asking.Go(func() { keys[i] = browser.pushState().Key })
	}
	asking.Wait()
	for _, key := range keys {
		assert.Equal(t, keys[0], key)
	}
	identity, err := s.instances[0].auth.PushIdentity(t.Context())
	require.NoError(t, err)
	stored, err := os.ReadFile(filepath.Join(s.dir, "server", "push.json"))
	require.NoError(t, err)
	assert.NotContains(t, string(stored), identity.Private)

	const next = "SESSION_SECRET=another-secret-of-sufficient-length"
	s.restart(next, "SESSION_SECRET_PREVIOUS="+testSecret)
	s.bearer(testOperatorKey).call("POST /api/operator/reseal", nil).is(http.StatusOK)
	s.restart(next)
	assert.Equal(t, keys[0], s.owner().pushState().Key)

	s.restart("SESSION_SECRET=a-replacement-of-sufficient-length")
	phone := s.owner()
	assert.NotEqual(t, keys[0], phone.pushState().Key)
	phone.subscribe()
	phone.call("POST /api/push/test", nil).is(http.StatusNoContent)
}

func TestATeamsSubscriptionsAreGuardedAndApart(t *testing.T) {
	s := newTeamSite(t)
	alice, bob := s.user("alice"), s.user("bob")
	subscription := s.hub.Subscribe(alice.pushState().Key)
	alice.call("PUT /api/push", subscription).is(http.StatusBadRequest)
	subscription.Endpoint = strings.Replace(subscription.Endpoint, "http:", "https:", 1)
	alice.call("PUT /api/push", subscription).is(http.StatusNoContent)
	assert.Contains(t, alice.call("POST /api/push/test", nil).is(http.StatusServiceUnavailable).Body.String(), "internal address")

	assert.Empty(t, bob.pushState().Endpoint)
	s.notify(bob.connect(), approvalWaits).is(http.StatusNoContent)
	assert.NotContains(t, s.log.text.String(), "not delivered")
	s.notify(alice.connect(), approvalWaits).is(http.StatusNoContent)
	assert.Contains(t, s.log.text.String(), "not delivered")
}

func TestABadSubscriptionIsRefused(t *testing.T) {
	s := newSite(t)
	phone := s.owner()
	identity, err := push.NewIdentity()
	require.NoError(t, err)
	good, err := json.Marshal(s.hub.Subscribe(identity.Public))
	require.NoError(t, err)
	for from, to := range map[string]string{"http:": "file:", `"auth":"`: `"auth":"AAAA`, `"p256dh":"B`: `"p256dh":"A`, "/push/": strings.Repeat("/", 3000)} {
		phone.call("PUT /api/push", strings.Replace(string(good), from, to, 1)).is(http.StatusBadRequest)
	}
	assert.Empty(t, phone.pushState().Endpoint)
}
