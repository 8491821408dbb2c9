package workspace_test

import (
	"context"
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/worktree"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
	"github.com/hangar-project/hangar/worker/internal/workspace"
)

func newBox(t *testing.T) (*rig.Machine, *sandbox.Box) {
	m := rig.NewMachine(t, rig.Hub(t))
	c, err := config.LoadServer(m.Environ(), "")
	require.NoError(t, err)
	box, err := sandbox.Personal(c, sandbox.Tenant{Token: func() string { return "" }, Mark: "test."}, m.Home, m.Work)
	require.NoError(t, err)
	t.Cleanup(box.Close)
	return m, box
}

func TestTheSameChoiceKeepsItsCloneAndAnotherKeepsItsFiles(t *testing.T) {
	m, box := newBox(t)
	m.Output("git", "init", "-q", "--bare", "alice/app.git")
	workspaces := workspace.New(workspace.Options{Box: box, GitHub: m.Work, Crowded: func() bool { return false }, Log: slog.New(slog.DiscardHandler)})
	choose := func(branch string) workspace.Place {
		chosen := protocol.Options{Repository: "alice/app", Branch: branch}
		place, err := workspaces.Prepare(t.Context(), workspace.Request{ID: "s", Chosen: chosen, Progress: func(string) {}})
		require.NoError(t, err)
		return place
	}
	file := filepath.Join(choose("one").Dir, "file")
	m.Output("touch", file)
	assert.Empty(t, choose("one").Remark)
	assert.FileExists(t, file)

	remark := choose("two").Remark
	assert.NoFileExists(t, file)
	kept, err := filepath.Glob(filepath.Join(box.Workspaces, "s", "*", "file"))
	require.NoError(t, err)
	require.Len(t, kept, 1)
	assert.Contains(t, remark, filepath.Dir(kept[0]))
}

func TestOnlySavedIdleWorkspacesAreEvictedAndTheyComeBack(t *testing.T) {
	m, box := newBox(t)
	var crowded bool
	workspaces := workspace.New(workspace.Options{
		Box: box, Scratch: true, Log: slog.New(slog.DiscardHandler),
		InUse: func(id string) bool { return id == "open" }, Crowded: func() bool { return crowded },
	})
	prepare := func(id, cwd string) string {
		place, err := workspaces.Prepare(t.Context(), workspace.Request{ID: id, Recorded: home.Workspace{Cwd: cwd}})
		require.NoError(t, err)
		return place.Dir
	}
	work := func(id, script string) (dir, warning string) {
		session, err := box.Copilot.Create(id)
		require.NoError(t, err)
		require.NoError(t, session.Close())
		dir = prepare(id, "")
		m.Output("sh", "-ec", `cd "$0"; git config user.name alice; git config user.email alice@example.com; `+script, dir)
		return dir, workspaces.Capture(t.Context(), id)
	}

	idle, warning := work("idle", "echo kept >file")
	assert.Empty(t, warning)
	open, _ := work("open", "echo kept >file")
	crashed, _ := work("crashed", "echo kept >file")
	require.NoError(t, workspaces.Touch("crashed"))
	nested, warning := work("nested", "git commit -qm one --allow-empty; git clone -q . inner")
	assert.Contains(t, warning, "inner/ is a repository of its own")
	stashed, warning := work("stashed", "git commit -qm one --allow-empty; touch file; git stash -qu")
	assert.Contains(t, warning, "stashes are not saved")

	away, _ := work("away", "echo kept >file")
	require.NoError(t, box.Copilot.Remove("away"))

	crowded = true
	work("next", "true")
	assert.NoDirExists(t, away, "its session was evicted before it")
	assert.NoDirExists(t, idle)
	for _, dir := range []string{open, crashed, nested, stashed} {
		assert.DirExists(t, dir)
	}
	assert.Equal(t, "kept", m.Output("cat", filepath.Join(prepare("idle", idle), "file")))
}

func TestACaptureThatIsCutShortKeepsTheLastAndHindersNoOther(t *testing.T) {
	m, box := newBox(t)
	workspaces := workspace.New(workspace.Options{Box: box, Scratch: true, Crowded: func() bool { return false }, Log: slog.New(slog.DiscardHandler)})
	session, err := box.Copilot.Create("s")
	require.NoError(t, err)
	defer session.Close()
	place, err := workspaces.Prepare(t.Context(), workspace.Request{ID: "s"})
	require.NoError(t, err)
	inWorkspace := func(script string) { m.Output("sh", "-ec", `cd "$0"; `+script, place.Dir) }
	inWorkspace("echo first >file")
	require.Empty(t, workspaces.Capture(t.Context(), "s"))
	first := worktree.Saved(session)

	inWorkspace(`echo second >file; echo 'file filter=endless' >.gitattributes
		git config filter.endless.clean 'touch .git/filtering; while [ -e .git/filtering ]; do sleep 0.1; done'`)
	ctx, cancel := context.WithCancel(t.Context())
	warning := make(chan string)
	go func() { warning <- workspaces.Capture(ctx, "s") }()
	filtering := filepath.Join(place.Dir, ".git", "filtering")
	require.EventuallyWithT(t, func(c *assert.CollectT) { assert.FileExists(c, filtering) }, rig.Patience, 10*time.Millisecond)
	cancel()
	assert.Contains(t, <-warning, "only on this worker's disk")
	assert.Equal(t, first, worktree.Saved(session))

	inWorkspace("rm .git/filtering .gitattributes")
	assert.Empty(t, workspaces.Capture(t.Context(), "s"))
	assert.NotEqual(t, first, worktree.Saved(session))
}
