package functions

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestOnlyActiveMembersEnterAndStay(t *testing.T) {
	s := newTeamSite(t, "ALLOWED_GITHUB_ORGS=Acme, other/Core")
	s.hub.SetMembership("carol", "acme", fakehub.Active)
	s.hub.SetMembership("dave", "other/core", fakehub.Active)
	s.hub.SetMembership("erin", "acme", fakehub.Pending)
	s.hub.SetMembership("erin", "other", fakehub.Active)
	s.agent().deviceFlow("erin").is(http.StatusForbidden)
	carol, dave, bob := s.user("carol"), s.user("dave"), s.user("bob")
	carols, daves := carol.connect(), dave.connect()

	s.hub.SetMembership("carol", "acme", fakehub.NoMember)
	s.redeem(carol.ticket()).is(http.StatusForbidden)
	s.renew(carols).is(http.StatusUnauthorized)

	s.hub.SetMembership("dave", "other/core", fakehub.NoMember)
	s.advance(6 * time.Minute)
	s.renew(daves).is(http.StatusForbidden)
	dave.call("GET /api/settings", nil).is(http.StatusUnauthorized)

	bob.connect()
	s.restart("HANGAR_TEAM=true", "ALLOWED_GITHUB_USERS=alice")
	bob.call("GET /api/settings", nil).is(http.StatusForbidden)
}

func TestAnOutageSignsNobodyOutButARevokedTokenDoes(t *testing.T) {
	s := newTeamSite(t)
	alice := s.user("alice")
	access, ticket := alice.connect(), alice.ticket()
	s.hub.Outage(http.StatusInternalServerError)
	s.redeem(ticket).is(http.StatusServiceUnavailable)
	s.advance(time.Hour)
	s.renew(access).is(http.StatusServiceUnavailable)
	s.bearer("gho_bob").call("GET /api/settings", nil).is(http.StatusServiceUnavailable)
	s.worker().call("GET /api/settings", nil, "Authorization", "Bearer "+access.Grant).is(http.StatusOK)

	s.hub.Outage(0)
	s.renew(access).is(http.StatusOK)
	s.hub.Revoke("alice")
	s.redeem(alice.ticket()).is(http.StatusUnauthorized)
	s.renew(access).is(http.StatusUnauthorized)
}

func TestDataFollowsTheAccountNotTheLogin(t *testing.T) {
	s := newTeamSite(t, "ALLOWED_GITHUB_USERS=alice,alicia")
	alice := s.user("alice")
	alice.call("PATCH /api/settings", `{"cwd":"canary"}`).is(http.StatusOK)
	s.hub.Rename("alice", "alicia")
	assert.Empty(t, s.user("alice").connect().Settings.Cwd)
	renamed := alice.connect()
	assert.Equal(t, "alicia", renamed.User.Login)
	assert.Equal(t, "canary", renamed.Settings.Cwd)
}

func TestACommandLendsItsTokenOnlyUntilThereIsASignIn(t *testing.T) {
	s := newTeamSite(t)
	assert.Equal(t, "gho_alice", s.bearer("gho_alice").connect().GitHubToken)
	s.hub.ExpireTokens(time.Hour) // makes the next token a different one
	own := s.user("alice").connect().GitHubToken
	assert.NotEqual(t, "gho_alice", own)
	assert.Equal(t, own, s.bearer("gho_alice").connect().GitHubToken)
}

func TestTheSecretRotatesWithoutLoss(t *testing.T) {
	s := newTeamSite(t)
	alice := s.user("alice")
	access := alice.connect()
	next := []string{"HANGAR_TEAM=true", "ALLOWED_GITHUB_USERS=alice,bob", "SESSION_SECRET=the next secret, also long"}
	s.restart(append(next, "SESSION_SECRET_PREVIOUS="+testSecret)...)
	alice.call("GET /", nil).is(http.StatusOK)
	renewed := s.renew(access).decoded[protocol.Access]()
	s.bearer(testOperatorKey).call("POST /api/operator/reseal", nil).is(http.StatusOK)

	s.restart(next...)
	assert.Equal(t, access.GitHubToken, alice.connect().GitHubToken)
	s.renew(renewed).is(http.StatusOK)
	s.renew(access).is(http.StatusUnauthorized)
}

