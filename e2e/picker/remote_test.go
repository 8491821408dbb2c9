package picker_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/console"
	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/synchub"
)

func TestASessionOnTheServerIsDownloadedToBeResumed(t *testing.T) {
	d, server := newDesk(t), synchub.OnDisk(t)
	other := &desk{Machine: rig.NewMachine(t, d.Hub), t: t}
	s := other.save(other.session(homes.Workspace{Name: "Far away", Cwd: d.Home}))
	for _, machine := range []*desk{other, d} {
		machine.Setenv("GH_TOKEN=" + synchub.Token)
		machine.Output(rig.Hangar(t), "sync", "push", server.URL)
	}
	d.script("copilot", reporter)

	p := d.open()
	p.matches(`▌↓ .*Far away`)
	p.Type("xy")
	p.Await("is only on the server")
	require.NoDirExists(t, d.SessionDir(s.ID))
	p.Type(console.Enter)
	p.Await("args[--resume=" + s.ID + "] in[" + d.Home + "]")
	require.Contains(t, d.file(s, "events.jsonl"), "answer1")
}
