package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/tui"
)

// interactive reports whether there is a terminal on which the picker can run.
func (a *App) interactive() bool {
	_, in := terminalWidth(a.Stdin)
	_, out := terminalWidth(a.Stdout)
	return in && out && a.Env["TERM"] != "dumb"
}

// pick shows the picker, and then hands the terminal to the Copilot CLI if the user chose a session.
func (a *App) pick(ctx context.Context, lib *library.Library, query library.Query) error {
	pull, stop := a.listRemote(ctx, lib)
	launch, err := tui.Run(ctx, tui.Options{
		Library: lib, Search: query.Search, Exclude: query.Exclude, Pull: pull,
		Environ: a.Environ(), Input: a.Stdin, Output: a.Stdout,
	})
	stop()
	if errors.Is(err, context.Canceled) {
		return ExitCode(exitFailure)
	}
	if err != nil || launch == nil {
		return err
	}
	// The index is only a cache, so a failure to close it is no reason not to resume.
	_ = lib.Close()
	if err := handOver(launch, a.launchEnviron(launch.Dir, lib.Home().Dir)); err != nil {
		return fmt.Errorf("run %s in %q: %w", launch.Program, launch.Dir, err)
	}
	return nil
}

// launchEnviron names the home by its absolute path, if the user named one: the CLI starts in another directory.
func (a *App) launchEnviron(dir, copilotHome string) []string {
	environ := a.Environ()
	set := func(name, value string) {
		environ = slices.DeleteFunc(environ, func(variable string) bool { return strings.HasPrefix(variable, name+"=") })
		environ = append(environ, name+"="+value)
	}
	set("PWD", dir)
	if a.homeFlag != "" || a.Env["COPILOT_HOME"] != "" || a.Env["COPILOT_CONFIG_DIR"] != "" {
		set("COPILOT_HOME", copilotHome)
	}
	return environ
}
