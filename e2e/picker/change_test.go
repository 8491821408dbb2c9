package picker_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/console"
)

func TestRenaming(t *testing.T) {
	d := newDesk(t)
	s := d.add("Before")
	p := d.open()
	p.Type("r", console.CtrlU, console.Enter)
	p.Await("A name cannot be empty.")
	p.Type("After: 名前", console.Enter)
	p.Await("Renamed 1 session.")
	p.selects("After: 名前")
	require.Contains(t, d.file(s, "workspace.yaml"), "user_named: true")
}

func TestARefusedRenameKeepsWhatWasTyped(t *testing.T) {
	d := newDesk(t)
	s := d.add("Busy")
	d.hold(s)
	p := d.open()
	p.Type("r and more", console.Enter)
	p.Await("is live", "> Busy and more")
	require.NotContains(t, d.file(s, "workspace.yaml"), "and more")
}

func TestDeletingAsksFirst(t *testing.T) {
	d := newDesk(t)
	kept, doomed := d.add("Kept"), d.add("Doomed")
	p := d.open()
	p.Type("x")
	p.Await("Delete 1 session?")
	p.Type(console.Enter, "n")
	p.lacks("Delete 1 session?")
	require.DirExists(t, d.SessionDir(doomed.ID))

	p.Type(console.Delete, "y")
	p.Await("Deleted 1 session.")
	p.selects("Kept")
	require.NoDirExists(t, d.SessionDir(doomed.ID))
	require.DirExists(t, d.SessionDir(kept.ID))
}

func TestKeysTypedAheadActOnTheResultOfTheSearch(t *testing.T) {
	d := newDesk(t)
	wanted, newest := d.add("Wanted"), d.add("Newest")
	p := d.open()
	p.Type("/wanted", console.Enter, "xy")
	p.Await("Deleted 1 session.")
	require.NoDirExists(t, d.SessionDir(wanted.ID))
	require.DirExists(t, d.SessionDir(newest.ID))
}

func TestABulkDeleteGoesOnPastALiveSession(t *testing.T) {
	d := newDesk(t)
	first, live, last := d.add("First"), d.add("Busy"), d.add("Last")
	d.hold(live)
	p := d.open()
	p.Type("ax")
	p.Await("Delete 3 sessions?")
	p.Type("y")
	p.Await("Deleted 2 of 3.", "is live", "1 selected")
	require.NoDirExists(t, d.SessionDir(first.ID))
	require.NoDirExists(t, d.SessionDir(last.ID))
	require.DirExists(t, d.SessionDir(live.ID))
}

func TestPinsAndTags(t *testing.T) {
	d := newDesk(t)
	old := d.add("Old")
	d.add("Middle")
	d.add("Recent")
	p := d.open()
	p.Type("GP")
	p.lists("★ Old", "Recent", "Middle")
	p.selects("★ Old")
	p.Type("tmine", console.Enter, "  tone, #two", console.Enter)
	p.lists("Old #mine #one #two", "Recent #one #two", "Middle")
	require.Contains(t, d.file(old, "hangar-marks.json"), "mine")

	p.Type("gjPt", console.CtrlU, console.Enter)
	p.lists("Recent #one #two", "Middle", "Old  ")
	p.Type("/tag:one")
	p.Await("1 session ")
}

func TestCopyingGoesToTheTerminalAndToTheSystem(t *testing.T) {
	d := newDesk(t)
	s := d.add("Copied")
	copied := filepath.Join(d.Home, "clipboard")
	for _, name := range []string{"xclip", "pbcopy"} {
		d.script(name, `cat > "$HOME/part" && mv "$HOME/part" "$HOME/clipboard"`)
	}
	p := d.open()
	p.Type("c")
	p.Until("OSC 52", func(string) bool {
		return strings.Contains(p.Output(), "\x1b]52;c;"+base64.StdEncoding.EncodeToString([]byte(s.ID)))
	})
	eventually(t, func() bool {
		text, _ := os.ReadFile(copied)
		return string(text) == s.ID
	})
}
