package chat

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hangar-project/hangar/internal/protocol"
)

func TestALoadedSessionTakesAnyNameAndCanBeForkedWithIt(t *testing.T) {
	w := serve(t, "MAX_SESSIONS_PER_USER=10")
	tab := w.newChat()
	id := tab.Session.ID
	tab.Ask("<<say heron>>")
	for _, name := range []string{`Why does "make" fail?`, strings.Repeat("long ", 30) + "name", strings.Repeat("🪿", 90)} {
		tab.Call(protocol.OpRename, protocol.RenameArgs{Session: id, Name: name}, nil)
		assert.Equal(t, "recalled=true", tab.Ask("<<recall heron>>"))
		assert.Equal(t, name, w.tab().Open(id).Session.Title)

		var fork protocol.SessionArgs
		tab.Call(protocol.OpFork, protocol.TargetArgs{Session: id}, &fork)
		assert.Regexp(t, "^"+name[:8]+`.* \(fork\)$`, w.tab().Open(fork.Session).Session.Title)
	}
}
