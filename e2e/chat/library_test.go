package chat

import (
	"io"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestARunningSessionIsListedRenamedAndNotDeleted(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	target := protocol.SessionArgs{Session: tab.Session.ID}
	prompt := tab.Send(fakehub.Bash("touch made") + "<<say over>>")
	tab.Approval()

	tab.Call(protocol.OpRename, protocol.RenameArgs{Session: target.Session, Name: "Ledger: part 2"}, nil)
	var listing protocol.Listing
	tab.Call(protocol.OpList, protocol.Query{}, &listing)
	require.Len(t, listing.Sessions, 1)
	assert.Equal(t, "Ledger: part 2", listing.Sessions[0].Title)
	assert.Equal(t, protocol.StatusWaiting, listing.Sessions[0].Status)
	tabs.RequireCode(t, protocol.CodeConflict, tab.Try(protocol.OpDelete, target, nil))

	tab.Answer(protocol.Allow)
	tab.Finish(prompt)
	tab.Ask("<<say more>>")
	assert.Equal(t, "Ledger: part 2", tab.Session.Title)
	tab.Call(protocol.OpDelete, target, nil)
	assert.NoDirExists(t, w.SessionDir(target.Session))
	tabs.RequireCode(t, protocol.CodeNotFound, tab.Try(protocol.OpPrompt, protocol.PromptArgs{Session: target.Session, Prompt: protocol.Prompt{ID: "p", Text: "hello"}}, nil))
}

func TestAnExportIsServedOnce(t *testing.T) {
	w := serve(t)
	id, _ := w.Prompt("<<say cur>><<say lew>>")
	var download protocol.Download
	w.tab().Call(protocol.OpExport, protocol.ExportArgs{Session: id, Format: "md"}, &download)
	get := func() (int, string) {
		res, err := http.Get(w.server.URL + download.Path)
		require.NoError(t, err)
		defer res.Body.Close()
		body, err := io.ReadAll(res.Body)
		require.NoError(t, err)
		return res.StatusCode, string(body)
	}
	_, body := get()
	assert.Contains(t, body, "curlew")
	status, _ := get()
	assert.Equal(t, http.StatusNotFound, status)
}
