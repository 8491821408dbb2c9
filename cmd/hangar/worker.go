package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/hangar-project/hangar/internal/cli"
	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/server"
	"github.com/hangar-project/hangar/worker"
)

func workerCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:   "worker",
		Short: "Run the agent for functions that run elsewhere",
		Long:  "Runs the worker alone. It needs HANGAR_FUNCTIONS_URL and HANGAR_WORKER_KEY, and no storage credentials.",
		Args:  cobra.NoArgs,
		RunE:  func(c *cobra.Command, _ []string) error { return runWorker(c.Context(), app) },
	}
}

func runWorker(ctx context.Context, app *cli.App) error {
	c, log, err := loadServer(app)
	if err != nil {
		return err
	}
	if err := c.CheckWorker(); err != nil {
		return err
	}
	listener, err := server.Listen(ctx, c)
	if err != nil {
		return err
	}
	defer listener.Close()
	w, err := startWorker(ctx, app, c, log, true)
	if err != nil {
		return err
	}
	fmt.Fprintf(app.Stderr, "The worker is listening on %s.\n", listener.Addr())
	return server.Serve(ctx, listener, w, log, w.Close)
}

func loadServer(app *cli.App) (*config.Server, *slog.Logger, error) {
	c, err := config.LoadServer(app.Environ(), ".env")
	if err != nil {
		return nil, nil, err
	}
	if c.EnvFile != "" {
		fmt.Fprintf(app.Stderr, "Read settings from %s.\n", c.EnvFile)
	}
	return c, slog.New(slog.NewTextHandler(app.Stderr, nil)), nil
}

func startWorker(ctx context.Context, app *cli.App, c *config.Server, log *slog.Logger, apart bool) (*worker.Worker, error) {
	recheck := time.Second
	if apart {
		recheck = 30 * time.Second
	}
	userHome, homeErr := os.UserHomeDir()
	workDir, dirErr := os.Getwd()
	if err := errors.Join(homeErr, dirErr); err != nil && !c.Team {
		return nil, err
	}
	return worker.New(ctx, worker.Options{
		Config: c, Recheck: recheck, Apart: apart, UserHome: userHome, WorkDir: workDir, Log: log,
		Progress: func(text string) { fmt.Fprintln(app.Stderr, text) },
	})
}
