package picker_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/console"
	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
)

// reporter stands in for the CLI where the test is of how it is started. It ends with 7 on the second Ctrl-C.
const reporter = `
trap 'trap "exit 7" INT; echo interrupted' INT
echo "args[$*] in[$(pwd -P)]"; echo "home[$COPILOT_HOME]"
stty -a | grep -q -- -icanon || echo cooked
while :; do read -r line; done`

func TestEnterResumesTheSessionInTheRealCLI(t *testing.T) {
	d := newDesk(t)
	id, _ := d.Prompt("<<say the heron is blue>>")
	project := d.Work
	require.NoError(t, os.WriteFile(filepath.Join(d.CopilotHome, "config.json"), []byte(`{"trustedFolders":["`+project+`"]}`), 0o600))
	d.Work = d.Home

	p := d.open()
	p.Await("● the heron is blue")
	p.Type(console.Enter)
	p.Await("the heron is blue", "~/project", "/ commands")
	p.Type("<<recall heron is blue>>")
	p.Await("<<recall heron is blue>>")
	p.Type(console.Enter)
	p.Await("recalled=true")

	second := d.open()
	second.matches(`▌● .* live`)
	second.Type(console.Enter)
	second.Await("This session is live", id)
}

func TestTheCLIGetsTheTerminalTheSignalsAndTheLastWord(t *testing.T) {
	d := newDesk(t)
	d.script("copilot", reporter)
	s := d.save(d.session(homes.Workspace{Name: "Elsewhere", Cwd: d.Home}))
	d.Setenv("COPILOT_HOME=")
	p := d.open("--copilot-home", "../.copilot")
	p.Type(console.Enter)
	p.Await("args[--resume="+s.ID+"] in["+d.Home+"]", "home["+d.CopilotHome+"]", "cooked")
	require.False(t, p.FullScreen())
	p.Type(console.CtrlC)
	p.Await("interrupted")
	p.Type(console.CtrlC)
	require.Equal(t, 7, p.Wait())
}

func TestANewSessionStartsHere(t *testing.T) {
	d := newDesk(t)
	d.script("copilot", reporter)
	d.save(d.session(homes.Workspace{Name: "Elsewhere", Cwd: d.Home}))
	for _, keys := range []string{"n", "g" + console.Enter} {
		p := d.open()
		p.Type(keys)
		p.Await("args[] in[" + d.Work + "]")
	}
}

func TestAMissingDirectoryIsAskedFor(t *testing.T) {
	for cwd, problem := range map[string]string{"/no/such/place": "does not exist", `C:\src\Ledger`: "another operating system"} {
		t.Run(problem, func(t *testing.T) {
			d := newDesk(t)
			d.script("copilot", reporter)
			s := d.save(d.session(homes.Workspace{Name: "Moved", Cwd: cwd}))
			p := d.open()
			p.Type(console.Enter)
			p.Await(problem, "> "+d.Work)
			p.Type("/nope", console.Enter)
			p.Await("There is no directory")
			p.Type(console.CtrlU, "~", console.Enter)
			p.Await("args[--resume=" + s.ID + "] in[" + d.Home + "]")
		})
	}
}

func TestALiveSessionResumesOnlyOnAYes(t *testing.T) {
	d := newDesk(t)
	d.script("copilot", reporter)
	s := d.add("Busy")
	d.hold(s)
	p := d.open()
	p.Type(console.Enter, console.Enter)
	p.Await("This session is live")
	p.Type("y")
	p.Await("args[--resume=" + s.ID + "]")
}

func TestWithoutTheCLIThePickerSaysWhatToInstall(t *testing.T) {
	d := newDesk(t)
	d.add("Stranded")
	d.Setenv("PATH=" + t.TempDir())
	p := d.open()
	p.Type(console.Enter)
	p.Await("npm install -g @github/copilot", "Stranded")
}

func TestASessionThatIsOpenButUntouchedIsLiveUntilItsCLIDies(t *testing.T) {
	d := newDesk(t)
	id, _ := d.Prompt("<<say the heron is blue>>")
	require.NoError(t, os.WriteFile(filepath.Join(d.CopilotHome, "config.json"), []byte(`{"trustedFolders":["`+d.Work+`"]}`), 0o600))
	listedAs := func(live string) func() bool {
		return func() bool { return strings.Contains(d.Hangar("--list", "--json").Stdout, `"live":`+live) }
	}
	require.True(t, listedAs("false")())

	cli := console.Start(t, d.Command(rig.CLI(t), "--resume="+id), 120, 30)
	cli.Await("the heron is blue", "/ commands")
	require.Eventually(t, listedAs("true"), rig.Patience, 50*time.Millisecond)
	require.Contains(t, d.Hangar("delete", "--yes", id).Stderr, "is live")
	require.Contains(t, d.Hangar("rename", id, "Other").Stderr, "is live")

	// A CLI that is killed stays in its list of open sessions.
	d.Output("sh", "-c", fmt.Sprint("kill -9 -", cli.PID()))
	require.Eventually(t, listedAs("false"), rig.Patience, 50*time.Millisecond)
	require.Zero(t, d.Hangar("delete", "--yes", id).Code)
}
