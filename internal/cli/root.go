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
		SilenceErrors: true,
		SilenceUsage:  true,
		Example: `  hangar                               open the picker
  hangar --list 10                     the ten newest sessions
  hangar --list --search 'retry is:live'
  hangar show 3fa4 --tail 2`,
	}
	addListing(app, root)
	root.PersistentFlags().StringVar(&app.homeFlag, "copilot-home", "", "the Copilot home (default: $COPILOT_HOME, or ~/.copilot)")
	_ = root.MarkPersistentFlagDirname("copilot-home") // It fails only for a flag that does not exist.
	commands := []Command{showCommand, renameCommand, deleteCommand, doctorCommand, syncCommand, bundleCommand, askCommand}
	for _, command := range slices.Concat(commands, extra) {
		root.AddCommand(command(app))
	}
	return root
}
