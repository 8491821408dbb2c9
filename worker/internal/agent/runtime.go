// Package agent runs GitHub's Copilot runtime. It is the only importer of the Copilot SDK.
package agent

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	copilot "github.com/github/copilot-sdk/go"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

const (
	// startTimeout allows for the Copilot CLI, which unpacks itself at its first start, on a busy machine.
	startTimeout = time.Minute
	stopTimeout  = 10 * time.Second
	// The SDK does not say when its process ends, so the process is pinged.
	pingInterval = 500 * time.Millisecond
	// hungAfter is how many such intervals a ping may take. The process is then killed, or its turns would never end.
	hungAfter = 90
)

// Options describe one user's runtime.
type Options struct {
	// Program waits until there is a program to run.
	Program func(context.Context) (string, error)
	// Box is where it runs.
	Box *sandbox.Box
	// Token returns the user's GitHub token. Without one, the runtime looks for the machine's own login.
	Token func() string
	// FixedToken is the operator's own token. Any other may be refreshed while a session runs.
	FixedToken string
	// FreshToken is Token after asking whether there is a newer one.
	FreshToken func() string
	// Provider, if set, answers in place of Copilot's models.
	Provider *config.Provider
	// Model is the model of a new session that names none.
	Model string
	// Setup returns the user's settings as they are now.
	Setup func() protocol.Setup
}

// Runtime is one user's runtime process. It starts when it is needed, and again after it has died.
type Runtime struct {
	options Options

	mu      sync.Mutex
	current *process
	closed  bool
}

// NewRuntime starts nothing yet.
func NewRuntime(options Options) *Runtime { return &Runtime{options: options} }

type process struct {
	// started is closed once client or err is set.
	started chan struct{}
	client  *copilot.Client
	err     error
	stop    context.CancelFunc
	// ended is closed once the process and, after a crash, everything that it started are gone.
	ended chan struct{}
}

// Warm starts the process, so that the first prompt does not wait for it.
func (r *Runtime) Warm() { r.process() }

// Owns reports whether a process is this runtime or was started by it.
func (r *Runtime) Owns(pid int) bool { return r.options.Box.Owns(pid) }

// Running reports whether there is a process, or one is starting.
func (r *Runtime) Running() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current != nil && !isClosed(r.current.ended)
}

// Stop stops the process and waits until it has written its sessions' logs. The next use starts another.
func (r *Runtime) Stop() {
	r.mu.Lock()
	p := r.current
	r.mu.Unlock()
	if p != nil {
		p.stop()
		<-p.ended
	}
}

// Close is Stop for good.
func (r *Runtime) Close() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.Stop()
}

func (r *Runtime) process() *process {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closed || r.current != nil && !isClosed(r.current.ended) {
		return r.current
	}
	ctx, stop := context.WithCancel(context.Background())
	r.current = &process{started: make(chan struct{}), ended: make(chan struct{}), stop: stop}
	go r.current.run(ctx, r.options)
	return r.current
}

// ready returns a process that has just answered.
func (r *Runtime) ready(ctx context.Context) (*process, error) {
	for range 2 {
		p := r.process()
		if p == nil {
			break
		}
		select {
		case <-p.started:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if p.err != nil {
			return nil, p.err
		}
		if _, err := p.client.Ping(ctx, ""); err == nil {
			return p, nil
		}
		select {
		case <-p.ended:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, errors.New("the Copilot runtime has stopped")
}

func (p *process) run(ctx context.Context, options Options) {
	defer close(p.ended)
	defer p.stop()
	program, err := options.Program(ctx)
	if err != nil {
		p.err = err
		close(p.started)
		return
	}
	launch := options.Box.Runtime(program, rand.Text())
	if p.client, err = start(ctx, options, launch); err != nil {
		p.err = fmt.Errorf("the Copilot runtime %s did not start: %w", program, err)
	}
	close(p.started)
	options.Box.Ended(launch, p.err != nil || p.watch(ctx))
}

// watch returns when the process has ended, and reports whether it did so by itself.
func (p *process) watch(ctx context.Context) (crashed bool) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(pingInterval):
			if !answers(ctx, p.ping, pingInterval) && ctx.Err() == nil {
				p.client.ForceStop()
				return true
			}
		}
	}
	// An agent can freeze its own runtime, which must not keep it alive.
	defer time.AfterFunc(stopTimeout, p.client.ForceStop).Stop()
	_ = p.client.Stop() // It falls back on killing the process.
	return false
}

func (p *process) ping(ctx context.Context) error {
	_, err := p.client.Ping(ctx, "")
	return err
}

// answers reports whether a ping comes back. It counts short waits instead of reading a clock, so that
// a server that was suspended together with its runtime does not take it for hung.
func answers(ctx context.Context, ping func(context.Context) error, wait time.Duration) bool {
	// A write to a full pipe heeds no context.
	answer := make(chan error, 1)
	go func() { answer <- ping(ctx) }()
	for range hungAfter {
		select {
		case err := <-answer:
			return err == nil
		case <-ctx.Done():
			return false
		case <-time.After(wait):
		}
	}
	return false
}

func start(ctx context.Context, options Options, launch sandbox.Launch) (*copilot.Client, error) {
	token := options.Token()
	client := copilot.NewClient(&copilot.ClientOptions{
		Connection:       copilot.StdioConnection{Path: launch.Argv[0], Args: launch.Argv[1:]},
		Env:              launch.Env,
		BaseDirectory:    options.Box.Copilot.Dir,
		WorkingDirectory: options.Box.Home,
		// Looking for the machine's login runs gh for every session, which takes longer than all the rest.
		UseLoggedInUser: new(launch.MachineLogin && (token == "" || isClassic(token))),
	})
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := client.Start(ctx); err != nil {
		client.ForceStop()
		return nil, err
	}
	return client, nil
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
