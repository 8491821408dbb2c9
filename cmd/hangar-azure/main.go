// Command hangar-azure runs the functions as a custom handler of Azure Functions.
package main

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"syscall"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/server"
)

// version is set by the linker.
var version string

func main() {
	// The host takes every line on standard error for a failure.
	log := slog.New(slog.NewJSONHandler(os.Stdout, nil))
	if err := run(log); err != nil {
		slog.New(slog.NewJSONHandler(os.Stderr, nil)).Error("the functions stopped", "error", err)
		os.Exit(1)
	}
}

func run(log *slog.Logger) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	port := os.Getenv("FUNCTIONS_CUSTOMHANDLER_PORT")
	if port == "" {
		return errors.New("FUNCTIONS_CUSTOMHANDLER_PORT is unset: only the Azure Functions host starts this program. Elsewhere, use `hangar serve`")
	}
	// Only the host may connect, since its word is taken for who the client is.
	c, err := config.LoadServer(append(os.Environ(), "HOST=127.0.0.1", "PORT="+port), "")
	if err != nil {
		return err
	}
	if err := c.CheckHosted(); err != nil {
		return err
	}
	functions, err := server.Functions(c, version, log, nil)
	if err != nil {
		return err
	}
	listener, err := server.Listen(ctx, c)
	if err != nil {
		return err
	}
	return server.Serve(ctx, listener, fromClient(functions), log, nil)
}

// fromClient restores the client's address. The host's proxy replaces X-Forwarded-For, but passes on Client-IP,
// which Azure's front end sets whatever the client sent.
func fromClient(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if address := r.Header.Get("Client-Ip"); address != "" {
			r.RemoteAddr = address
		}
		next.ServeHTTP(w, r)
	})
}
