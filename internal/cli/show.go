package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/transcript"
)

func showCommand(app *App) *cobra.Command {
	var tail int
	var format string
	command := &cobra.Command{
		Use:               "show ID",
		Short:             "Print a session's transcript",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: app.completeIDs(1),
		RunE: app.withLibrary(func(ctx context.Context, lib *library.Library, args []string) error {
			if err := transcript.CheckFormat(format); err != nil {
				return Usagef("--format: %w", err)
			}
			if tail < 0 {
				return Usagef("--tail takes 0 or more, not %d", tail)
			}
			id, err := lib.Resolve(args[0])
			if err != nil {
				return err
			}
			return lib.Export(ctx, app.Stdout, id, format, tail)
		}),
	}
	command.Flags().IntVar(&tail, "tail", 0, "only the last `N` turns; 0 means all")
	command.Flags().StringVar(&format, "format", "md", "md, json or html")
	formats := cobra.FixedCompletions([]string{"md", "json", "html"}, cobra.ShellCompDirectiveNoFileComp)
	_ = command.RegisterFlagCompletionFunc("format", formats) // It fails only for a flag that does not exist.
	return command
}
