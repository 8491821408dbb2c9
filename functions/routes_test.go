package functions

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hangar-project/hangar/internal/protocol"
)

func example(r route) string { return regexp.MustCompile(`\{.*?\}`).ReplaceAllString(r.pattern, "x") }

func TestOnlyKnownRoutesAreOpen(t *testing.T) {
	var open []string
	for _, r := range newSite(t).instances[0].routes() {
		if r.access <= visitor {
			open = append(open, r.pattern)
		}
	}
	assert.ElementsMatch(t, []string{
		"GET /health", "GET /ready", "GET /{$}", "GET /s/{id}", "GET /assets/{file...}", "GET /{file}", "GET /api/boot", "GET /api/build",
		"POST /api/auth/redeem", "POST /api/auth/device", "POST /api/auth/device/poll", "POST /api/auth/signout",
		"GET /auth/github", "GET /auth/github/callback", "/",
	}, open)
}

func TestEveryClosedRouteRefusesEveryWrongCredential(t *testing.T) {
	s := newTeamSite(t)
	expired := s.user("alice")
	oldGrant := expired.connect().Grant
	s.advance(8 * 24 * time.Hour)
	alice, leaver := s.user("alice"), s.user("alice")
	replayed := s.agent()
	maps.Copy(replayed.cookies, leaver.cookies)
	leaver.call("POST /api/auth/signout", nil).is(http.StatusNoContent)
	grant, ticket := alice.connect().Grant, alice.ticket().Ticket
	asCookie := func(token string) *agent {
		a := s.agent()
		for name := range alice.cookies {
			a.cookies[name] = token
		}
		return a
	}
	withKey := func(token string) *agent {
		return s.agent(protocol.WorkerKeyHeader, testWorkerKey, "Authorization", "Bearer "+token)
	}
	from := func(headers ...string) *agent { return &agent{site: s, headers: headers, cookies: alice.cookies} }

	for name, test := range map[string]struct {
		agent  *agent
		passes []access
	}{
		"nobody":                 {s.agent(), nil},
		"a stranger":             {s.bearer("gho_mallory"), nil},
		"a dead token":           {s.bearer("gho_revoked"), nil},
		"an expired cookie":      {expired, nil},
		"a signed-out cookie":    {replayed, nil},
		"a ticket as a cookie":   {asCookie(ticket), nil},
		"a grant as a cookie":    {asCookie(grant), nil},
		"a grant alone":          {s.bearer(grant), nil},
		"a wrong worker key":     {s.agent(protocol.WorkerKeyHeader, "wrong", "Authorization", "Bearer "+grant), nil},
		"another website":        {from("Origin", "https://evil.example"), nil},
		"another local port":     {from("Origin", "http://localhost:3001"), nil},
		"a cross-site image":     {from("Sec-Fetch-Site", "cross-site"), nil},
		"a rebound name":         {from("Host", "evil.example:3000", "Origin", "http://evil.example:3000"), nil},
		"a worker with a ticket": {withKey(ticket), []access{worker}},
		"an expired grant":       {withKey(oldGrant), []access{worker}},
		"a worker with a grant":  {withKey(grant), []access{worker, personOrWorker}},
		"a command":              {s.bearer("gho_bob"), []access{person, personOrWorker}},
		"a browser":              {alice, []access{browser, person, personOrWorker}},
		"the operator":           {s.bearer(testOperatorKey), []access{operator}},
	} {
		s.restart("HANGAR_TEAM=true", "ALLOWED_GITHUB_USERS=Alice,bob") // fresh rate limits
		for _, r := range s.instances[0].routes() {
			if r.access > visitor && !slices.Contains(test.passes, r.access) {
				assert.Contains(t, []int{401, 403}, test.agent.call(example(r), "{}").Code, "%s: %s", name, r.pattern)
			}
		}
	}
	for _, secret := range []string{"gho_", grant, ticket, testWorkerKey, testOperatorKey} {
		assert.NotContains(t, s.log.text.String(), secret)
	}
	assert.Contains(t, s.log.text.String(), "event=refusal")
}

