package cli

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/library"
)

// App is what all commands share: the world, and the flags that every command takes.
type App struct {
	World
	homeFlag string
}

// Home returns the Copilot home that --copilot-home or the environment names.
func (a *App) Home() (home.Home, error) {
	dir, err := filepath.Abs(cmp.Or(a.homeFlag, a.Env["COPILOT_HOME"], a.Env["COPILOT_CONFIG_DIR"], filepath.Join(a.Env["HOME"], ".copilot")))
	return home.Home{Dir: dir}, err
}

// Library returns the library of that home. Close it after use.
func (a *App) Library() (*library.Library, error) {
	h, err := a.Home()
	if err != nil {
		return nil, err
	}
	return library.New(h, filepath.Join(cmp.Or(a.Env["XDG_CACHE_HOME"], filepath.Join(a.Env["HOME"], ".cache")), "hangar")), nil
}

// withLibrary adapts a command that needs the library.
func (a *App) withLibrary(run func(ctx context.Context, lib *library.Library, args []string) error) func(*cobra.Command, []string) error {
	return func(c *cobra.Command, args []string) error {
		lib, err := a.Library()
		if err != nil {
			return err
		}
		defer lib.Close()
		return run(c.Context(), lib, args)
	}
}

// terminalWidth returns the columns of a stream that is a terminal, and false for any other.
func terminalWidth(stream any) (int, bool) {
	file, ok := stream.(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) {
		return 0, false
	}
	width, _, _ := term.GetSize(int(file.Fd())) // 0 stands for a width that is not known.
	return width, true
}
