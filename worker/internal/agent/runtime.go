// Package agent runs GitHub's Copilot runtime. It is the only importer of the Copilot SDK.
package agent

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	copilot "github.com/github/copilot-sdk/go"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

const (
	startTimeout = 30 * time.Second
	// The SDK does not say when its process ends, so the process is pinged.
	pingInterval = 500 * time.Millisecond
)

// Options describe one user's runtime.
type Options struct {
	// Program waits until there is a program to run.
	Program func(context.Context) (string, error)
	// Env is the runtime's whole environment. The agent's shell inherits it, so it holds no secret.
	Env  []string
	Mark sandbox.Mark
	// Home is the Copilot home, and Dir the process's directory.
	Home, Dir string
	// Token returns the user's GitHub token. Without one, the runtime looks for the machine's own login.
	Token func() string
	// Provider, if set, answers in place of Copilot's models.
	Provider *config.Provider
	// Model is the model of a new session that names none.
	Model string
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
func (r *Runtime) Owns(pid int) bool { return r.options.Mark.Has(pid) }

// Close stops the process and waits until it has written its sessions' logs.
func (r *Runtime) Close() {
	r.mu.Lock()
	p := r.current
	r.closed = true
	r.mu.Unlock()
	if p != nil {
		p.stop()
		<-p.ended
	}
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
	mark := options.Mark.Child(rand.Text())
	p.client, p.err = start(ctx, options, mark)
	close(p.started)
	if p.err != nil {
		return
	}
	for {
		select {
		case <-ctx.Done():
			_ = p.client.Stop() // It falls back on killing the process.
			return
		case <-time.After(pingInterval):
		}
		if _, err := p.client.Ping(ctx, ""); err != nil && ctx.Err() == nil {
			p.client.ForceStop()
			mark.Sweep(0)
			return
		}
	}
}

func start(ctx context.Context, options Options, mark sandbox.Mark) (*copilot.Client, error) {
	program, err := options.Program(ctx)
	if err != nil {
		return nil, err
	}
	client := copilot.NewClient(&copilot.ClientOptions{
		Connection:       copilot.StdioConnection{Path: program},
		Env:              append(slices.Clone(options.Env), mark.Variable()),
		BaseDirectory:    options.Home,
		WorkingDirectory: options.Dir,
	})
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := client.Start(ctx); err != nil {
		client.ForceStop()
		return nil, fmt.Errorf("the Copilot runtime %s did not start: %w", program, err)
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
