package replica

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/synchub"
	"github.com/hangar-project/hangar/e2e/tabs"
	"github.com/hangar-project/hangar/internal/protocol"
)

const commit = "git -c user.name=alice -c user.email=alice@example.com commit -q"

// publish puts alice/app on GitHub, with the branches main and feature, and returns its bare repository.
func publish(cloud *synchub.Cloud) string {
	m := cloud.Laptop()
	sh(m, `git init -q -b main; mkdir src; echo main >src/file; echo .env >.gitignore; git add .; `+commit+` -m one
		git switch -qc feature; echo feature >src/file; `+commit+` -am two; git switch -q main; git clone -q --bare . ../app.git`)
	bare := filepath.Join(m.Home, "app.git")
	cloud.GitHub.AddRepository("alice/app", bare)
	return bare
}

func TestASessionStartsOnARepositoryAndItsUnpushedWorkOutlivesTheWorker(t *testing.T) {
	cloud := newCloud(t)
	cloud.GitHub.AddRepository("bob/secret", publish(cloud))
	worker := cloud.Worker()
	tab := worker.Tab()
	var repositories []protocol.Repository
	tab.Call(protocol.OpRepositories, nil, &repositories)
	assert.Equal(t, []protocol.Repository{{Name: "alice/app", Private: true}}, repositories)
	var branches protocol.Branches
	tab.Call(protocol.OpBranches, protocol.RepositoryArgs{Repository: "alice/app"}, &branches)
	assert.Equal(t, protocol.Branches{Default: "main", Others: []string{"feature"}}, branches)
	tabs.RequireCode(t, protocol.CodeNotFound, tab.Try(protocol.OpBranches, protocol.RepositoryArgs{Repository: "bob/secret"}, nil))
	tabs.RequireCode(t, protocol.CodeInvalid, tab.Try(protocol.OpBranches, protocol.RepositoryArgs{Repository: "alice/.."}, nil))

	prompt := tab.NewChat(protocol.Options{Repository: "bob/secret"}).Send("<<say started>>")
	tab.Until("the refusal", func() bool { return tab.Session.Problem != nil })
	assert.Equal(t, protocol.CodeNoDirectory, tab.Session.Problem.Code)
	id := tab.Session.ID
	tab.Call(protocol.OpConfigure, protocol.ConfigureArgs{Session: id, Options: protocol.Options{Repository: "alice/app", Branch: "feature"}}, nil)
	tab.Finish(prompt)
	run(tab, "echo committed >>src/file; "+commit+" -am three; echo changed >>src/file; echo untracked >new; echo hidden >.env")
	assert.Empty(t, tab.Session.Workspace)
	assert.Empty(t, sh(worker.Machine, "grep -rl gho_alice "+worker.Machine.DataDir+" || true"))
	worker.Kill()

	worker = cloud.Worker()
	tab = worker.Tab().Open(id)
	// The work can be reviewed before any prompt has brought it here.
	var changes protocol.ChangedFiles
	tab.Call(protocol.OpChanges, protocol.ChangesArgs{Dir: "/on/another/worker", Session: id}, &changes)
	assert.Contains(t, changes.Files, protocol.ChangedFile{Path: "new", Status: protocol.FileUntracked})
	output := run(tab, "git branch --show-current; git log -1 --format=%s; cat src/file new; test -e .env || echo no-env")
	assert.Contains(t, output, "feature\nthree\nfeature\ncommitted\nchanged\nuntracked\nno-env")
	assert.Equal(t, "alice/app", tab.Session.Repository)

	run(tab, "head -c 35000000 /dev/urandom >large")
	assert.Contains(t, tab.Session.Workspace, "larger than 32 MiB")
	dir := tab.Session.Options.Cwd
	tab.Call(protocol.OpDelete, protocol.SessionArgs{Session: id}, nil)
	assert.NoDirExists(t, dir)
}

func TestAPushedSessionRunsInACloneAndComesBackToItsOwnDirectory(t *testing.T) {
	cloud := newCloud(t)
	a := cloud.Laptop()
	root := filepath.Join(a.Work, "app")
	sh(a, "git clone -q -b feature "+publish(cloud)+" app; echo from-the-laptop >app/src/new")
	session := savedIn(t, a, "quince", homes.Workspace{Cwd: filepath.Join(root, "src"), GitRoot: root, Repository: "alice/app", Branch: "feature"})
	lost := savedIn(t, a, "rowan", homes.Workspace{Cwd: `C:\Users\alice\notes`})
	sync(t, a, "push", "--with-changes")
	// The laptop is another machine, so its directory is not there for the worker.
	require.NoError(t, os.Rename(root, root+".away"))

	tab := cloud.Worker().Tab().Open(session.ID)
	assert.Contains(t, run(tab, "cat file new"), "feature\nfrom-the-laptop")
	tab.Call(protocol.OpRename, protocol.RenameArgs{Session: session.ID, Name: "Renamed"}, nil)
	tab.Ask("<<say again>>")

	tab.Open(lost.ID).Send("<<say hello>>")
	tab.Until("the question", func() bool { return tab.Session.Problem != nil })
	assert.Equal(t, protocol.CodeNoDirectory, tab.Session.Problem.Code)

	require.NoError(t, os.Rename(root+".away", root))
	for _, laptop := range []*rig.Machine{a, cloud.Laptop()} {
		sync(t, laptop, "pull")
		recorded := read(t, laptop.SessionDir(session.ID), "workspace.yaml")
		assert.Contains(t, recorded, "cwd: "+filepath.Join(root, "src")+"\n")
		assert.Contains(t, recorded, "repository: alice/app\n")
		assert.Contains(t, recorded, "name: Renamed\n")
	}
	a.Resume(session.ID, fakehub.Bash("pwd >where")+"<<say Done.>>")
	assert.FileExists(t, filepath.Join(root, "src", "where"))
}
