package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/library"
)

// App is what all commands share: the world, and the flags that every command takes.
type App struct {
	World
	homeFlag string
}

// Environ returns the environment as NAME=value, with --copilot-home as COPILOT_HOME. It is what config loads from.
func (a *App) Environ() []string {
	var environ []string
	for name, value := range a.Env {
		if name != "COPILOT_HOME" || a.homeFlag == "" {
			environ = append(environ, name+"="+value)
		}
	}
	if a.homeFlag != "" {
		environ = append(environ, "COPILOT_HOME="+a.homeFlag)
	}
	return environ
}

// Home returns the Copilot home that --copilot-home or the environment names.
func (a *App) Home() (home.Home, error) {
	dirs, err := config.LoadDirs(a.Environ())
	return home.Home{Dir: dirs.CopilotHome}, err
}

// Library returns the library of that home. Close it after use.
func (a *App) Library() (*library.Library, error) {
	dirs, err := config.LoadDirs(a.Environ())
	if err != nil {
		return nil, err
	}
	return library.New(home.Home{Dir: dirs.CopilotHome}, dirs.Cache), nil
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
