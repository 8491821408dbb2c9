package picker_test

import (
	"fmt"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/console"
	"github.com/hangar-project/hangar/e2e/homes"
)

func TestNoSessionFieldCommandsTheTerminal(t *testing.T) {
	const unsafe = "\x1b]0;planted\a\x1b[38;5;201m\x1bP+q\x1b\\\u009b2J\u202e\u2066\x0e\x05"
	d := newDesk(t)
	s := d.session(homes.Workspace{Name: "name" + unsafe, Cwd: "/src/dir" + unsafe, Repository: "repo" + unsafe, Branch: "branch" + unsafe})
	s.Turn("prompt"+unsafe, "reply "+unsafe+" tail", homes.Shell("command"+unsafe, "output"+unsafe),
		homes.Tool{Name: "edit", Arguments: homes.Data{"path": "/file" + unsafe}, Diff: "+diff" + unsafe},
		homes.Tool{Name: "tool" + unsafe, Arguments: homes.Data{"key": unsafe}})
	s.Files["plan.md"] = "plan" + unsafe
	s.Files["checkpoints/001-point.md"] = "<overview>overview" + unsafe + "</overview>"
	s.Files["hangar-marks.json"] = `{"version":1,"tags":{"tag\u001b]0;planted\u0007\u202e":{"on":true,"at":1}}}`
	d.save(s)

	p := d.open()
	p.Await("plan", "Touched files")
	for _, step := range [][2]string{
		{"/reply" + console.Enter, "best match"},
		{"vo", "output2J"},
		{"qp", "All projects"},
		{console.Esc + "r", "> name"},
		{console.Esc + "t", "Separate tags"},
		{console.Esc + "x", "cannot be undone"},
		{console.Esc + console.Enter, "does not exist"},
	} {
		p.Type(step[0])
		p.Await(step[1])
	}
	for _, planted := range []string{"\x1b]0;planted", "\x1b[38;5;201m", "\x1bP+q", "\u009b", "\u202e", "\u2066", "\x0e", "\x05"} {
		require.NotContains(t, p.Output(), planted)
	}
}

func TestWideCharactersLineUp(t *testing.T) {
	d := newDesk(t)
	names := []string{"plain", "数据库迁移" + strings.Repeat("长", 60), "x" + strings.Repeat("한", 60), "🚀 ❤️ 👍🏽 👨‍👩‍👧 🇯🇵", "cafe\u0301"}
	for _, name := range names {
		d.save(d.session(homes.Workspace{Name: name, Cwd: "/src/" + name}).Turn(name, "done"))
	}
	p := d.open()
	p.Await("Recent turns", "plain", "? help")
	columnsOf := func(y int) (columns []int) {
		for x := range 140 {
			if cell := p.Cell(x, y); cell.Content == "│" || cell.Content == "m" && p.Cell(x+1, y).Content == "s" && x < 70 {
				columns = append(columns, x)
			}
		}
		return columns
	}
	// The plain name is on the last row.
	want := columnsOf(2 + len(names))
	require.Len(t, want, 5)
	for i := range names {
		require.Equal(t, want, columnsOf(3+i), p.Screen())
	}
}

func TestColours(t *testing.T) {
	d := newDesk(t)
	d.hold(d.add("Busy"))
	p := d.open()
	p.selects("Busy")
	r, g, b, _ := p.Cell(1, 3).Style.Fg.RGBA()
	require.Equal(t, "7aa2f7", fmt.Sprintf("%02x%02x%02x", r>>8, g>>8, b>>8))

	d.Setenv("NO_COLOR=yes")
	p = d.open()
	p.matches(`▌● .*Busy .*live`)
	eventually(t, func() bool { return p.Cell(20, 3).Style.Attrs&uv.AttrReverse != 0 })
	require.NotRegexp(t, `\x1b\[([0-9;]*;)?([349][0-8]|10[0-7])(;[0-9;]*)?m`, p.Output())
}

func TestEveryScreenWorksAtEverySize(t *testing.T) {
	d := newDesk(t)
	d.add("Tiny")
	for _, size := range [][2]int{{1, 1}, {3, 2}, {12, 3}, {24, 5}, {30, 7}, {40, 10}, {80, 24}, {250, 70}} {
		p := d.open()
		p.Resize(size[0], size[1])
		if size[0] >= 24 {
			p.Until("the new size", func(screen string) bool {
				return strings.Contains(screen, "Tiny") && strings.Contains(screen, "? help")
			})
		}
		name := fmt.Sprint("Tiny", size[0])
		// Esc would stop the work of the key before it, so each screen is left by another key.
		p.Type("?jq", "pjq", "xn", "t", console.Enter, "vjoq", console.Tab, "j", console.Tab, "/ans", console.Enter)
		p.Type("gjr", console.CtrlU, name, console.Enter, "q")
		require.Zero(t, p.Wait(), p.Output())
		require.Contains(t, d.Hangar().Stdout, name)
	}
}
