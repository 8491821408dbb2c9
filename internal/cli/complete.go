package cli

import (
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/library"
)

const anyNumber = math.MaxInt

// completeIDs offers sessions, newest first and with their titles, for a command's first few arguments.
func (a *App) completeIDs(arguments int) cobra.CompletionFunc {
	return func(c *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) >= arguments {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		lib, err := a.Library()
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		defer lib.Close()
		listing, err := lib.List(c.Context(), library.Query{})
		if err != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		var offers []cobra.Completion
		for _, s := range listing.Sessions {
			if strings.HasPrefix(s.ID, typed) && !s.Remote && !slices.Contains(args, s.ID) {
				offers = append(offers, cobra.CompletionWithDesc(s.ID, display.Line(s.Title)))
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	}
}
