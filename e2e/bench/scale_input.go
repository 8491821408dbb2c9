package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/internal/protocol"
)

func (m *meter) writeWork(path, text string) {
	path = filepath.Join(m.Work, path)
	require.NoError(m.b, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(m.b, os.WriteFile(path, []byte(text), 0o600))
}

// largeDiff works in a repository where one file in four has changed.
func largeDiff(m *meter, changed int) {
	path := func(n int) string { return fmt.Sprintf("pkg/part%d/unit%05d.go", n/50, n) }
	source := func(n int) string { return strings.Repeat(fmt.Sprintf("func Unit%d() error { return nil }\n", n), 40) }
	for n := range 4 * changed {
		m.writeWork(path(n), source(n))
	}
	m.Output("sh", "-c", "git init -q && git -c core.bigFileThreshold=1 add . && git -c user.name=alice -c user.email=alice@example.com -c gc.auto=0 commit -qm First")
	for n := range changed {
		m.writeWork(path(4*n), source(4*n)+"// one more line\n")
	}
	session := homes.NewSession(m.b.seed, time.Now(), homes.Workspace{Name: "A large change", Cwd: m.Work})
	require.NoError(m.b, session.Turn("change it", homes.LastAnswer).Save(m.CopilotHome))

	s, where, last := m.serve(), protocol.Where{Dir: m.Work}, path(4*changed-4)
	changes := s.ask[protocol.ChangedFiles]("list the changes", protocol.OpChanges, protocol.ChangesArgs{Where: where})
	require.Len(m.b, changes.Files, changed)
	diff := s.ask[protocol.Diff]("one file's diff", protocol.OpDiff, protocol.DiffArgs{Where: where, Base: changes.Base, File: changes.Files[changed-1]})
	require.Contains(m.b, diff.Text, "+// one more line")
	for _, work := range []string{"@, first key", "@, next key"} {
		found := s.ask[protocol.Files](work, protocol.OpFiles, protocol.FilesArgs{Where: where, Query: filepath.Base(last)})
		require.Equal(m.b, last, found.Paths[0])
	}
	s.draw("reviewChanges", map[string]any{"title": session.Name, "last": homes.LastAnswer, "file": filepath.Base(last), "wanted": "one more line"},
		"list the changes", "find a file and show its diff")
}

// largeInput has uploads at their limits, and as many issues as the folder has files, and a tenth as many prompt files.
func largeInput(m *meter, files int) {
	s := m.serve()
	const row = "1042,refund,19.99\n"
	each := strings.Repeat(row, protocol.MaxUploadBytes/protocol.MaxFolderFiles/len(row))
	folder := map[string]string{}
	for n := range files {
		folder[fmt.Sprintf("orders/day%d.csv", n)] = each
		s.machine.Hub.AddIssue(fakehub.Issue{Repository: "alice/api", Title: fmt.Sprintf("Refund %dx fails", n)})
	}
	s.tab.NewChat(protocol.Options{Cwd: m.Work}).Ask("<<say ready>>")
	upload := func(work string, files map[string]string) (attachment protocol.Attachment) {
		s.measure(work, func() {
			var err error
			attachment, err = s.tab.Upload(s.url, files)
			require.NoError(m.b, err)
		})
		return attachment
	}
	whole := strings.Repeat(each, files)
	file, dir := upload("upload a file", map[string]string{"orders.csv": whole}), upload("upload a folder", folder)
	s.measure("send both, up to an answer", func() {
		_, err := s.tab.SendWith("<<say received>>", file, dir)
		require.NoError(m.b, err)
		s.tab.Sees("received")
	})
	kept, err := os.ReadDir(filepath.Join(m.SessionDir(s.tab.Session.ID), "files", "uploads", dir.Upload, dir.Name))
	require.NoError(m.b, err)
	require.Len(m.b, kept, files)
	s.measure("download the file", func() {
		got, err := s.tab.Download(s.url, s.tab.Session.ID, file)
		require.True(m.b, err == nil && got == whole, "%v, and %d bytes", err, len(got))
	})
	for _, work := range []string{"#, first key", "#, next key"} {
		issues := s.ask[protocol.Issues](work, protocol.OpIssues, protocol.IssuesArgs{Query: "refund"}).Issues
		require.Contains(m.b, issues[0].Attachment.Name, "Refund")
	}
	settings(s, files/10)
}

func settings(s meteredServer, prompts int) {
	for n := range prompts {
		s.m.writeWork(fmt.Sprintf(".github/prompts/review%d.prompt.md", n), "Review the change.\n")
	}
	found := s.ask[protocol.Inventory]("settings, the agent's files", protocol.OpInventory, protocol.DirectoriesArgs{Path: s.m.Work}).Found
	require.Len(s.b, slices.DeleteFunc(found, func(f protocol.Found) bool { return f.Part != protocol.PartPrompt }), prompts)
	saveAndRead := func(work, path string, change, read any) {
		s.measure(work, func() {
			require.NoError(s.b, s.client.JSON(s.b.Context(), http.MethodPatch, path, change, nil))
			require.NoError(s.b, s.client.JSON(s.b.Context(), http.MethodGet, path, nil, read))
		})
	}
	var preferences protocol.Settings
	saveAndRead("settings, save and read a preference", "/api/settings", map[string]string{"theme": "dark"}, &preferences)
	require.Equal(s.b, "dark", preferences.Theme)
	var setup protocol.Setup
	instructions := strings.Repeat("x", 100*prompts)
	saveAndRead("settings, save and read the instructions", "/api/setup", protocol.SetupChange{Instructions: &instructions}, &setup)
	require.Equal(s.b, instructions, setup.Instructions)
}
