package fakehub

import (
	"net/http"
	"strings"
)

// Membership is the state of a person in an organisation or a team.
type Membership string

// The states of a Membership. Pending is an invitation that has not been accepted.
const (
	NoMember Membership = ""
	Pending  Membership = "pending"
	Active   Membership = "active"
)

type account struct {
	id        int64
	login     string
	noCopilot bool
	groups    map[string]Membership // by "org" or "org/team" in lower case
}

// caller is a copy of the account behind a request, so that a handler can stream without the lock.
type caller struct {
	id        int64
	login     string
	noCopilot bool
	token     string
	scopes    []string
}

type callerHandler func(http.ResponseWriter, *http.Request, caller)

// account finds the holder of a login, or registers one. It needs h.mu.
func (h *Hub) account(login string) *account {
	key := strings.ToLower(login)
	if a := h.accounts[key]; a != nil {
		return a
	}
	// A hash gives a login the same id in every run, and so the same data after a restart.
	id := int64(7)
	for _, c := range key {
		id = (id*31 + int64(c)) % 1e8
	}
	for h.takenIDs[id] {
		id += 1e8
	}
	h.takenIDs[id] = true
	h.accounts[key] = &account{id: id, login: login, groups: map[string]Membership{}}
	return h.accounts[key]
}

// UserID returns the numeric id of the account that holds login now.
func (h *Hub) UserID(login string) int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.account(login).id
}

// Rename changes a login. The account keeps its id and the tokens that it has used, and the old login is free
// for a new account to take.
func (h *Hub) Rename(login, to string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	a := h.account(login)
	delete(h.accounts, strings.ToLower(login))
	a.login = to
	h.accounts[strings.ToLower(to)] = a
}

// SetMembership sets login's state in group, which is "org" or "org/team". A team's member is also the org's.
func (h *Hub) SetMembership(login, group string, state Membership) {
	h.mu.Lock()
	defer h.mu.Unlock()
	groups, group := h.account(login).groups, strings.ToLower(group)
	groups[group] = state
	if org, _, isTeam := strings.Cut(group, "/"); isTeam && groups[org] == NoMember {
		groups[org] = state
	}
}

// SetSubscription gives login a Copilot subscription, which everyone has at first, or takes it away.
func (h *Hub) SetSubscription(login string, subscribed bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.account(login).noCopilot = !subscribed
}

func (h *Hub) user(w http.ResponseWriter, _ *http.Request, c caller) {
	reply(w, http.StatusOK, object{"id": c.id, "login": c.login, "name": c.login, "type": "User", "avatar_url": ""})
}

// membership is nobody's in a team once they have left its org.
func (h *Hub) membership(login, group string) Membership {
	h.mu.Lock()
	defer h.mu.Unlock()
	groups, group := h.account(login).groups, strings.ToLower(group)
	if org, _, _ := strings.Cut(group, "/"); groups[org] == NoMember {
		return NoMember
	}
	return groups[group]
}

func (h *Hub) orgMembership(w http.ResponseWriter, r *http.Request, c caller) {
	replyMembership(w, c, h.membership(c.login, r.PathValue("org")))
}

func (h *Hub) teamMembership(w http.ResponseWriter, r *http.Request, c caller) {
	replyMembership(w, c, h.membership(r.PathValue("login"), r.PathValue("org")+"/"+r.PathValue("team")))
}

func replyMembership(w http.ResponseWriter, c caller, state Membership) {
	switch {
	case !c.hasScope("read:org", "repo"):
		refuse(w, http.StatusForbidden, "You need at least read:org scope to read a membership.")
	case state == NoMember:
		refuse(w, http.StatusNotFound, "Not Found")
	default:
		reply(w, http.StatusOK, object{"state": state, "role": "member"})
	}
}
