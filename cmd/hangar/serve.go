package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/netip"

	"github.com/spf13/cobra"

	"github.com/hangar-project/hangar/internal/cli"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/server"
)

func serveCommand(app *cli.App) *cobra.Command {
	var team bool
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the web app and the agent",
		Long: "Runs the functions and the worker in one process, and prints a link that signs you in.\n" +
			"It needs no configuration. PORT, HOST and BASE_URL say where it listens; ./.env is read too.",
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return serve(c.Context(), app, team) },
	}
	command.Flags().BoolVar(&team, "team", false, "serve several GitHub users, isolated from each other")
	return command
}

func serve(ctx context.Context, app *cli.App, team bool) error {
	c, log, err := loadServer(app)
	if err != nil {
		return err
	}
	c.Team = c.Team || team
	if err := c.CheckFunctions(); err != nil {
		return err
	}
	if err := c.EnsureSecret(); err != nil {
		return err
	}
	listener, err := server.Listen(ctx, c)
	if err != nil {
		return err
	}
	defer listener.Close()
	withdraw, err := c.PublishLocalKey()
	if err != nil {
		return err
	}
	defer withdraw()

	// The worker calls the functions over HTTP here too, so that there is one code path.
	c.WorkerKey, c.WorkerURL, c.WorkerURLs, c.FunctionsURL = rand.Text(), "", nil, ownAddress(listener)
	worker, err := startWorker(ctx, app, c, log, false)
	if err != nil {
		return err
	}
	defer worker.Close()
	functions, err := server.Functions(c, app.Version, log, func(user protocol.User) { worker.Warm(user.ID) })
	if err != nil {
		return err
	}
	mux := http.NewServeMux()
	mux.Handle("/", functions)
	for _, pattern := range worker.Patterns() {
		mux.Handle(pattern, worker)
	}

	if c.Team {
		fmt.Fprintf(app.Stderr, "Serving %s in team mode.\n", c.BaseURL)
	} else {
		fmt.Fprintf(app.Stdout, "Open %s\n", functions.OwnerLink())
	}
	return server.Serve(ctx, listener, mux, log, worker.Close)
}

// ownAddress is where this process reaches its own listener.
func ownAddress(listener net.Listener) string {
	address := netip.MustParseAddrPort(listener.Addr().String())
	if address.Addr().IsUnspecified() {
		address = netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), address.Port())
	}
	return "http://" + address.String()
}
