package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"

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
			"It needs no configuration. PORT, HOST and BASE_URL say where it listens; ./.env is read too.\n" +
			"With HANGAR_WORKER_URLS it runs the functions alone, for the workers at those addresses.",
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

	mux := http.NewServeMux()
	var onOpen func(protocol.User)
	var drain func()
	if len(c.WorkerURLs) > 0 {
		fmt.Fprintf(app.Stderr, "Agents run on %s, and none here.\n", strings.Join(c.WorkerURLs, ", "))
	} else {
		// The worker calls the functions over HTTP here too, so that there is one code path.
		c.WorkerKey, c.WorkerURL, c.FunctionsURL = rand.Text(), "", ownAddress(listener)
		worker, err := startWorker(ctx, app, c, log, false)
		if err != nil {
			return err
		}
		defer worker.Close()
		for _, pattern := range worker.Patterns() {
			mux.Handle(pattern, worker)
		}
		onOpen, drain = func(user protocol.User) { worker.Warm(user.ID) }, worker.Close
	}
	functions, err := server.Functions(c, app.Version, log, onOpen)
	if err != nil {
		return err
	}
	mux.Handle("/", functions)

	if c.Team {
		fmt.Fprintf(app.Stderr, "Serving %s in team mode.\n", c.BaseURL)
	} else {
		fmt.Fprintf(app.Stdout, "Open %s\n", functions.OwnerLink())
	}
	return server.Serve(ctx, listener, mux, log, drain)
}

// ownAddress is where this process reaches its own listener.
func ownAddress(listener net.Listener) string {
	address := netip.MustParseAddrPort(listener.Addr().String())
	if address.Addr().IsUnspecified() {
		address = netip.AddrPortFrom(netip.MustParseAddr("127.0.0.1"), address.Port())
	}
	return "http://" + address.String()
}
