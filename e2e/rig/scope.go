package rig

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/stretchr/testify/require"
)

// Scope is a T for programs that are not tests. What it starts and makes is removed when it ends.
type Scope struct {
	ctx    context.Context
	failed atomic.Bool

	mu       sync.Mutex
	cleanups []func()
}

// Main runs a program's body and reports whether it succeeded. Ctrl-C ends the scope's context.
func Main(body func(*Scope)) bool {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	return (&Scope{ctx: ctx}).Run(body)
}

// Run runs body in a scope of its own, as testing.T.Run does.
func (s *Scope) Run(body func(*Scope)) bool {
	ctx, cancel := context.WithCancel(s.ctx)
	inner := &Scope{ctx: ctx}
	inner.failed.Store(ctx.Err() != nil)
	if !inner.Failed() {
		isolate(func() { body(inner) })
	}
	cancel()
	for _, cleanup := range slices.Backward(inner.cleanups) {
		isolate(cleanup)
	}
	if inner.Failed() {
		s.failed.Store(true)
	}
	return !inner.Failed()
}

// isolate gives f a goroutine that FailNow can end.
func isolate(f func()) {
	var done sync.WaitGroup
	done.Go(f)
	done.Wait()
}

// Context ends just before the cleanups run, or on Ctrl-C.
func (s *Scope) Context() context.Context { return s.ctx }

// Cleanup has f run when the scope ends, last in first out.
func (s *Scope) Cleanup(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, f)
}

// TempDir returns a new folder that lasts as long as the scope.
func (s *Scope) TempDir() string {
	dir, err := os.MkdirTemp("", "hangar-")
	require.NoError(s, err)
	s.Cleanup(func() { require.NoError(s, os.RemoveAll(dir)) })
	return dir
}

// Helper does nothing.
func (*Scope) Helper() {}

// Logf prints a line on stderr.
func (*Scope) Logf(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }

// Errorf prints a line and marks the scope as failed.
func (s *Scope) Errorf(format string, args ...any) {
	s.Logf(format, args...)
	s.failed.Store(true)
}

// Failed reports whether the scope, or one inside it, has failed.
func (s *Scope) Failed() bool { return s.failed.Load() }

// FailNow ends the scope's body as failed.
func (s *Scope) FailNow() {
	s.failed.Store(true)
	runtime.Goexit()
}
