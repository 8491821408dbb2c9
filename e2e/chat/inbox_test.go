package chat

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/protocol"
)

func TestTheInboxLeavesOutAskAndFollowsRenameAndDelete(t *testing.T) {
	w := serve(t)
	require.Zero(t, w.ask("<<say Read in a shell.>>").Code)
	unseen := w.newChat()
	unseen.Ask("<<say Not\nread.>>")

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	tab, id := w.tab(), unseen.Session.ID
	next := func() []protocol.InboxEntry {
		for {
			message, err := tab.Conn.Next(ctx)
			require.NoError(t, err)
			if message.Inbox != nil {
				return message.Inbox.Entries
			}
		}
	}
	require.Len(t, next(), 1)
	tab.Call(protocol.OpRename, protocol.RenameArgs{Session: id, Name: "Egret"}, nil)
	entry := next()[0]
	require.Equal(t, []any{id, "Egret", protocol.NeedFinished, "Not read."}, []any{entry.Session, entry.Title, entry.Need, entry.Detail})
	tab.Call(protocol.OpDelete, protocol.SessionArgs{Session: id}, nil)
	require.Empty(t, next())
}
