package fakehub

import (
	"net/http"
	"net/url"
	"strconv"
)

// controls offers the hub's methods over HTTP, for tests that are not in Go. Arguments are in the query.
func (h *Hub) controls(mux *http.ServeMux) {
	for name, do := range map[string]func(q url.Values){
		"next-login":    func(q url.Values) { h.NextLogin(q.Get("login")) },
		"approve":       func(q url.Values) { h.Approve(q.Get("login")) },
		"deny":          func(url.Values) { h.Deny() },
		"slow-down":     func(url.Values) { h.SlowDown() },
		"advance":       func(q url.Values) { h.Advance(milliseconds(q.Get("ms"))) },
		"expire-tokens": func(q url.Values) { h.ExpireTokens(milliseconds(q.Get("ms"))) },
		"revoke":        func(q url.Values) { h.Revoke(q.Get("login")) },
		"rename":        func(q url.Values) { h.Rename(q.Get("login"), q.Get("to")) },
		"membership":    func(q url.Values) { h.SetMembership(q.Get("login"), q.Get("group"), Membership(q.Get("state"))) },
		"subscription":  func(q url.Values) { h.SetSubscription(q.Get("login"), q.Get("subscribed") == "true") },
		"release":       func(q url.Values) { h.Release(q.Get("name")) },
		"push-refuse": func(q url.Values) {
			status, _ := strconv.Atoi(q.Get("status"))
			h.RefusePushes(q.Get("endpoint"), status)
		},
		"outage": func(q url.Values) {
			status, _ := strconv.Atoi(q.Get("status"))
			h.Outage(status)
		},
	} {
		mux.HandleFunc("/_"+name, func(w http.ResponseWriter, r *http.Request) {
			do(r.URL.Query())
			reply(w, http.StatusOK, object{})
		})
	}

	for name, ask := range map[string]func(r *http.Request) any{
		"requests":   func(r *http.Request) any { return h.Requests(r.FormValue("text")) },
		"hits":       func(r *http.Request) any { return h.Hits(r.FormValue("path")) },
		"last-token": func(*http.Request) any { return h.LastToken().UnixMilli() },
		"await":      func(r *http.Request) any { return h.Await(r.Context(), r.FormValue("name")) == nil },

		"push-subscribe": func(r *http.Request) any { return h.Subscribe(r.FormValue("key")) },
		"pushes":         func(r *http.Request) any { return h.Pushes(r.FormValue("endpoint")) },
	} {
		mux.HandleFunc("/_"+name, func(w http.ResponseWriter, r *http.Request) { reply(w, http.StatusOK, ask(r)) })
	}
}
