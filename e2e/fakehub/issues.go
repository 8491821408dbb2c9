package fakehub

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Issue is an issue or a pull request.
type Issue struct {
	// Repository is login/name. It is private to that login unless Public is set.
	Repository, Title   string
	Public, PullRequest bool
	Closed              bool

	number int
}

// AddIssue adds an issue, as the one updated last, and returns its number in its repository.
func (h *Hub) AddIssue(issue Issue) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	issue.number = 1
	for _, other := range h.issues {
		if other.Repository == issue.Repository {
			issue.number++
		}
	}
	h.issues = append(h.issues, issue)
	return issue.number
}

func (h *Hub) issueRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /search/issues", h.signedIn(h.searchIssues))
	mux.HandleFunc("GET /repos/{owner}/{name}/issues/{number}", h.signedIn(func(w http.ResponseWriter, r *http.Request, c caller) {
		found := h.visibleIssues(c, func(i Issue) bool {
			return i.Repository == r.PathValue("owner")+"/"+r.PathValue("name") && strconv.Itoa(i.number) == r.PathValue("number")
		})
		if len(found) == 0 {
			refuse(w, http.StatusNotFound, "Not Found")
			return
		}
		reply(w, http.StatusOK, found[0])
	}))
	mux.HandleFunc("/_issue", func(w http.ResponseWriter, r *http.Request) {
		q := r.URL.Query()
		reply(w, http.StatusOK, h.AddIssue(Issue{
			Repository: q.Get("repository"), Title: q.Get("title"), Public: q.Has("public"), PullRequest: q.Has("pr"), Closed: q.Has("closed"),
		}))
	})
}

// searchIssues has the classic syntax: all words and is: qualifiers must match, and any one repo: or user:.
func (h *Hub) searchIssues(w http.ResponseWriter, r *http.Request, c caller) {
	var words, kinds, places []string
	for term := range strings.FieldsSeq(strings.ToLower(r.FormValue("q"))) {
		switch qualifier, value, _ := strings.Cut(term, ":"); qualifier {
		case "is":
			kinds = append(kinds, value)
		case "repo", "user":
			places = append(places, value+"/")
		default:
			words = append(words, term)
		}
	}
	oneKind := slices.Contains(kinds, "issue") || slices.Contains(kinds, "pull-request")
	if r.FormValue("q") == "" || len(strings.Join(words, " ")) > 256 || strings.HasPrefix(c.token, "ghu_") && !oneKind {
		refuse(w, http.StatusUnprocessableEntity, "Validation Failed")
		return
	}
	found := h.visibleIssues(c, func(i Issue) bool {
		is := map[string]bool{"issue": !i.PullRequest, "pull-request": i.PullRequest, "open": !i.Closed, "closed": i.Closed}
		title := strings.Fields(strings.ToLower(i.Title))
		return !slices.ContainsFunc(kinds, func(kind string) bool { return !is[kind] }) &&
			!slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(title, word) }) &&
			(places == nil || slices.ContainsFunc(places, func(place string) bool { return strings.HasPrefix(i.Repository+"/", place) }))
	})
	reply(w, http.StatusOK, object{"total_count": len(found), "incomplete_results": false, "items": pageOf(r, found)})
}

func (h *Hub) visibleIssues(c caller, wanted func(Issue) bool) []object {
	h.mu.Lock()
	defer h.mu.Unlock()
	found := []object{}
	for at, i := range slices.Backward(h.issues) {
		if !i.Public && !strings.HasPrefix(i.Repository, c.login+"/") || !wanted(i) {
			continue
		}
		state, page := "open", "issues"
		if i.Closed {
			state = "closed"
		}
		item := object{
			"number": i.number, "title": i.Title, "state": state, "repository_url": h.URL + "/repos/" + i.Repository,
			"updated_at": time.Unix(int64(at), 0).UTC().Format(time.RFC3339),
		}
		if i.PullRequest {
			item["pull_request"], page = object{"merged_at": nil}, "pull"
		}
		item["html_url"] = fmt.Sprintf("%s/%s/%s/%d", h.URL, i.Repository, page, i.number)
		found = append(found, item)
	}
	return found
}
