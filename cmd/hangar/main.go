// Command hangar finds, watches and continues GitHub Copilot sessions, in a terminal or from any browser.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/caarlos0/env/v11"

	"github.com/hangar-project/hangar/internal/cli"
)

// version is set by the linker in a release.
var version string

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends a command that is slow to stop.
	context.AfterFunc(ctx, stop)
	world := cli.World{Env: env.ToMap(os.Environ()), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Version: buildVersion()}
	return cli.Run(ctx, os.Args[1:], world, serveCommand, workerCommand, janitorCommand, launchCommand, captureCommand, credentialCommand)
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
