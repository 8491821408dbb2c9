package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"syscall"
	"time"

	"github.com/hangar-project/hangar/internal/config"
)

const (
	// These bound what a slow client can hold. Replies have no bound, since an export may take long.
	headerTimeout  = 10 * time.Second
	requestTimeout = 5 * time.Minute
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
	// shutdownTimeout is how long requests in flight get to finish.
	shutdownTimeout = 5 * time.Second
)

// Listen opens the configured address, and records in the configuration which port that is.
func Listen(ctx context.Context, c *config.Server) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.Address())
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("another program is listening on %s: stop it, or set PORT", c.Address())
	}
	if err != nil {
		return nil, err
	}
	c.Listening(listener.Addr())
	return listener, nil
}

// Serve answers requests until ctx ends. It then calls drain, if it is not nil, and goes on answering
// until that returns, since a worker saves its sessions through the functions in its own process.
func Serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger, drain func()) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, IdleTimeout: idleTimeout,
		MaxHeaderBytes: maxHeaderBytes, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	var err error
	select {
	case err = <-failed:
	case <-ctx.Done():
	}
	if drain != nil {
		drain()
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		_ = server.Close() // What is left is cut off.
	}
	return err
}
