//go:build unix

package home_test

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/home"
)

func TestPlantedFIFOsAndLinksAreErrors(t *testing.T) {
	secret := filepath.Join(t.TempDir(), "secret")
	require.NoError(t, os.WriteFile(secret, []byte("name: secret\n"), 0o600))
	for kind, plant := range map[string]func(path string) error{
		"FIFO": func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"link": func(path string) error { return os.Symlink(secret, path) },
	} {
		t.Run(kind, func(t *testing.T) {
			h := home.Home{Dir: t.TempDir()}
			session, err := h.Create("s")
			require.NoError(t, err)
			defer session.Close()
			for _, name := range []string{home.LogFile, home.WorkspaceFile, home.PlanFile, home.MarksFile, home.CheckpointsDir, "../other"} {
				require.NoError(t, plant(filepath.Join(h.Dir, home.SessionsDir, "s", name)))
			}
			_, log := session.OpenLog()
			_, workspace := session.Workspace()
			_, plan := session.Plan()
			_, marks := session.Marks()
			_, checkpoints := session.Checkpoints()
			_, other := h.Open("other")
			for i, err := range []error{log, workspace, plan, marks, checkpoints, other} {
				assert.Error(t, err, i)
			}
			require.NoError(t, session.Replace(home.PlanFile, []byte("plan")))
			require.NoError(t, h.Remove("s"))

			h = home.Home{Dir: t.TempDir()}
			require.NoError(t, plant(filepath.Join(h.Dir, home.SessionsDir)))
			_, err = h.IDs()
			assert.Error(t, err)
		})
	}
	kept, err := os.ReadFile(secret)
	require.NoError(t, err)
	assert.Equal(t, "name: secret\n", string(kept))
}
