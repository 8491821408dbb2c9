package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/replica"
)

// replicaOptions leaves the account open.
func (a *App) replicaOptions(server string) (replica.Options, *config.Client, error) {
	settings, err := config.LoadClient(a.Environ(), server)
	if err != nil {
		return replica.Options{}, nil, err
	}
	return replica.Options{
		Home: home.Home{Dir: settings.CopilotHome}, Client: client.New(settings.Server, settings.Token),
		StateDir: filepath.Join(settings.Data, "sync"),
	}, settings, nil
}

// accountFile names the account that a home last synced with on a server, for the picker, which waits for no network.
func accountFile(options replica.Options) string {
	return filepath.Join(options.StateDir, frame.Hash(fmt.Appendln(nil, options.Client.Server, options.Home.Dir))[:16]+".account")
}

// connect asks the server who we are, and remembers both.
func (a *App) connect(ctx context.Context, server string) (replica.Options, error) {
	options, settings, err := a.replicaOptions(server)
	if errors.Is(err, config.ErrNoServer) {
		return options, Usagef("%w", err)
	}
	if err != nil {
		return options, err
	}
	options.Client.Waiting = func(pause time.Duration) {
		fmt.Fprintf(a.Stderr, "The server asks for a pause of %s.\n", pause.Round(time.Second))
	}
	user, err := replica.Account(ctx, options.Client)
	if err != nil {
		return options, err
	}
	options.Account = user.ID
	if err := os.MkdirAll(options.StateDir, 0o700); err != nil {
		return options, err
	}
	return options, errors.Join(settings.Remember(), os.WriteFile(accountFile(options), strconv.AppendInt(nil, user.ID, 10), 0o600))
}

// listRemote adds the sessions that are only on the last server to a library, in the background. It returns
// the function that pulls one, which is nil for a home that never synced, and the function that ends it all.
func (a *App) listRemote(ctx context.Context, lib *library.Library) (pull func(context.Context, string) error, stop func()) {
	options, _, err := a.replicaOptions("")
	if err != nil {
		return nil, func() {}
	}
	account, _ := os.ReadFile(accountFile(options))
	if options.Account, err = strconv.ParseInt(string(account), 10, 64); err != nil {
		return nil, func() {}
	}
	mine, err := replica.Open(options)
	if err != nil {
		return nil, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		// Offline, the rows of the last sync are listed, and pulling one says what is wrong.
		_ = mine.ListIn(ctx, lib)
		if user, err := replica.Account(ctx, options.Client); err != nil || user.ID != options.Account {
			return
		}
		if _, _, err := mine.Refresh(ctx); err == nil && mine.ListIn(ctx, lib) == nil {
			_ = mine.IndexIn(ctx, lib)
		}
	}()
	pull = func(ctx context.Context, id string) error {
		if _, err := mine.Fetch(ctx, id); err != nil {
			return err
		}
		return lib.Refresh(ctx, id)
	}
	return pull, func() {
		cancel()
		<-done
		_ = mine.Close() // Every write to it was committed.
	}
}
