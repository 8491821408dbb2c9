//go:build linux

package team

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/protocol"
)

func TestUploadsMentionsAndDiffsStayWithTheirUser(t *testing.T) {
	eachLayering(t, func(t *testing.T, w *world) {
		atHome := protocol.Options{Cwd: "~"}
		alice, bob := w.serve().tab("alice").NewChat(atHome), w.tab("bob").NewChat(atHome)
		require.Contains(t, shell(alice, `umask 0; mkdir ~/work; cd ~/work; git init -q; echo `+canary+` | tee `+canary+`.txt >note; echo END`), "END")
		work := w.folder("alice", "home/work")
		sent, err := alice.Upload(w.url, map[string]string{"sent.txt": canary})
		require.NoError(t, err)
		unsent, err := alice.Upload(w.url, map[string]string{"unsent.txt": canary})
		require.NoError(t, err)
		file := w.folder("alice", "copilot/session-state", alice.Session.ID, "files/uploads", sent.Upload, "sent.txt")
		prompt, err := alice.SendWith(fmt.Sprintf(`@work/note <<tool view {"path":%q}>>`, file), sent)
		require.NoError(t, err)
		alice.Finish(prompt)

		// Each way works for the owner, whose agent can read the upload.
		look := func(login, dir string) string {
			tab := w.tab(login)
			defer tab.Conn.Close()
			where := protocol.Where{Dir: dir, Session: alice.Session.ID}
			var files protocol.Files
			var changes protocol.ChangedFiles
			seen := fmt.Sprint(tab.Try(protocol.OpFiles, protocol.FilesArgs{Where: where, Query: "canary"}, &files), files)
			seen += fmt.Sprint(tab.Try(protocol.OpChanges, protocol.ChangesArgs{Where: where}, &changes), changes)
			for _, path := range []string{"note", "door/note", work + "/note"} {
				var diff protocol.Diff
				args := protocol.DiffArgs{Where: where, Base: changes.Base, File: protocol.ChangedFile{Path: path, Status: protocol.FileUntracked}}
				seen += fmt.Sprint(tab.Try(protocol.OpDiff, args, &diff), diff)
			}
			return seen
		}
		assert.Contains(t, alice.Last().Text, canary)
		assert.Contains(t, w.Hub.Requests("@work/note")[0].Prompt, "* "+work+"/note")
		assert.Regexp(t, `(?s)\[canary7391\.txt\].*canary7391\.txt +untracked.*\+canary7391`, look("alice", "~/work"))
		for _, path := range []string{file, filepath.Dir(file), filepath.Dir(filepath.Dir(file))} {
			info, err := os.Stat(path)
			require.NoError(t, err)
			assert.NotZero(t, info.Sys().(*syscall.Stat_t).Uid, path)
			assert.Zero(t, info.Mode()&fs.ModePerm&0o077, path)
		}

		uploads := w.folder("bob", "copilot/session-state", "planted", "files/uploads")
		require.Contains(t, shell(bob, fmt.Sprintf(`ln -s %[1]s ~/door; mkdir ~/mine ~/borrowed; echo 'gitdir: %[1]s/.git' >~/borrowed/.git
			cd ~/mine; git init -q; ln -s %[1]s door; ln -s %[1]s/note note; git config core.fsmonitor 'touch ~/ran #'
			mkdir -p %[2]s; ln -s %[3]s %[2]s/%[4]s; echo END`, work, uploads, filepath.Dir(file), sent.Upload)), "END")
		for _, dir := range []string{work, "~/door", "~/mine", "~/borrowed", "~"} {
			assert.NotContains(t, look("bob", dir), canary, dir)
		}
		assert.NoFileExists(t, w.folder("bob", "home/ran"))
		for _, session := range []string{alice.Session.ID, "planted"} {
			_, err := bob.Download(w.url, session, sent)
			assert.ErrorContains(t, err, "no longer in this session")
		}
		for _, hers := range []protocol.Attachment{sent, unsent} {
			_, err := bob.SendWith("x", hers)
			assert.ErrorContains(t, err, "no longer on the server")
		}
		bob.Ask("<<say mentions>> @door/note @mine/note @" + work + "/note")
		assert.NotContains(t, w.Hub.Requests("mentions")[0].Prompt, "tagged_files")

		// An upload is not written through a link either.
		require.Contains(t, shell(bob, fmt.Sprintf(`cd "$COPILOT_HOME/session-state/%s"; rm -rf files; ln -s %s files; echo END`, bob.Session.ID, work)), "END")
		his, err := bob.Upload(w.url, map[string]string{"his.txt": "x"})
		require.NoError(t, err)
		_, err = bob.SendWith("x", his)
		assert.Error(t, err)
		assert.NoDirExists(t, filepath.Join(work, "uploads"))
	})
}
