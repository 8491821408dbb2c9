package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

const defaultListed = 30

// listFlags are the flags of the bare command.
type listFlags struct {
	count   int
	search  string
	exclude []string
	json    bool
}

// addListing makes the root command list sessions.
func addListing(app *App, root *cobra.Command) {
	var f listFlags
	flags := root.Flags()
	flags.IntVar(&f.count, "list", 0, "print the `N` newest sessions; 0 means all")
	flags.Lookup("list").NoOptDefVal = strconv.Itoa(defaultListed)
	flags.StringVar(&f.search, "search", "", "only sessions that match these `words`, best first; also repo:, branch:, tag: and is:")
	flags.StringArrayVar(&f.exclude, "exclude", nil, "hide sessions whose directory, title or id matches this `regexp`; may be repeated")
	flags.BoolVar(&f.json, "json", false, "print the list as JSON")

	root.Args = func(c *cobra.Command, args []string) (err error) {
		switch {
		case !flags.Changed("list"):
			f.count = defaultListed
			return noCommand(c, args)
		case len(args) > 1:
			return fmt.Errorf("unexpected argument %q. Put a search of several words in quotes", args[1])
		case len(args) == 1:
			// A flag whose value is optional takes it only after "=", so here it comes as an argument.
			if f.count, err = strconv.Atoi(args[0]); err != nil {
				return fmt.Errorf("--list takes a number, not %q", args[0])
			}
		}
		if f.count < 0 {
			return fmt.Errorf("--list takes 0 or more, not %d", f.count)
		}
		return nil
	}
	root.RunE = app.withLibrary(func(ctx context.Context, lib *library.Library, _ []string) error {
		putOffCollection()
		query, err := f.query()
		if err != nil {
			return err
		}
		if !flags.Changed("list") && !f.json && app.interactive() {
			return app.pick(ctx, lib, query)
		}
		return app.list(ctx, lib, query, f)
	})
}

// putOffCollection lets the heap grow to 32 MB before the garbage collector first runs, and then leaves it as it was.
// A list of 10,000 sessions is over by then, and would spend a sixth of its time collecting.
func putOffCollection() {
	// The first collection comes at 4 MB for each 100 percent.
	usual := debug.SetGCPercent(800)
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}

func noCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	root.SuggestionsMinimumDistance = 2
	if similar := root.SuggestionsFor(args[0]); len(similar) > 0 {
		return fmt.Errorf("unknown command %q. Did you mean %q?", args[0], similar[0])
	}
	return fmt.Errorf("unknown command %q", args[0])
}

func (f listFlags) query() (library.Query, error) {
	query := library.Query{Search: f.search}
	var err error
	query.Exclude, err = compileExcludes(f.exclude)
	return query, err
}

func (a *App) list(ctx context.Context, lib *library.Library, query library.Query, f listFlags) error {
	query.Limit, query.Freshness, query.IgnorePins = f.count, library.Complete, true
	stop := func() {}
	if _, watched := terminalWidth(a.Stderr); watched {
		stop = after(time.Second, func() { fmt.Fprintln(a.Stderr, "Indexing sessions. Only the first time takes this long.") })
	}
	listing, err := lib.List(ctx, query)
	if stop(); err != nil {
		return err
	}

	out := bufio.NewWriter(a.Stdout)
	if f.json {
		err = writeJSON(out, listing.Sessions)
	} else {
		width, terminal := terminalWidth(a.Stdout)
		table{width: width, snippets: terminal, bold: terminal && a.Env["NO_COLOR"] == "", now: time.Now()}.write(out, listing.Sessions)
	}
	if err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	switch shown := len(listing.Sessions); {
	case shown == 0 && !f.json:
		fmt.Fprintf(a.Stderr, "No sessions found in %s.\n", lib.Home().Dir)
	case shown < listing.Total && f.search != "":
		fmt.Fprintf(a.Stderr, "These are the best %d of %d matches. Use --list 0 for all.\n", shown, listing.Total)
	}
	return nil
}

// after runs do after a delay, unless stop comes first. Once stop has returned, do is not running.
func after(delay time.Duration, do func()) (stop func()) {
	done := make(chan struct{})
	timer := time.AfterFunc(delay, func() {
		defer close(done)
		do()
	})
	return func() {
		if !timer.Stop() {
			<-done
		}
	}
}

// listed is a session as scripts get it.
type listed struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Project     string `json:"project"`
	Cwd         string `json:"cwd"`
	Repository  string `json:"repository"`
	Branch      string `json:"branch"`
	Turns       int    `json:"turns"`
	Checkpoints int    `json:"checkpoints"`
	UpdatedAt   string `json:"updatedAt"`
	Live        bool   `json:"live"`
	// Remote and Snippet appear only where they apply.
	Remote  bool   `json:"remote,omitempty"`
	Snippet string `json:"snippet,omitempty"`
}

func writeJSON(w io.Writer, sessions []protocol.Summary) error {
	rows := make([]listed, len(sessions))
	for i, s := range sessions {
		rows[i] = listed{
			ID: s.ID, Title: s.Title, Project: s.Project, Cwd: s.Cwd, Repository: s.Repository, Branch: s.Branch,
			Turns: s.Turns, Checkpoints: s.Checkpoints, Live: library.Live(s.Status), Remote: s.Remote,
			UpdatedAt: time.UnixMilli(s.UpdatedAt).UTC().Format(home.TimeLayout),
		}
		if s.Match != nil {
			rows[i].Snippet = strings.Join(s.Match.Snippet, "")
		}
	}
	text, err := transcript.PrintableJSON(rows)
	if err == nil {
		_, err = fmt.Fprintln(w, text)
	}
	return err
}
