package main

import (
	"github.com/spf13/cobra"

	"github.com/hangar-project/hangar/internal/cli"
	"github.com/hangar-project/hangar/worker"
)

// hidden makes a command that only the worker runs.
func hidden(name string, run func(c *cobra.Command, args []string) error) *cobra.Command {
	return &cobra.Command{Use: name, Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(1), RunE: run}
}

func janitorCommand(app *cli.App) *cobra.Command {
	return hidden(worker.JanitorCommand, func(_ *cobra.Command, args []string) error {
		worker.Janitor(app.Stdin, args)
		return nil
	})
}

func launchCommand(app *cli.App) *cobra.Command {
	return hidden(worker.LaunchCommand, func(_ *cobra.Command, args []string) error { return worker.Confine(args, app.Environ()) })
}

func captureCommand(app *cli.App) *cobra.Command {
	return hidden(worker.CaptureCommand, func(c *cobra.Command, args []string) error {
		return worker.Capture(c.Context(), args, app.Environ(), app.Stdout)
	})
}

func credentialCommand(app *cli.App) *cobra.Command {
	return hidden(worker.CredentialCommand, func(c *cobra.Command, args []string) error {
		return worker.Credential(c.Context(), args[0], app.Environ(), app.Stdout)
	})
}
