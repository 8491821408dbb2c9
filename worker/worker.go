// Package worker is the part of Hangar that needs a process and a disk: it runs each user's agent, and
// serves the sockets through which browsers and `hangar ask` watch and steer it.
package worker

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/origin"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

// Options configure a Worker.
type Options struct {
	Config *config.Server
	// Recheck is how often the worker asks the functions whether a user and their devices are still signed in.
	Recheck time.Duration
	// Apart is set for a worker that runs without the functions, whose disk may vanish.
	Apart bool
	// UserHome is the operator's home directory, and WorkDir where new sessions start.
	UserHome, WorkDir string
	// Progress is told what the worker is busy with before it can run prompts.
	Progress func(string)
	Log      *slog.Logger
}

// Worker serves sockets. Close it to stop its agents.
type Worker struct {
	Options
	mux       *http.ServeMux
	origins   origin.Policy
	functions functions
	program   *program
	// team is nil on a personal server.
	team    *sandbox.Team
	metrics metrics
	mark    sandbox.Mark
	janitor func() error
	// dismissJanitor is nil until the first user has started one.
	dismissJanitor func()
	frames         *frame.Codec
	// These map a token to its download, or to its announced upload.
	downloads, uploads sync.Map
	// ctx ends when the worker closes.
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu    sync.Mutex
	users map[int64]*user
}

// New starts a worker. It looks for the runtime, and installs it, in the background.
func New(ctx context.Context, options Options) (*Worker, error) {
	w := &Worker{
		Options: options, mux: http.NewServeMux(), origins: origin.New(options.Config.BaseURL),
		functions: newFunctions(options.Config), mark: sandbox.NewMark(), users: map[int64]*user{},
		frames: frame.NewCodec(frame.MaxWire),
	}
	if options.Config.Team {
		var err error
		if w.team, err = sandbox.NewTeam(ctx, options.Config); err != nil {
			return nil, err
		}
	}
	w.ctx, w.cancel = context.WithCancel(context.WithoutCancel(ctx))
	w.janitor = sync.OnceValue(w.startJanitor)
	w.program = newProgram(w)
	w.mux.HandleFunc("GET "+protocol.SocketPath, w.serveSocket)
	w.mux.HandleFunc("GET "+downloadPath+"{token}", w.forOurPage(w.serveDownload))
	w.mux.HandleFunc("POST "+uploadPath+"{token}", w.forOurPage(w.serveUpload))
	w.mux.HandleFunc("OPTIONS "+uploadPath+"{token}", w.forOurPage(servePreflight))
	w.mux.HandleFunc("POST "+protocol.ChangedPath+"{user}", w.serveChanged)
	w.mux.HandleFunc("GET /health", func(rw http.ResponseWriter, _ *http.Request) { fmt.Fprintln(rw, "ok") })
	w.mux.HandleFunc("GET /ready", w.serveReady)
	w.mux.HandleFunc("GET "+metricsPath, w.serveMetrics)
	if w.team != nil {
		w.announceIsolation()
		w.running.Go(w.enforceLimits)
		w.running.Go(w.auditAccounts)
	}
	return w, nil
}

// Patterns are the routes that a server which also runs the functions sends to the worker.
func (w *Worker) Patterns() []string {
	return []string{protocol.SocketPath, protocol.ChangedPath, metricsPath, downloadPath, uploadPath}
}

func (w *Worker) ServeHTTP(rw http.ResponseWriter, r *http.Request) {
	// Nothing that a worker serves is a page.
	header := rw.Header()
	header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads")
	header.Set("X-Frame-Options", "DENY")
	header.Set("X-Content-Type-Options", "nosniff")
	if strings.HasPrefix(w.Config.BaseURL, "https:") {
		header.Set("Strict-Transport-Security", "max-age=31536000")
	}
	w.mux.ServeHTTP(rw, r)
}

// Warm starts a user's runtime, for when their page has been opened and its socket is still to come.
// On a team that waits for the socket, whose ticket shows that the user may be here and whose data is theirs.
func (w *Worker) Warm(id int64) {
	if w.team != nil {
		return
	}
	if u, err := w.user(w.ctx, protocol.Access{User: protocol.User{ID: id}}); err == nil {
		u.runtime.Warm()
		u.release()
	}
}

// Close tells clients to reconnect, and stops every agent and all that it started.
func (w *Worker) Close() {
	w.mu.Lock()
	w.cancel()
	w.mu.Unlock()
	w.running.Wait()
	w.mark.Sweep(0)
	// Any sooner, it would kill the runtimes that are still writing their logs.
	if w.dismissJanitor != nil {
		w.dismissJanitor()
	}
}

// loadedUsers returns the users who are neither being loaded nor unloaded.
func (w *Worker) loadedUsers() (users []*user) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, u := range w.users {
		select {
		case <-u.loaded:
			if u.ctx.Err() == nil {
				users = append(users, u)
			}
		default:
		}
	}
	return users
}

func (w *Worker) eachUser(do func(*user)) {
	for _, u := range w.loadedUsers() {
		do(u)
	}
}
