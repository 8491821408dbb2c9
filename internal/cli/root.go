package cli

import (
	"slices"

	"github.com/spf13/cobra"
)

func rootCommand(app *App, extra []Command) *cobra.Command {
	root := &cobra.Command{
		Use:           "hangar",
		Short:         "Find, watch and continue every GitHub Copilot session",
		Version:       app.Version,
		Args:          cobra.NoArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          func(c *cobra.Command, _ []string) error { return c.Help() },
	}
	root.PersistentFlags().StringVar(&app.homeFlag, "copilot-home", "", "the Copilot home (default: $COPILOT_HOME, or ~/.copilot)")
	commands := []Command{}
	for _, command := range slices.Concat(commands, extra) {
		root.AddCommand(command(app))
	}
	return root
}
