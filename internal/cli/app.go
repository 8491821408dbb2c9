package cli

import (
	"cmp"
	"path/filepath"

	"github.com/hangar-project/hangar/internal/home"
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
