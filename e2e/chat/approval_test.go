package chat

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestApprovalsShowTheExactActionAndDecideIt(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	notes := filepath.Join(w.Work, "notes.txt")
	prompt := tab.Send(fakehub.Bash("touch denied") + fmt.Sprintf(`<<tool create {"path":%q,"file_text":"a line\n"}>>`, notes) + "<<say over>>")

	assert.Equal(t, "touch denied", tab.Answer(protocol.Deny).Command)
	write := tab.Answer(protocol.Allow)
	assert.Equal(t, notes, write.Path)
	assert.Contains(t, write.Diff, "+a line")
	tab.Finish(prompt)

	assert.NoFileExists(t, filepath.Join(w.Work, "denied"))
	assert.FileExists(t, notes)
	assert.Equal(t, protocol.ItemDenied, tab.Items[1].Status)
	assert.Contains(t, tab.Items[2].Tool.Diff, "+a line")
}

func TestReadingAsksOnceAndOnlyOutsideTheWorkingDirectory(t *testing.T) {
	w := serve(t)
	inside, outside := filepath.Join(w.Work, "inside"), "/etc/passwd"
	require.NoError(t, os.WriteFile(inside, []byte("within"), 0o600))
	tab := w.newChat()
	prompt := tab.Send(fmt.Sprintf(`<<tool view {"path":%q}>><<tool view {"path":%q}>>`, inside, outside))
	assert.Equal(t, outside, tab.Answer(protocol.Allow).Path)
	tab.Finish(prompt)
	assert.Contains(t, tab.Items[1].Text, "within")
	assert.Contains(t, tab.Items[2].Text, "root")
}

func TestASessionGrantCoversThatCommandInThatSessionOnly(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	prompt := tab.Send(fakehub.Bash("touch a") + fakehub.Bash("touch a") + fakehub.Bash("touch b"))
	tab.Answer(protocol.AllowSession)
	assert.Equal(t, "touch b", tab.Answer(protocol.Deny).Command)
	tab.Finish(prompt)

	other := w.newChat()
	other.Send(fakehub.Bash("touch a"))
	assert.Equal(t, "touch a", other.Approval().Command)
}

func TestAnApprovalOutlivesItsTabsAndTheFirstAnswerWins(t *testing.T) {
	w := serve(t)
	first := w.newChat()
	prompt := first.Send(fakehub.Bash("touch made"))
	approval := first.Approval()
	assert.False(t, approval.Counting)
	first.Conn.Close()

	phone, laptop := w.tab().Open(first.Session.ID), w.tab().Open(first.Session.ID)
	assert.Equal(t, approval, laptop.Approval())
	phone.Answer(protocol.Deny)
	tabs.RequireCode(t, protocol.CodeConflict, laptop.Try(protocol.OpAnswer, protocol.AnswerArgs{Session: first.Session.ID, ID: approval.ID, Decision: protocol.Allow}, nil))
	laptop.Finish(prompt)
	assert.NoFileExists(t, filepath.Join(w.Work, "made"))
}

func TestStopDeniesAWaitingApproval(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	tab.Send(fakehub.Bash("touch made"))
	tab.Approval()
	tab.Do(protocol.OpStop)
	tab.Status(protocol.StatusIdle)
	assert.Equal(t, "next", tab.Ask("<<say next>>"))
	assert.NoFileExists(t, filepath.Join(w.Work, "made"))
}

func TestAResumedAllowAllSessionAsksAgain(t *testing.T) {
	for name, program := range map[string]string{"native runtime": rig.Runtime(t), "full CLI": rig.CLI(t)} {
		t.Run(name, func(t *testing.T) {
			w := serve(t, "COPILOT_CLI_PATH="+program)
			id, _ := w.Prompt(fakehub.Bash("touch unasked"))
			assert.FileExists(t, filepath.Join(w.Work, "unasked"))

			tab := w.tab().Open(id)
			outside := filepath.Join(w.Home, "outside")
			prompt := tab.Send(fakehub.Bash("touch again") + fmt.Sprintf(`<<tool create {"path":%q,"file_text":"x"}>>`, outside))
			tab.Answer(protocol.Deny)
			tab.Answer(protocol.Deny)
			tab.Finish(prompt)
			assert.NoFileExists(t, filepath.Join(w.Work, "again"))
			assert.NoFileExists(t, outside)
		})
	}
}
