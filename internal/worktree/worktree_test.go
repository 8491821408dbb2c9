package worktree_test

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/worktree"
)

func TestUnpushedWorkComesBackOnAFreshClone(t *testing.T) {
	m := rig.NewMachine(t, rig.Hub(t))
	sh := func(script string) string { return m.Output("sh", "-ec", script) }
	sh(`git config --global user.name alice; git config --global user.email alice@example.com
		git init -q -b main seed; cd seed; echo one >a; echo gone >b; echo .env >.gitignore; git add .; git commit -qm one
		git clone -q --bare . ../hub/acme/app.git; git -C ../hub/acme/app.git update-server-info`)
	hub := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(m.Work, "hub"))))
	defer hub.Close()
	git, source := worktree.Local(m.Environ()), worktree.Source{Server: hub.URL, Repository: "acme/app", Branch: "feature"}
	require.NoError(t, git.Clone(t.Context(), source, m.Work, "old"))
	require.NoError(t, git.Clone(t.Context(), source, m.Work, "new"))
	session, err := home.Home{Dir: m.CopilotHome}.Create("s")
	require.NoError(t, err)
	defer session.Close()
	capture := func() error { return git.Capture(t.Context(), filepath.Join(m.Work, "old"), true, session) }
	saved := filepath.Join(m.SessionDir("s"), protocol.ChangesFile)
	require.NoError(t, capture())
	require.NoFileExists(t, saved)

	sh(`cd old; git switch -qc side; git commit -qm aside --allow-empty; git switch -q feature
		echo two >>a; git commit -qam two; echo three >>a; rm b; printf '\0\377' >new.bin; echo secret >.env`)
	const describe = `git status --porcelain; git branch -v; cat a; cksum new.bin`
	before := sh("cd old;" + describe)
	require.NoError(t, capture())
	require.Equal(t, before, sh("cd old;"+describe))
	restored, err := git.Restore(t.Context(), filepath.Join(m.Work, "new"), session)
	require.NoError(t, err)
	require.True(t, restored)
	require.Equal(t, before, sh("cd new;"+describe))
	require.NoFileExists(t, filepath.Join(m.Work, "new", ".env"))
	_, err = git.Restore(t.Context(), filepath.Join(m.Work, "new"), session)
	require.ErrorContains(t, err, "work of its own")

	// A laptop's capture, of work or of none, leaves the server's alone.
	kept := worktree.Saved(session)
	require.ErrorContains(t, git.Capture(t.Context(), filepath.Join(m.Work, "new"), false, session), "from the server")
	require.NoError(t, git.Clone(t.Context(), source, m.Work, "clean"))
	require.NoError(t, git.Capture(t.Context(), filepath.Join(m.Work, "clean"), false, session))
	require.Equal(t, kept, worktree.Saved(session))

	large := make([]byte, worktree.MaxBytes+1)
	_, _ = rand.Read(large)
	require.NoError(t, os.WriteFile(filepath.Join(m.Work, "old", "large"), large, 0o600))
	sh(`git config --global core.compression 0`)
	require.ErrorIs(t, capture(), worktree.ErrTooLarge)
	require.FileExists(t, saved)
}

func TestACaptureDoesNotNeedTheRepositorysOwnIndex(t *testing.T) {
	m := rig.NewMachine(t, rig.Hub(t))
	m.Output("sh", "-ec", `git init -q old; git init -q new; cd old
		echo forced >.gitignore; touch forced; git add -f forced; touch .git/index.lock`)
	session, err := home.Home{Dir: m.CopilotHome}.Create("s")
	require.NoError(t, err)
	defer session.Close()
	git := worktree.Local(m.Environ())
	require.NoError(t, git.Capture(t.Context(), filepath.Join(m.Work, "old"), true, session))
	_, err = git.Restore(t.Context(), filepath.Join(m.Work, "new"), session)
	require.NoError(t, err)
	require.FileExists(t, filepath.Join(m.Work, "new", "forced"))
}
