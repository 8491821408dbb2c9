package cli

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/replica"
)

type syncFlags struct {
	watch, dryRun, withChanges bool
	exclude, sessions          []string
	from                       string
}

func syncCommand(app *App) *cobra.Command {
	command := &cobra.Command{
		Use:   "sync push|pull|status [URL]",
		Short: "Sync sessions with a server",
		Example: `  hangar sync push https://hangar.example.com
  hangar sync pull                 the server used last
  hangar sync push --watch         keep syncing both ways`,
		RunE: func(*cobra.Command, []string) error { return Usagef("say push, pull or status") },
	}
	for _, verb := range []struct {
		name, short string
		run         replica.Run
	}{
		{"push", "Send this machine's sessions to the server", replica.Run{Push: true}},
		{"pull", "Bring the server's sessions to this machine", replica.Run{Pull: true}},
		{"status", "Say what a push and a pull would move", replica.Run{Push: true, Pull: true, DryRun: true}},
	} {
		var f syncFlags
		sub := &cobra.Command{
			Use: verb.name + " [URL]", Short: verb.short, Args: cobra.MaximumNArgs(1),
			RunE: func(c *cobra.Command, args []string) error {
				return app.sync(c.Context(), append(args, "")[0], verb.run, f)
			},
		}
		flags := sub.Flags()
		flags.BoolVar(&f.watch, "watch", false, "keep running; push and pull then sync both ways")
		flags.BoolVar(&f.dryRun, "dry-run", false, "say what would move, and change nothing")
		flags.StringArrayVar(&f.exclude, "exclude", nil, "leave out sessions whose directory, title or id matches this `regexp`; may be repeated")
		flags.StringArrayVar(&f.sessions, "session", nil, "only the session with this `id`, even if it was deleted here; may be repeated")
		if verb.name == "push" {
			flags.BoolVar(&f.withChanges, "with-changes", false, "also send each repository's unpushed commits and uncommitted work")
			flags.StringVar(&f.from, "from", "", "send this `archive` of bundle-sessions instead of the home")
		}
		command.AddCommand(sub)
	}
	command.AddCommand(droppedCommand(app))
	return command
}

func (a *App) sync(ctx context.Context, server string, run replica.Run, f syncFlags) (err error) {
	if f.watch && (f.from != "" || f.withChanges || f.sessions != nil) || f.from != "" && f.withChanges {
		return Usagef("--watch, --from and --with-changes do not go together, nor --watch with --session")
	}
	if run.Exclude, err = excluder(f.exclude); err != nil {
		return err
	}
	run.DryRun, run.IDs = run.DryRun || f.dryRun, f.sessions
	remote, err := a.connect(ctx, server)
	if err != nil {
		return err
	}
	if f.from != "" {
		return a.pushBundle(ctx, remote, f.from, run)
	}
	mine, err := replica.Open(remote)
	if err != nil {
		return err
	}
	defer mine.Close()
	if run.IDs, err = mine.Resolve(ctx, run.IDs); err != nil {
		return err
	}
	if f.watch {
		run.Push, run.Pull = true, true
		fmt.Fprintf(a.Stderr, "Watching %s and %s. Press Ctrl+C to stop.\n", remote.Home.Dir, remote.Client.Server)
		mine.Watch(ctx, run, a.watchReporter(run))
		return nil
	}
	var unsaved error
	if f.withChanges && !run.DryRun {
		unsaved = a.captureChanges(ctx, run)
	}
	return errors.Join(a.syncOnce(ctx, mine, run), unsaved)
}

func (a *App) syncOnce(ctx context.Context, mine *replica.Replica, run replica.Run) error {
	bar := a.progressBar()
	run.Progress = bar.show
	outcomes, err := mine.Sync(ctx, run)
	bar.clear()
	if err != nil && len(outcomes) == 0 {
		return err
	}
	return errors.Join(err, a.reportSync(outcomes, run))
}

// excluder returns nil for no patterns.
func excluder(patterns []string) (func(protocol.Summary) bool, error) {
	compiled, err := compileExcludes(patterns)
	if len(compiled) == 0 {
		return nil, err
	}
	return func(s protocol.Summary) bool {
		return slices.ContainsFunc(compiled, func(re *regexp.Regexp) bool {
			return re.MatchString(s.Cwd) || re.MatchString(s.Title) || re.MatchString(s.ID)
		})
	}, nil
}

func compileExcludes(patterns []string) ([]*regexp.Regexp, error) {
	var compiled []*regexp.Regexp
	for _, pattern := range patterns {
		re, err := regexp.Compile(pattern)
		if err != nil {
			return nil, Usagef("--exclude %q: %w", pattern, err)
		}
		compiled = append(compiled, re)
	}
	return compiled, nil
}