func TestRefusalsSayWhatIsWrong(t *testing.T) {
	alice := newTeamSite(t).bearer("gho_alice")
	assert.Contains(t, alice.call("GET /api/push", nil).is(http.StatusUnauthorized).Body.String(), "browser's cookie")
	tooLarge := strings.Repeat(" ", protocol.MaxSyncBodyBytes+1)
	assert.Contains(t, alice.call("POST "+protocol.SyncCommitPath, tooLarge).is(http.StatusRequestEntityTooLarge).Body.String(), "4 MiB")
}

func TestNoRouteGivesOrTakesAnotherUsersData(t *testing.T) {
	s := newTeamSite(t)
	alice := s.user("alice")
	alice.call("PATCH /api/settings", `{"cwd":"canary"}`).is(http.StatusOK)
	device := alice.connect().Device
	for _, r := range s.instances[0].routes() {
		if r.pattern != "/" {
			body := s.user("bob").call(strings.ReplaceAll(example(r), "/x", "/"+device), "{}").Body.String()
			assert.NotContains(t, body, "canary", r.pattern)
			assert.NotContains(t, body, "gho_", r.pattern)
			s.advance(limitWindow / 10)
		}
	}
	assert.Equal(t, "canary", alice.connect().Settings.Cwd)
}

func TestHostsAndOriginsOfThisMachineWork(t *testing.T) {
	owner := newSite(t).owner()
	for _, host := range []string{"localhost:3000", "127.0.0.1:3000", "[::1]:3000", "localhost:8022"} {
		owner.call("POST /api/ticket", nil, "Host", host, "Origin", "http://"+host).is(http.StatusOK)
	}
	owner.call("GET /", nil, "Sec-Fetch-Site", "cross-site").is(http.StatusOK)
	owner.call("GET /", nil, "Host", "evil.example").is(http.StatusForbidden)
	owner.call("POST /api/auth/signout", nil, "Origin", "null").is(http.StatusForbidden)
}

func TestVisitorsAreLimitedByTheirRealAddress(t *testing.T) {
	s := newTeamSite(t, "HANGAR_TRUSTED_PROXIES=192.0.2.0/24")
	s.instances[1] = s.instances[0]
	alice := s.user("alice")
	for i := range 200 {
		s.agent().call("GET /api/settings", nil, "X-Forwarded-For", fmt.Sprintf("10.0.0.%d, 203.0.113.9:%d", i, i+1)).is(http.StatusUnauthorized)
	}
	flood := []string{"X-Forwarded-For", "203.0.113.9"}
	assert.NotEmpty(t, s.agent(flood...).call("GET /", nil).is(http.StatusTooManyRequests).Header().Get("Retry-After"))
	s.agent(flood...).call("GET /health", nil).is(http.StatusOK)
	s.agent(flood...).call("GET /assets/a-1.js", nil).is(http.StatusOK)
	alice.call("GET /api/settings", nil, flood...).is(http.StatusOK)
	s.bearer("gho_bob").call("GET /api/settings", nil, flood...).is(http.StatusOK)
	s.agent().call("GET /", nil, "X-Forwarded-For", "203.0.113.10").is(http.StatusOK)
	s.advance(limitWindow)
	s.agent(flood...).call("GET /", nil).is(http.StatusOK)
}

func TestGuessedTokensStopReachingGitHub(t *testing.T) {
	s := newTeamSite(t)
	s.instances[1] = s.instances[0]
	for i := range 220 {
		s.bearer(fmt.Sprint("guess", i)).call("GET /api/settings", nil, "X-Forwarded-For", fmt.Sprint("10.0.0.", i))
	}
	assert.Equal(t, 200, s.hub.Hits("/user"))
}

func TestOperatorsSeeReadinessAndMetrics(t *testing.T) {
	s := newSite(t)
	s.instances[1] = s.instances[0]
	s.agent().call("GET /ready", nil).is(http.StatusOK)
	assert.Contains(t, s.bearer(testOperatorKey).call("GET /metrics", nil).Body.String(),
		`hangar_request_seconds_count{route="GET /ready",status="200"} 1`)
}
