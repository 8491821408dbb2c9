package picker_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/console"
	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
)

func TestAnEmptyHomeSaysWhatToDo(t *testing.T) {
	p := newDesk(t).open()
	p.Await("No sessions yet")
	p.Type("xrcvPt j?")
	p.Await("Help", "filter by project")
	p.Type(console.Esc, "q")
	require.Zero(t, p.Wait())
	require.False(t, p.FullScreen())
}

func TestWithoutATerminalTheListIsPrinted(t *testing.T) {
	d := newDesk(t)
	d.add("Piped")
	require.Regexp(t, `(?s)^ID +PROJECT.*Piped`, d.Hangar().Stdout)

	p := picker{console.Start(t, d.Command("sh", "-c", `"$0" </dev/null`, rig.Hangar(t)), 120, 20)}
	require.Zero(t, p.Wait())
	p.Await("PROJECT", "Piped")
}

func TestMovingThroughMoreSessionsThanAreLoaded(t *testing.T) {
	d := newDesk(t)
	for n := 700; n > 0; n-- {
		d.add(fmt.Sprintf("Job %03d", n))
	}
	p := d.open()
	p.Await("700 sessions")
	for _, step := range [][2]string{
		{"gj", "Job 001"},
		{"jj" + console.Down, "Job 004"},
		{"k" + console.Up, "Job 002"},
		{console.CtrlD, "Job 020"},
		{strings.Repeat(console.CtrlD, 20), "Job 380"},
		{console.CtrlU, "Job 362"},
		{"G", "Job 700"},
		{"g", "+ New Session"},
		{"\x1b[<0;10;6M", "Job 003"}, // a click
	} {
		p.Type(step[0])
		p.selects(step[1])
	}
	p.Type(console.CtrlC)
	require.Zero(t, p.Wait())
}

func TestThePreviewTellsOfTheSession(t *testing.T) {
	d := newDesk(t)
	s := d.session(homes.Workspace{Name: "Automatic name", Cwd: "/src/ledger", Repository: "acme/ledger", Branch: "totals"})
	s.Turn("round the totals", "They are rounded.", homes.Tool{Name: "edit", Arguments: homes.Data{"path": "/src/ledger/sum.go"}, Diff: "+x"})
	s.Files["plan.md"] = "# Steps\n- [x] read it\n- [ ] ship it\n"
	s.Files["checkpoints/index.md"] = "| # | Title | File |\n|---|---|---|\n| 1 | Halfway there | 001-halfway-there.md |\n"
	s.Files["checkpoints/001-halfway-there.md"] = "<overview>\nHalf is done.\n</overview>\n"
	require.NoError(t, s.Register(d.CopilotHome))
	s.Name, s.UserNamed = "My name", true
	d.save(s)
	d.open().Await("My name", "acme/ledger@totals", s.ID, "Generated summary", "Automatic name", "❯ round the totals",
		"● They are rounded.", "✓ read it", "○ ship it", "Checkpoints (1)", "Half is done.", "Touched files (1)", "sum.go")
}

func TestTheListAndThePreviewFollowTheDisk(t *testing.T) {
	d := newDesk(t)
	older := d.add("Older")
	d.add("Newer")
	p := d.open()
	p.Type("j")
	p.selects("Older")

	d.add("Newest")
	p.lists("Newest", "Newer", "Older")
	p.selects("Older")

	d.save(older.Turn("more", "a fresh answer"))
	p.Await("● a fresh answer")
	d.save(older.Interrupted("build", homes.Shell("make", "")))
	p.matches(`✗ .*Older .*interrupted`)
	d.hold(older)
	p.matches(`▌◐ .*Older .*working`)
}

func TestEnterMeansTheNewestSessionEvenIfTheIndexIsBehind(t *testing.T) {
	d := newDesk(t)
	d.script("copilot", reporter)
	d.add("Indexed")
	require.Contains(t, d.Hangar().Stdout, "Indexed")
	newest := d.add("Unseen")
	p := d.openAt(140, 40)
	p.Await("+ New Session")
	p.Type(console.Enter)
	require.Contains(t, p.Await("args[", "cooked"), newest.ID)
}

func TestSearching(t *testing.T) {
	d := newDesk(t)
	d.save(d.session(homes.Workspace{Name: "Billing"}).Turn("why", "The webhook retries twice."))
	d.add("Docs")
	p := d.open()

	p.Type("/webho")
	p.Await("1 session", "best match", "The webhook retries")
	p.selects("Billing")
	p.Type("zz")
	p.Await("No sessions match")
	p.Type(strings.Repeat(console.Backspace, 8))
	p.Await("2 sessions", "/ search")

	p.Type("/retries", console.Enter)
	p.Await("1 session", "/ retries")
	p.Type(console.Esc)
	p.lists("Docs", "Billing")
	p.selects("Billing")
}

func TestFlagsPresetTheSearch(t *testing.T) {
	d := newDesk(t)
	for _, name := range []string{"Apple pie", "Apple scratch", "Pear"} {
		d.add(name)
	}
	p := d.open("--search", "apple", "--exclude", "scratch")
	p.Await("1 session", "Apple pie")
	p.Type(console.Esc)
	require.NotContains(t, p.Await("2 sessions", "Pear"), "scratch")
}

func TestProjectsAndOrders(t *testing.T) {
	d := newDesk(t)
	d.save(d.session(homes.Workspace{Name: "Bravo", Cwd: "/src/web"}).Turn("q", "a"))
	d.save(d.session(homes.Workspace{Name: "Charlie", Cwd: "/src/api"}))
	d.save(d.session(homes.Workspace{Name: "Alpha", Cwd: "/src/web"}))
	p := d.open()
	for _, order := range [][]string{
		{"messages", "Bravo", "Alpha", "Charlie"},
		{"checkpoints", "Alpha", "Charlie", "Bravo"},
		{"files", "Alpha", "Charlie", "Bravo"},
		{"project", "Charlie", "Alpha", "Bravo"},
		{"name", "Alpha", "Bravo", "Charlie"},
		{"updated", "Alpha", "Charlie", "Bravo"},
	} {
		p.Type("s")
		p.Await("sort: " + order[0])
		p.lists(order[1:]...)
	}

	p.Type("p")
	p.matches(`(?s)All projects.*web +2.*api +1`)
	p.Type("j", console.Enter)
	p.Await("2 sessions in web")
	p.lacks("Charlie")
	p.Type("p/AP", console.Enter)
	p.Await("1 session in api", "Charlie")
	p.Type(console.Esc)
	p.Await("3 sessions")
}
