package fakehub

import (
	"net/http"
	"net/http/cgi" //nolint:gosec // It serves tests on loopback.
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// repository is a bare git repository on disk, which only its owner can see.
type repository struct{ name, dir string }

// AddRepository serves the bare repository in dir as name, which is login/name, over the API and git's HTTP protocol.
func (h *Hub) AddRepository(name, dir string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.repositories = append(h.repositories, repository{name: name, dir: dir})
}

func (h *Hub) repositoryRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /user/repos", h.signedIn(func(w http.ResponseWriter, r *http.Request, c caller) {
		listed := []object{}
		for _, repo := range h.ownedBy(c) {
			listed = append(listed, object{"full_name": repo.name, "private": true, "description": nil})
		}
		reply(w, http.StatusOK, pageOf(r, listed))
	}))
	mux.HandleFunc("GET /repos/{owner}/{name}", h.inRepository(func(w http.ResponseWriter, r *http.Request, repo repository) {
		reply(w, http.StatusOK, object{"full_name": repo.name, "default_branch": strings.TrimSpace(repo.git(r, "symbolic-ref", "--short", "HEAD"))})
	}))
	mux.HandleFunc("GET /repos/{owner}/{name}/branches", h.inRepository(func(w http.ResponseWriter, r *http.Request, repo repository) {
		listed := []object{}
		for name := range strings.FieldsSeq(repo.git(r, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")) {
			listed = append(listed, object{"name": name})
		}
		reply(w, http.StatusOK, pageOf(r, listed))
	}))
	mux.HandleFunc("/_repository", func(w http.ResponseWriter, r *http.Request) {
		h.AddRepository(r.FormValue("name"), r.FormValue("dir"))
		reply(w, http.StatusOK, object{})
	})
}

func (h *Hub) ownedBy(c caller) []repository {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(h.repositories), func(repo repository) bool { return !strings.HasPrefix(repo.name, c.login+"/") })
}

func (h *Hub) inRepository(serve func(http.ResponseWriter, *http.Request, repository)) http.HandlerFunc {
	return h.signedIn(func(w http.ResponseWriter, r *http.Request, c caller) {
		for _, repo := range h.ownedBy(c) {
			if repo.name == r.PathValue("owner")+"/"+r.PathValue("name") {
				serve(w, r, repo)
				return
			}
		}
		refuse(w, http.StatusNotFound, "Not Found")
	})
}

func (repo repository) git(r *http.Request, args ...string) string {
	out, _ := exec.CommandContext(r.Context(), "git", append([]string{"--git-dir", repo.dir}, args...)...).Output() // The test then finds nothing.
	return string(out)
}

func pageOf(r *http.Request, all []object) []object {
	size, err := strconv.Atoi(r.FormValue("per_page"))
	if err != nil {
		size = 30
	}
	page, _ := strconv.Atoi(r.FormValue("page")) // Without one, it is the first.
	from := min(len(all), size*max(0, page-1))
	return all[from:min(len(all), from+size)]
}

// serveGit answers every address that is no other route's, since /owner/name.git overlaps them all.
func (h *Hub) serveGit(w http.ResponseWriter, r *http.Request) {
	address, _, isGit := strings.Cut(r.URL.Path, ".git/")
	git, err := exec.LookPath("git")
	if !isGit || err != nil {
		refuse(w, http.StatusNotFound, "Not Found")
		return
	}
	owner, name, _ := strings.Cut(address[1:], "/")
	r.SetPathValue("owner", owner)
	r.SetPathValue("name", name)
	if _, token, ok := r.BasicAuth(); ok {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
	h.inRepository(func(w http.ResponseWriter, r *http.Request, repo repository) {
		(&cgi.Handler{
			Path: git, Args: []string{"http-backend"}, Root: address + ".git",
			Env: []string{"GIT_PROJECT_ROOT=" + repo.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=" + owner},
		}).ServeHTTP(w, r)
	})(w, r)
}
