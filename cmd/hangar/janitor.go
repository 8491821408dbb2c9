package main

import (
	"github.com/spf13/cobra"

	"github.com/hangar-project/hangar/internal/cli"
	"github.com/hangar-project/hangar/worker"
)

func janitorCommand(app *cli.App) *cobra.Command {
	return &cobra.Command{
		Use:    worker.JanitorCommand + " MARK",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		Run:    func(_ *cobra.Command, args []string) { worker.Janitor(app.Stdin, args[0]) },
	}
}
