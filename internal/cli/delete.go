package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/library"
)

func deleteCommand(app *App) *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use:               "delete ID...",
		Short:             "Delete sessions from this machine",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: app.completeIDs(anyNumber),
		RunE: app.withLibrary(func(ctx context.Context, lib *library.Library, args []string) error {
			// All are resolved first: after one is deleted, an ambiguous prefix could come to mean another.
			known, err := lib.Home().IDs()
			if err != nil {
				return err
			}
			var ids []string
			var failures []error
			for _, prefix := range args {
				if id, err := library.ResolveAmong(known, prefix); err != nil {
					failures = append(failures, err)
				} else if !slices.Contains(ids, id) {
					ids = append(ids, id)
				}
			}
			if len(ids) > 0 && !yes {
				if err := app.confirmDelete(ctx, lib, ids); err != nil {
					return errors.Join(append(failures, err)...)
				}
			}
			deleted, err := lib.DeleteAll(ctx, ids)
			for _, id := range deleted {
				fmt.Fprintln(app.Stdout, "Deleted", id)
			}
			return errors.Join(append(failures, err, lib.Purge(ctx))...)
		}),
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask first")
	return command
}

func (a *App) confirmDelete(ctx context.Context, lib *library.Library, ids []string) error {
	for _, id := range ids {
		title, _ := lib.Title(ctx, id) // Delete will say what is wrong.
		fmt.Fprintf(a.Stderr, "%s  %s\n", id, display.Line(title))
	}
	fmt.Fprint(a.Stderr, "Delete for good? [y/N] ")
	// A read of the terminal cannot be cancelled, and Ctrl-C must still end the question.
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(a.Stdin).ReadString('\n') // No answer is a no.
		answers <- line
	}()
	var answer string
	select {
	case answer = <-answers:
	case <-ctx.Done():
	}
	if !strings.HasSuffix(answer, "\n") {
		fmt.Fprintln(a.Stderr)
	}
	if answer = strings.ToLower(strings.TrimSpace(answer)); answer != "y" && answer != "yes" {
		return errors.New("nothing was deleted. Answer y, or pass --yes")
	}
	return nil
}
