package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/replica"
)

// listedOutcomes is the most sessions that a real push or pull names when nothing is special about them.
const listedOutcomes = 20

func (a *App) reportSync(outcomes []replica.Outcome, run replica.Run) error {
	slices.SortFunc(outcomes, func(x, y replica.Outcome) int { return cmp.Compare(x.ID, y.ID) })
	var pushed, pulled, waiting, failed int
	var bytes int64
	for _, o := range outcomes {
		pushed, pulled, waiting, failed = pushed+oneIf(o.Pushed), pulled+oneIf(o.Pulled), waiting+oneIf(o.Waiting != nil), failed+oneIf(o.Err != nil)
		bytes += o.Bytes
		if run.DryRun || len(outcomes) <= listedOutcomes || o.Fork != "" || o.DroppedTurns > 0 || o.Deleted || o.Waiting != nil || o.Err != nil {
			a.printOutcome(o, run.DryRun)
		}
	}
	var parts []string
	for _, part := range []struct {
		n    int
		what string
	}{
		{pushed, either(run.DryRun, "to push", "pushed")},
		{pulled, either(run.DryRun, "to pull", "pulled")},
		{waiting, "waiting"},
		{failed, "failed"},
	} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", part.n, part.what))
		}
	}
	switch {
	case parts != nil:
		fmt.Fprintf(a.Stdout, "Sessions: %s (%s).\n", strings.Join(parts, ", "), humanize.Bytes(uint64(bytes)))
	case run.Push && run.Pull:
		fmt.Fprintln(a.Stdout, "Everything is in sync.")
	default:
		fmt.Fprintf(a.Stdout, "Nothing to %s.\n", either(run.Push, "push", "pull"))
	}
	if failed > 0 || waiting > 0 && !run.DryRun {
		return ExitCode(exitFailure)
	}
	return nil
}

func oneIf(yes bool) int {
	if yes {
		return 1
	}
	return 0
}

func either(first bool, one, other string) string {
	if first {
		return one
	}
	return other
}

func (a *App) printOutcome(o replica.Outcome, dry bool) {
	say := func(w io.Writer, verb, remark string) {
		fmt.Fprintf(w, "%-8s %s  %s%s\n", verb, shortID(o.ID), display.Line(o.Title), display.Line(remark))
	}
	if o.DroppedTurns > 0 {
		say(a.Stdout, "pushed", fmt.Sprintf(": without %s that the server keeps aside (hangar sync dropped %s)", display.Count(o.DroppedTurns, "turn"), shortID(o.ID)))
	} else if o.Pushed {
		say(a.Stdout, either(dry, "push", "pushed"), "")
	}
	if o.Pulled {
		say(a.Stdout, either(dry, "pull", "pulled"), "")
	}
	if o.Fork != "" {
		say(a.Stdout, either(dry, "fork", "forked"), ": both sides went on, so this side's turns "+either(dry, "would be", "are")+" in "+o.Fork)
	}
	switch {
	case o.Err != nil:
		say(a.Stderr, "failed", ": "+o.Err.Error())
	case errors.Is(o.Waiting, home.ErrLive):
		say(a.Stderr, "waiting", ": it is open here, and gets the server's changes once it is closed")
	case o.Waiting != nil:
		say(a.Stderr, "waiting", ": it is running on the server, and can be pushed once it is idle there")
	case o.Deleted:
		say(a.Stdout, "kept", ": it was deleted on the server, and stays on this machine only")
	}
}

// watchReporter tells of a lasting condition once, and not on every pass.
func (a *App) watchReporter(run replica.Run) func([]replica.Outcome, error) {
	told := map[string]string{}
	news := func(key, state string) bool {
		defer func() { told[key] = state }()
		return told[key] != state
	}
	return func(outcomes []replica.Outcome, err error) {
		for _, o := range outcomes {
			if news(o.ID, fmt.Sprint(o)) || !run.DryRun && (o.Pushed || o.Pulled) {
				a.printOutcome(o, run.DryRun)
			}
		}
		if news("", fmt.Sprint(err)) && err != nil {
			fmt.Fprintf(a.Stderr, "Sync is behind, and keeps trying: %s\n", display.Line(err.Error()))
		}
	}
}

// progressBar draws on a terminal once a sync has taken long enough to need it.
type progressBar struct {
	out   io.Writer
	next  time.Time
	drawn bool
}

func (a *App) progressBar() *progressBar {
	if _, watched := terminalWidth(a.Stderr); !watched {
		return &progressBar{out: io.Discard}
	}
	return &progressBar{out: a.Stderr, next: time.Now().Add(200 * time.Millisecond)}
}

func (b *progressBar) show(done, total int, bytes int64) {
	const width = 24
	if time.Now().Before(b.next) {
		return
	}
	b.next, b.drawn = time.Now().Add(100*time.Millisecond), true
	full := width * done / max(total, 1)
	fmt.Fprintf(b.out, "\r%s%s %d/%d sessions, %s\x1b[K",
		strings.Repeat("█", full), strings.Repeat("░", width-full), done, total, humanize.Bytes(uint64(bytes)))
}

func (b *progressBar) clear() {
	if b.drawn {
		fmt.Fprint(b.out, "\r\x1b[K")
	}
}
