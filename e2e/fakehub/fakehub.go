// Package fakehub stands in for github.com, api.github.com and the Copilot model API on loopback. It is enough
// for the real Copilot runtime to run whole turns. docs/development.md describes it.
//
// The token gho_<login> signs in as that login, and gho_revoked is always refused. A prompt is a script that
// says what the model does.
package fakehub

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

// The OAuth app that the hub knows. The device flow takes any client id; the web flow checks the secret.
const (
	ClientID     = "fakehub-client"
	ClientSecret = "fakehub-secret"
)

// Options configure a Hub. The zero value suits a test.
type Options struct {
	// Port is the loopback port to listen on. Zero picks a free one.
	Port int
	// Improvise writes the script for a prompt that has no steps of its own. It is called again after each tool,
	// with the results so far, and returns the script from its start each time.
	Improvise func(prompt string, results []string) []Step
	// Models are the ids of the models on offer. The default is three real ones.
	Models []string
}

// Hub is a running stand-in. Its methods are safe for concurrent use.
type Hub struct {
	// URL serves as the address of the site, of its API and of the model API.
	URL string

	opts   Options
	server *http.Server

	mu        sync.Mutex
	skew      time.Duration
	outage    int
	delay     time.Duration
	hits      map[string]int
	accounts  map[string]*account // by login in lower case
	takenIDs  map[int64]bool
	tokens    map[string]*token
	lifetime  time.Duration
	nextLogin string
	slowDown  bool
	devices   map[string]*deviceGrant
	codes     map[string]webGrant
	requests  []ModelRequest
	lastToken time.Time
	issues    []Issue
	gates     map[string]*gate

	repositories []repository
	subscribers  map[string]*subscriber // by endpoint
}

// Start starts a hub. The caller closes it.
func Start(opts Options) (*Hub, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(opts.Port)))
	if err != nil {
		return nil, fmt.Errorf("start the GitHub stand-in: %w", err)
	}
	if opts.Models == nil {
		opts.Models = []string{"claude-sonnet-4.6", "claude-opus-4.6", "gpt-4.1"}
	}
	h := &Hub{
		URL:       "http://" + listener.Addr().String(),
		opts:      opts,
		hits:      map[string]int{},
		accounts:  map[string]*account{},
		takenIDs:  map[int64]bool{},
		tokens:    map[string]*token{"gho_revoked": {revoked: true}},
		nextLogin: "alice",
		devices:   map[string]*deviceGrant{},
		codes:     map[string]webGrant{},
		gates:     map[string]*gate{},

		subscribers: map[string]*subscriber{},
	}
	h.server = &http.Server{Handler: h.observe(h.routes()), ReadHeaderTimeout: time.Minute}
	go func() { _ = h.server.Serve(listener) }()
	return h, nil
}

// Close stops the hub and cuts its connections.
func (h *Hub) Close() { _ = h.server.Close() }

func (h *Hub) routes() *http.ServeMux {
	mux := http.NewServeMux()

	mux.HandleFunc("POST /login/device/code", h.startDeviceFlow)
	mux.HandleFunc("GET /login/device", devicePage)
	mux.HandleFunc("GET /login/oauth/authorize", h.authorize)
	mux.HandleFunc("POST /login/oauth/access_token", h.exchange)
	mux.HandleFunc("DELETE /applications/{client}/{what}", h.deleteAuthorization)

	mux.HandleFunc("GET /user", h.signedIn(h.user))
	mux.HandleFunc("GET /user/memberships/orgs/{org}", h.signedIn(h.orgMembership))
	mux.HandleFunc("GET /orgs/{org}/teams/{team}/memberships/{login}", h.signedIn(h.teamMembership))

	mux.HandleFunc("GET /copilot_internal/user", h.subscribed(h.copilotUser))
	mux.HandleFunc("GET /models", h.subscribed(h.models))
	mux.HandleFunc("GET /meta", h.subscribed(h.meta))
	mux.HandleFunc("POST /chat/completions", h.subscribed(h.complete))
	mux.HandleFunc("POST /mcp", h.signedIn(answerMCP))
	mux.HandleFunc("POST /mcp/", h.signedIn(answerMCP))

	mux.HandleFunc("GET /v1/models", anonymous(h.models))
	mux.HandleFunc("POST /v1/chat/completions", anonymous(h.complete))

	mux.HandleFunc("POST /push/{id}", h.takePush)

	h.issueRoutes(mux)
	h.controls(mux)
	h.repositoryRoutes(mux)
	mux.HandleFunc("/", h.serveGit)
	return mux
}

// observe counts requests, and fails them during an outage. The controls stay up, to end it.
func (h *Hub) observe(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		h.hits[r.URL.Path]++
		outage, delay := h.outage, h.delay
		h.mu.Unlock()
		time.Sleep(delay)
		if outage != 0 && !strings.HasPrefix(r.URL.Path, "/_") {
			refuse(w, outage, http.StatusText(outage))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// Env points the Copilot runtime, the CLI and Hangar at the hub. It signs nobody in.
func (h *Hub) Env() []string {
	return []string{
		"GITHUB_SERVER_URL=" + h.URL,
		"GITHUB_API_URL=" + h.URL,
		"COPILOT_API_URL=" + h.URL,
		"COPILOT_DEBUG_GITHUB_API_URL=" + h.URL,
	}
}

// ProviderEnv makes the runtime use the hub as an OpenAI-compatible provider, which needs no GitHub token.
func (h *Hub) ProviderEnv() []string {
	return []string{"COPILOT_PROVIDER_BASE_URL=" + h.URL + "/v1", "COPILOT_MODEL=" + h.opts.Models[0]}
}

// Outage makes every request fail with status. Zero ends it.
func (h *Hub) Outage(status int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.outage = status
}

// Delay makes every request wait before it is answered. Zero ends that.
func (h *Hub) Delay(d time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.delay = d
}

// Advance moves the hub's clock on, so that codes and tokens expire and polling intervals pass.
func (h *Hub) Advance(d time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.skew += d
}

// Hits counts the requests so far for a path, such as /user.
func (h *Hub) Hits(path string) int {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.hits[path]
}

// now needs h.mu.
func (h *Hub) now() time.Time { return time.Now().Add(h.skew) }

type object = map[string]any

func reply(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the client may be gone
}

func refuse(w http.ResponseWriter, status int, message string) {
	reply(w, status, object{"message": message, "status": strconv.Itoa(status)})
}
