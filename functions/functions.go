// Package functions is the stateless half of Hangar: the page, sign-in, settings and sync, as one
// http.Handler over a bucket. Any number of instances can share the bucket.
package functions

import (
	"cmp"
	"errors"
	"io/fs"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/hangar-project/hangar/internal/auth"
	"github.com/hangar-project/hangar/internal/bucket"
	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/egress"
	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/github"
	"github.com/hangar-project/hangar/internal/origin"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/push"
	"github.com/hangar-project/hangar/internal/store"
)

// Options configures a Server. Log, OnOpen and Now may be nil.
type Options struct {
	// Config must have its BaseURL and Secret, and must not change afterwards.
	Config *config.Server
	Bucket bucket.Bucket
	// Page holds index.html and the static files.
	Page    fs.FS
	Version string
	Log     *slog.Logger
	// OnOpen is told when a signed-in user opens the page. It must not block.
	OnOpen func(protocol.User)
	Now    func() time.Time
}

// Server is the handler.
type Server struct {
	cfg     *config.Server
	store   *store.Store
	auth    *auth.Service
	github  *github.Client
	origin  origin.Policy
	page    *page
	push    *push.Sender
	frames  *frame.Codec
	version string
	log     *slog.Logger
	onOpen  func(protocol.User)
	now     func() time.Time

	mux       *http.ServeMux
	limits    limits
	metrics   metrics
	readiness readiness
	announcer announcer
}

// New returns the handler. It touches neither the bucket nor the network, so a cold start is quick.
func New(opts Options) (*Server, error) {
	cfg := opts.Config
	if err := cfg.CheckFunctions(); err != nil {
		return nil, err
	}
	if cfg.BaseURL == "" {
		return nil, errors.New("the functions do not know their own address: set BASE_URL")
	}
	s := &Server{
		cfg: cfg, store: store.New(opts.Bucket), github: github.New(cfg.GitHub), origin: origin.New(cfg.BaseURL),
		version: opts.Version, log: cmp.Or(opts.Log, slog.New(slog.DiscardHandler)), onOpen: opts.OnOpen, now: opts.Now,
		mux: http.NewServeMux(), limits: newLimits(), frames: frame.NewCodec(frame.MaxWire),
	}
	s.announcer.client = client.New("", nil)
	s.announcer.client.WorkerKey = cfg.WorkerKey
	s.push = push.NewSender(egress.Guard{AllowLocal: !cfg.Team}, cfg.BaseURL)
	if s.now == nil {
		s.now = time.Now
	}
	var err error
	if s.auth, err = auth.New(cfg, s.store, s.github, s.log, s.now); err != nil {
		return nil, err
	}
	if s.page, err = loadPage(opts.Page); err != nil {
		return nil, err
	}
	for _, route := range s.routes() {
		s.mux.Handle(route.pattern, s.handler(route))
	}
	return s, nil
}

// OwnerLink returns an address that signs one browser in as the owner of a personal server.
func (s *Server) OwnerLink() string { return s.link("") }

func (s *Server) link(byDevice string) string {
	return s.cfg.BaseURL + "/#link=" + s.auth.Link(byDevice)
}

func (s *Server) secure() bool { return strings.HasPrefix(s.cfg.BaseURL, "https:") }

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Cache-Control", "no-store")
	h.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("X-Frame-Options", "DENY")
	if s.secure() {
		h.Set("Strict-Transport-Security", "max-age=31536000")
	}
	s.mux.ServeHTTP(w, r)
}