func TestExportThenDelete(t *testing.T) {
	s := newTeamSite(t)
	alice, bob := s.user("alice"), s.user("bob")
	access := alice.connect()
	folder := "users/" + strconv.FormatInt(access.User.ID, 10)
	alice.call("POST /api/sessions/sync", olderPush).is(http.StatusOK)
	stored, err := os.ReadFile(filepath.Join(s.dir, folder, "account.json"))
	require.NoError(t, err)
	assert.NotContains(t, string(stored), access.GitHubToken)

	export := alice.call("GET /api/account/export", nil).is(http.StatusOK).Body.Bytes()
	archive, err := zip.NewReader(bytes.NewReader(export), int64(len(export)))
	require.NoError(t, err)
	plan, err := fs.ReadFile(archive, "session-state/s1/plan.md")
	require.NoError(t, err)
	assert.Equal(t, "A plan.", string(plan))
	account, err := fs.ReadFile(archive, "account.json")
	require.NoError(t, err)
	assert.Contains(t, string(account), `"alice"`)
	assert.NotContains(t, string(account), "sealed")
	assert.Len(t, archive.File, 2)

	alice.call("DELETE /api/account", nil).is(http.StatusNoContent)
	assert.NoDirExists(t, filepath.Join(s.dir, folder))
	assert.NotEqual(t, access.Account, s.user("alice").connect().Account)
	assert.Contains(t, s.renew(access).is(http.StatusUnauthorized).Body.String(), `"code":"deleted"`)
	bob.connect()
}

func TestRemovingAWorkerMovesOnlyItsUsers(t *testing.T) {
	team := []string{"HANGAR_TEAM=true", "ALLOWED_GITHUB_USERS=a,b,c,d,e,f,g,h,i,j,k,l"}
	s := newSite(t, append(team, "HANGAR_WORKER_URLS=https://1.example,https://2.example,https://3.example")...)
	workerOf, used := map[rune]string{}, map[string]bool{}
	for _, login := range "abcdefghijkl" {
		workerOf[login] = s.bearer("gho_" + string(login)).ticket().Worker
		used[workerOf[login]] = true
	}
	assert.Len(t, used, 3)
	s.restart(append(team, "HANGAR_WORKER_URLS=https://2.example,https://1.example")...)
	for login, worker := range workerOf {
		assert.Equal(t, worker != "https://3.example", worker == s.bearer("gho_"+string(login)).ticket().Worker)
	}
}

func TestASoloWorkerKeepsItsFirstUser(t *testing.T) {
	team := []string{"HANGAR_TEAM=true", "ALLOWED_GITHUB_USERS=alice,bob"}
	s := newSite(t, append(team, "HANGAR_WORKER_URLS=https://1.example")...)
	alice, bob := s.user("alice"), s.user("bob")
	solo := func(ticket protocol.Ticket) reply {
		return s.worker().call("POST /api/worker/redeem", protocol.Redeem{Ticket: ticket.Ticket, Worker: "https://1.example", Solo: true})
	}
	early := bob.ticket()
	solo(alice.ticket()).is(http.StatusOK)
	solo(early).is(http.StatusConflict)
	assert.Contains(t, bob.call("POST /api/ticket", nil).is(http.StatusServiceUnavailable).Body.String(), "HANGAR_WORKER_URLS")

	s.restart(append(team, "HANGAR_WORKER_URLS=https://1.example,https://2.example")...)
	assert.Equal(t, "https://1.example", alice.ticket().Worker)
	assert.Equal(t, "https://2.example", bob.ticket().Worker)
	solo(bob.ticket()).is(http.StatusUnauthorized)
}
