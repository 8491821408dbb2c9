package cli

import (
	"github.com/spf13/cobra"

	"github.com/hangar-project/hangar/internal/replica"
)

func droppedCommand(app *App) *cobra.Command {
	return &cobra.Command{
		Use:   "dropped ID [URL]",
		Short: "Print the events that were rewound out of a session, which the server keeps",
		Args:  cobra.RangeArgs(1, 2),
		RunE: func(c *cobra.Command, args []string) error {
			remote, err := app.connect(c.Context(), append(args, "")[1])
			if err != nil {
				return err
			}
			mine, err := replica.Open(remote)
			if err != nil {
				return err
			}
			defer mine.Close()
			ids, err := mine.Resolve(c.Context(), args[:1])
			if err != nil {
				return err
			}
			return mine.Dropped(c.Context(), ids[0], app.Stdout)
		},
	}
}
