package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/library"
)

func doctorCommand(app *App) *cobra.Command {
	var (
		fix    bool
		server string
	)
	checkHome := app.withLibrary(func(ctx context.Context, lib *library.Library, args []string) error {
		d := doctor{App: app, lib: lib, fix: fix}
		return d.run(ctx, args)
	})
	command := &cobra.Command{
		Use:               "doctor [ID]",
		Short:             "Check the set-up and the sessions' logs, and repair logs",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: app.completeIDs(1),
		RunE: func(c *cobra.Command, args []string) error {
			switch {
			case !c.Flags().Changed("server"):
				return checkHome(c, args)
			case fix || len(args) > 0:
				return Usagef("--server checks a server, and takes neither an ID nor --fix")
			}
			return (&doctor{App: app}).checkServer(c.Context(), server)
		},
	}
	command.Flags().StringVar(&server, "server", "", "check the server at this address instead")
	command.Flags().BoolVar(&fix, "fix", false, "repair damaged logs, and keep the originals")
	return command
}

type doctor struct {
	*App
	lib *library.Library
	fix bool
	// problems counts what is still wrong, and fixable those that --fix would put right.
	problems, fixable int
}

func (d *doctor) run(ctx context.Context, args []string) (err error) {
	ids := make([]string, 1)
	if len(args) == 1 {
		ids[0], err = d.lib.Resolve(args[0])
	} else if ids, err = d.lib.Home().IDs(); err == nil {
		slices.Sort(ids)
		d.checkSetUp(ctx, len(ids))
	}
	if err != nil {
		return err
	}
	diagnoses, err := d.lib.Diagnose(ctx, ids)
	if err != nil {
		return err
	}
	for _, diagnosis := range diagnoses {
		d.treat(ctx, diagnosis)
	}
	if sound := len(ids) - len(diagnoses); sound > 0 {
		d.say("ok", "%s with nothing wrong", display.Count(sound, "session"))
	}
	switch {
	case d.fixable > 0:
		return fmt.Errorf("found %s. Add --fix to repair %s; the originals are kept", display.Count(d.problems, "problem"), display.Count(d.fixable, "log"))
	case d.problems > 0:
		return fmt.Errorf("found %s that Hangar cannot repair now", display.Count(d.problems, "problem"))
	}
	return nil
}

// checkSetUp only warns of what Hangar can do without.
func (d *doctor) checkSetUp(ctx context.Context, folders int) {
	dir := d.lib.Home().Dir
	if _, err := os.Stat(dir); err != nil {
		d.say("warning", "there is no Copilot home at %s. Run copilot once, or pass --copilot-home", dir)
	} else {
		d.say("ok", "the Copilot home %s has %s", dir, display.Count(folders, "session folder"))
	}
	if path, err := exec.LookPath("copilot"); err != nil {
		d.say("warning", "copilot is not on PATH, so the picker cannot resume sessions. Install it with: npm install -g @github/copilot")
	} else {
		d.say("ok", "the Copilot CLI is %s", path)
	}
	if rows, err := d.lib.CheckStore(ctx); err != nil {
		d.say("warning", "%s cannot be read, so its summaries are left out: %v", home.StoreFile, err)
	} else if rows > 0 {
		d.say("ok", "%s knows of %s", home.StoreFile, display.Count(rows, "session"))
	}
	if _, err := d.lib.List(ctx, library.Query{Freshness: library.Complete}); err != nil {
		d.problems++
		d.say("problem", "the sessions cannot be indexed: %v", err)
	} else if _, err := os.Stat(d.lib.IndexPath()); err != nil {
		d.say("warning", "the index cannot be kept, so each search starts afresh: %v", err)
	} else {
		d.say("ok", "the index %s is up to date", d.lib.IndexPath())
	}
}

func (d *doctor) treat(ctx context.Context, diagnosis library.Diagnosis) {
	id := diagnosis.ID
	for _, err := range diagnosis.Unreadable {
		d.problems++
		d.say("problem", "%s: %v", id, err)
	}
	for _, fault := range diagnosis.Faults {
		lines, outcome := fmt.Sprintf("line %d", fault.Line), ""
		if fault.LastLine > fault.Line {
			lines += fmt.Sprintf(" to %d", fault.LastLine)
		}
		if fault.Recovered > 0 {
			outcome = fmt.Sprintf(" (%s can be recovered)", display.Count(fault.Recovered, "event"))
		}
		d.say("damaged", "%s: %s %s: %s%s", id, home.LogFile, lines, fault.Problem, outcome)
	}
	if len(diagnosis.Faults) == 0 {
		return
	}
	if !d.fix {
		d.problems, d.fixable = d.problems+len(diagnosis.Faults), d.fixable+1
	} else if backup, err := d.lib.Repair(ctx, id); err != nil {
		d.problems += len(diagnosis.Faults)
		d.say("problem", "%s was not repaired: %v", id, err)
	} else {
		d.say("repaired", "%s: the original is %s", id, filepath.Join(d.lib.Home().Dir, home.SessionsDir, id, backup))
	}
}

func (d *doctor) say(verdict, format string, args ...any) {
	fmt.Fprintf(d.Stdout, "%-9s %s\n", verdict, display.Line(fmt.Sprintf(format, args...)))
}
