package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/library"
)

func renameCommand(app *App) *cobra.Command {
	return &cobra.Command{
		Use:               "rename ID NAME",
		Short:             "Give a session a name of your own",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: app.completeIDs(1),
		RunE: app.withLibrary(func(ctx context.Context, lib *library.Library, args []string) error {
			id, err := lib.Resolve(args[0])
			if err != nil {
				return err
			}
			if err := lib.Rename(ctx, id, args[1]); err != nil {
				return err
			}
			_, err = fmt.Fprintf(app.Stdout, "Renamed %s to %s\n", id, display.Line(args[1]))
			return err
		}),
	}
}
