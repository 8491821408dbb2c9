package chat

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"image"
	"image/png"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

func (w world) upload(tab *tabs.Tab, name, content string) protocol.Attachment {
	w.t.Helper()
	attachment, err := tab.Upload(w.server.URL, map[string]string{name: content})
	require.NoError(w.t, err)
	return attachment
}

func TestAnImageReachesTheModelWithinItsLimit(t *testing.T) {
	const modelLimit = 3 << 20
	w := serve(t)
	var large bytes.Buffer
	require.NoError(t, (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&large, image.NewNRGBA(image.Rect(0, 0, 1000, 900))))
	require.Greater(t, large.Len(), modelLimit)

	tab := w.newChat()
	attachment := w.upload(tab, "Photo.PNG", large.String())
	prompt, err := tab.SendWith("<<say seen>>", attachment)
	require.NoError(t, err)
	tab.Finish(prompt)
	sent := regexp.MustCompile(`"url":"data:image/\w+;base64,([^"]+)"`).FindSubmatch(w.hub.Requests("seen")[0].Body)
	require.NotNil(t, sent)
	assert.LessOrEqual(t, base64.StdEncoding.DecodedLen(len(sent[1])), modelLimit)

	// The session keeps the original, and so does a fork.
	var fork protocol.SessionArgs
	tab.Call(protocol.OpFork, protocol.TargetArgs{Session: tab.Session.ID}, &fork)
	for _, session := range []string{tab.Session.ID, fork.Session} {
		assert.Equal(t, []protocol.Attachment{attachment}, *w.tab().Open(session).Items[0].Attachments)
		kept, err := tab.Download(w.server.URL, session, attachment)
		require.NoError(t, err)
		assert.Equal(t, sha256.Sum256(large.Bytes()), sha256.Sum256([]byte(kept)))
	}
	assert.Contains(t, w.Hangar("show", tab.Session.ID).Stdout, "Attached: Photo.PNG")
}

func TestQueuedAttachmentsSurviveACrashAndRunOnce(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	tab.Send("<<say first>><<wait crash>>")
	tab.Sees("first")
	prompt, err := tab.SendWith("", w.upload(tab, "orders.csv", "a,b\n"))
	require.NoError(t, err)
	w.server.Restart()

	tab = w.tab().Open(tab.Session.ID).Status(protocol.StatusInterrupted)
	require.Contains(t, tab.Session.Queue, prompt)
	w.hub.Release("crash")
	for range 2 {
		tab.Call(protocol.OpPrompt, protocol.PromptArgs{Session: tab.Session.ID, Prompt: prompt}, nil)
		tab.Finish(prompt)
	}
	file := filepath.Join(w.SessionDir(tab.Session.ID), "files", "uploads", prompt.Attachments[0].Upload, "orders.csv")
	assert.FileExists(t, file)
	assert.Len(t, w.hub.Requests(file), 1)
}

func TestAPromptWhoseUploadsCannotGoIsRefusedWhole(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	one := w.upload(tab, "one.txt", "1")
	_, err := tab.SendWith("x", one, one, one, one, one, protocol.Attachment{Name: "six.txt"})
	assert.EqualError(t, err, "six.txt is one too many: a message takes 5 uploads.")
	_, err = tab.SendWith("x", one, protocol.Attachment{Name: "old.txt", Upload: "AAAAAAAAAAAAAAAA"})
	assert.ErrorContains(t, err, "old.txt is no longer on the server")
	_, err = tab.SendWith("x", protocol.Attachment{Name: "../../../workspace.yaml", Upload: one.Upload})
	tabs.RequireCode(t, protocol.CodeInvalid, err)

	prompt, err := tab.SendWith("<<say fine>>", one)
	require.NoError(t, err)
	tab.Finish(prompt)
	assert.Equal(t, []string{"user done <<say fine>>", "assistant done fine"}, tab.Lines())
}

func TestIssuesAreSearchedInTheUsersRepositories(t *testing.T) {
	for name, c := range map[string]struct {
		variable string
		want     []string
	}{
		"all":          {"GITHUB_REPO=", []string{"alice/web pr", "alice/api issue"}},
		"GITHUB_REPO":  {"GITHUB_REPO=alice/api", []string{"alice/api issue"}},
		"an app token": {"GH_TOKEN=ghu_alice", []string{"alice/web pr", "alice/api issue"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := serve(t, c.variable)
			w.hub.AddIssue(fakehub.Issue{Repository: "alice/api", Title: "Login fails"})
			w.hub.AddIssue(fakehub.Issue{Repository: "alice/api", Title: "Something else"})
			w.hub.AddIssue(fakehub.Issue{Repository: "alice/web", Title: "Fix the login", PullRequest: true})
			w.hub.AddIssue(fakehub.Issue{Repository: "stranger/app", Title: "Login too", Public: true})
			tab := w.tab()
			var found protocol.Issues
			tab.Call(protocol.OpIssues, protocol.IssuesArgs{Query: "login"}, &found)
			var got []string
			for _, issue := range found.Issues {
				got = append(got, issue.Repository+" "+string(issue.Attachment.Kind))
			}
			assert.Equal(t, c.want, got)

			tab.Call(protocol.OpIssues, protocol.IssuesArgs{Query: "2", Repository: "alice/api"}, &found)
			require.Len(t, found.Issues, 1)
			assert.Equal(t, "Something else", found.Issues[0].Attachment.Name)
		})
	}
}
