package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/worktree"
)

// TestMain lets the test's program stand in for hangar as the launcher.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == LaunchCommand {
		fmt.Fprintln(os.Stderr, Confine(os.Args[2:], os.Environ()))
		os.Exit(1)
	}
	os.Exit(m.Run())
}

func aliceBox(t *testing.T) *Box {
	require.Zero(t, os.Geteuid(), "this test gives a user a uid of their own, which needs root")
	dir := t.TempDir()
	c, err := config.LoadServer([]string{"HANGAR_TEAM=true", "HOME=" + dir, "PATH=" + os.Getenv("PATH"), "GITHUB_SERVER_URL=http://127.0.0.1:1"}, "")
	require.NoError(t, err)
	team, err := NewTeam(t.Context(), c)
	require.NoError(t, err)
	b, err := team.Box(t.Context(), Tenant{ID: 7, Login: "alice", Mark: Mark("").Child(dir)})
	require.NoError(t, err)
	t.Cleanup(b.Close)
	return b
}

func TestAHookAndAUsersVariablesRunWithTheUsersRightsAlone(t *testing.T) {
	b := aliceBox(t)
	uid := fmt.Sprint(b.member.plan.UID)
	run := func(env []string, script string) string {
		output, err := b.Command(t.Context(), b.Home, env, "sh", "-c", script).CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	run(nil, `git init -q . && printf '#!/bin/sh\nid -u >ran\n' >.git/hooks/pre-commit && chmod +x .git/hooks/pre-commit`)
	require.NoError(t, b.Git(t.Context(), worktree.Command{Dir: b.Home, Args: []string{"commit", "--allow-empty", "-m", "one"}}))
	assert.Equal(t, uid+"\n", run(nil, "cat ran"))

	// The loader writes a file for each program that it starts with these, as that program's user.
	assert.Equal(t, "own\n", run([]string{"USER=own", "LD_DEBUG=libs", "LD_DEBUG_OUTPUT=" + b.Home + "/loaded"}, "echo $USER"))
	traces, err := filepath.Glob(b.Home + "/loaded.*")
	require.NoError(t, err)
	require.NotEmpty(t, traces)
	for _, trace := range traces {
		info, err := os.Stat(trace)
		require.NoError(t, err)
		assert.Equal(t, b.member.plan.UID, owner(info))
	}

	// A directory is entered with the user's rights too.
	require.NoError(t, os.Mkdir(filepath.Join(b.State, "open"), 0o755))
	require.NoError(t, os.Symlink(filepath.Join(b.State, "open"), filepath.Join(b.Home, "door")))
	var exit *exec.ExitError
	_, err = b.Command(t.Context(), filepath.Join(b.Home, "door"), nil, "true").Output()
	require.ErrorAs(t, err, &exit)
	assert.True(t, strings.HasPrefix(string(exit.Stderr), "chdir"), "%s", exit.Stderr)
	_, err = b.Open(filepath.Join(b.Home, "door"))
	assert.Error(t, err)
}

func TestWhatTheWorkerMakesInAWorkspaceIsTheUsers(t *testing.T) {
	b := aliceBox(t)
	folder, err := b.OpenWorkspaces()
	require.NoError(t, err)
	defer folder.Close()
	require.NoError(t, folder.MakeAll("a/b"))
	require.NoError(t, folder.Replace("a/b/file", []byte("one\n")))
	output, err := b.Command(t.Context(), b.Workspaces, nil, "sh", "-c", "echo two >>a/b/file && cat a/b/file && rm -r a").CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Equal(t, "one\ntwo\n", string(output))
}

func TestLandlockLeavesOutASecretAmongTheSystemsFolders(t *testing.T) {
	opt := resolved(t.TempDir())
	for _, dir := range []string{"tool", "hangar/data", "hangar/runtime"} {
		require.NoError(t, os.MkdirAll(filepath.Join(opt, dir), 0o700))
	}
	require.NoError(t, os.Symlink("hangar", opt+"/current"))
	assert.Equal(t, []string{opt + "/hangar/runtime", opt + "/tool"}, except([]string{opt}, []string{opt + "/hangar/data"}))
}
