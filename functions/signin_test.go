package functions

import (
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/protocol"
)

// successes runs call many times at once, and counts the replies of 200.
func successes(call func() reply) int {
	var group sync.WaitGroup
	var count atomic.Int32
	for range 8 {
		group.Go(func() {
			if call().Code == http.StatusOK {
				count.Add(1)
			}
		})
	}
	group.Wait()
	return int(count.Load())
}

func TestLinksAndTicketsWorkOnceAndExpire(t *testing.T) {
	s := newSite(t)
	link, owner := s.instances[0].OwnerLink(), s.owner()
	assert.Equal(t, 1, successes(func() reply { return s.agent().open(link) }))
	ticket := owner.ticket()
	assert.Equal(t, 1, successes(func() reply { return s.redeem(ticket) }))

	lateLink, lateTicket := s.instances[0].OwnerLink(), owner.ticket()
	s.advance(2 * time.Minute)
	s.redeem(lateTicket).is(http.StatusUnauthorized)
	owner.call("DELETE /api/account", nil).is(http.StatusNoContent)
	s.agent().open(link).is(http.StatusUnauthorized)
	s.advance(14 * time.Minute)
	s.agent().open(lateLink).is(http.StatusUnauthorized)
}

func TestSigningOutEndsWhatTheDeviceMadeButNotTheAgent(t *testing.T) {
	s := newSite(t)
	laptop, phone := s.owner(), s.agent("User-Agent", "Mozilla/5.0 (iPhone) Safari/604.1")
	phone.open(laptop.call("POST /api/auth/link", nil).decoded[protocol.Link]().URL).is(http.StatusOK)
	access, ticket, link := phone.connect(), phone.ticket(), phone.call("POST /api/auth/link", nil).decoded[protocol.Link]()
	devices := laptop.call("GET /api/devices", nil).decoded[protocol.Devices]().Devices
	require.Len(t, devices, 2)
	assert.True(t, devices[0].Current)
	assert.Equal(t, "Safari on iPhone", devices[1].Name)

	laptop.call("DELETE /api/devices/"+devices[1].ID, nil).is(http.StatusNoContent)
	phone.call("POST /api/ticket", nil).is(http.StatusUnauthorized)
	s.redeem(ticket).is(http.StatusUnauthorized)
	s.agent().open(link.URL).is(http.StatusUnauthorized)
	assert.Equal(t, []string{access.Device}, s.renew(access).decoded[protocol.Access]().SignedOut)

	s.advance(25 * time.Hour)
	laptop.call("POST /api/ticket", nil).is(http.StatusUnauthorized)
	s.renew(access).is(http.StatusOK)
}

func TestASecondLinkKeepsABrowsersOpenTabsSignedIn(t *testing.T) {
	s := newSite(t)
	owner := s.owner()
	access := owner.connect()
	owner.open(s.instances[0].OwnerLink()).is(http.StatusOK)
	assert.Empty(t, s.renew(access).decoded[protocol.Access]().SignedOut)
}

func TestTwoServersKeepSeparateCookies(t *testing.T) {
	s := newSite(t)
	owner := s.owner()
	s.restart("SESSION_SECRET=the secret of another server")
	owner.open(s.instances[0].OwnerLink()).is(http.StatusOK)
	s.restart()
	owner.ticket()
}

func TestAStrangerNeverBecomesTheOwner(t *testing.T) {
	s := newSite(t)
	s.agent().deviceFlow("mallory").is(http.StatusForbidden)

	s.restart("GH_TOKEN=gho_alice")
	s.bearer("gho_mallory").call("POST /api/ticket", nil).is(http.StatusForbidden)
	assert.EqualValues(t, protocol.OwnerID, s.bearer("gho_alice").connect().User.ID)

	s.restart("ALLOWED_GITHUB_USERS=Carol")
	carol := s.user("carol")
	s.hub.Rename("carol", "caroline")
	s.agent().deviceFlow("carol").is(http.StatusForbidden)

	s.restart("ALLOWED_GITHUB_USERS=dave")
	s.user("dave")
	carol.call("POST /api/ticket", nil).is(http.StatusUnauthorized)
}

func TestTheOwnerConnectsGitHubAndOutlivesIt(t *testing.T) {
	s := newSite(t)
	owner := s.owner()
	assert.NotContains(t, owner.deviceFlow("alice").is(http.StatusOK).Body.String(), "gho_")
	s.agent().deviceFlow("alice").is(http.StatusForbidden)
	s.advance(time.Hour)
	s.hub.Outage(http.StatusBadGateway)
	assert.NotEmpty(t, owner.connect().GitHubToken)
	s.hub.Outage(0)
	asked := s.hub.Hits("/user")
	assert.NotEmpty(t, owner.connect().GitHubToken)
	assert.Equal(t, asked, s.hub.Hits("/user"), "the next check is not due yet")
	s.advance(time.Hour)
	s.hub.Revoke("alice")
	assert.Empty(t, owner.connect().GitHubToken)

	s.restart("HANGAR_TEAM=true", "ALLOWED_GITHUB_USERS=alice")
	owner.call("POST /api/ticket", nil).is(http.StatusUnauthorized)
}

func TestTheDeviceFlowKeepsToGitHubsPace(t *testing.T) {
	s := newTeamSite(t)
	a := s.agent()
	poll := func() reply { return a.call("POST /api/auth/device/poll", nil) }
	interval := a.deviceFlow("").decoded[protocol.DevicePoll]().Interval
	s.hub.SlowDown()
	s.advance(time.Duration(interval) * time.Second)
	assert.Equal(t, interval+5, poll().decoded[protocol.DevicePoll]().Interval)
	asked := s.hub.Hits("/login/oauth/access_token")
	assert.Equal(t, interval+5, poll().decoded[protocol.DevicePoll]().Interval)
	assert.Equal(t, asked, s.hub.Hits("/login/oauth/access_token"))

	s.agent().call("POST /api/auth/device/poll", nil).is(http.StatusBadRequest)
	s.hub.Deny()
	s.advance(time.Minute)
	poll().is(http.StatusForbidden)
}

func TestTheWebFlowEndsOnlyInTheBrowserThatBeganIt(t *testing.T) {
	s := newTeamSite(t)
	alice, victim := s.agent(), s.agent()
	callback := alice.authorize("?return=/s/abc")
	victim.authorize("")
	assert.Contains(t, victim.call(callback, nil).Header().Get("Location"), "/#error=")
	victim.call("POST /api/ticket", nil).is(http.StatusUnauthorized)

	assert.Equal(t, "http://localhost:3000/s/abc", alice.call(callback, nil, "Sec-Fetch-Site", "cross-site").Header().Get("Location"))
	assert.True(t, strings.HasPrefix(alice.connect().GitHubToken, "gho_"))
	assert.Equal(t, "http://localhost:3000/", alice.call(alice.authorize("?return=//evil.example"), nil).Header().Get("Location"))
	s.hub.NextLogin("")
	assert.Contains(t, victim.call(victim.authorize(""), nil).Header().Get("Location"), "cancelled")
}
