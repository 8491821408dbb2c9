//go:build linux

package team

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hangar-project/hangar/internal/protocol"
)

func TestAForkGetsACopyOfItsSourcesWorkspace(t *testing.T) {
	w := newWorld(t).serve()
	w.publish()

	for want, where := range map[string]protocol.Options{
		"main\nsource\nfork\n":        {},
		"fix\ncloned\nsource\nfork\n": {Repository: "alice/app", Branch: "fix"},
	} {
		source := w.tab("alice").NewChat(where)
		shell(source, "echo source | tee -a file")
		var fork protocol.SessionArgs
		source.Call(protocol.OpFork, protocol.TargetArgs{Session: source.Session.ID}, &fork)
		assert.Contains(t, shell(w.tab("alice").Open(fork.Session), "git branch --show-current; sed -i '$a fork' file; cat file"), want)
		assert.NotContains(t, shell(source, "cat file"), "fork")
	}
}

func TestEditsThatARewindUndidLeaveTheSavedWork(t *testing.T) {
	w := newWorld(t).serve()
	alice := w.chat("alice")
	shell(alice, "touch kept")
	id, turn := alice.Session.ID, len(alice.Items)
	prompt := alice.Send(fmt.Sprintf(`<<tool create {"path":%q,"file_text":"x"}>>`, filepath.Join(alice.Session.Options.Cwd, "undone")))
	alice.Answer(protocol.Allow)
	alice.Finish(prompt)
	alice.Call(protocol.OpRewind, protocol.RewindArgs{Session: id, ID: alice.Items[turn].ID, Files: true}, nil)

	// A fork is made from the saved work, as the session would be on another worker.
	var fork protocol.SessionArgs
	alice.Call(protocol.OpFork, protocol.TargetArgs{Session: id}, &fork)
	assert.Contains(t, shell(w.tab("alice").Open(fork.Session), `echo "files: $(ls | xargs)."`), "files: kept.")
}
