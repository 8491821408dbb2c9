package homes_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
)

func TestTheRealCLIResumesABulkSession(t *testing.T) {
	t.Parallel()
	m := rig.NewMachine(t, rig.Hub(t))
	sessions, err := homes.Bulk(m.CopilotHome, 2, 1)
	require.NoError(t, err)
	require.NoError(t, sessions[1].Turn("one more", "added later").Save(m.CopilotHome))

	answer := m.Resume(sessions[1].ID, "<<recall needle1>><<recall added later>><<recall needle0>>")
	require.Equal(t, "recalled=truerecalled=truerecalled=false", answer)
}

func TestTheSeedDecidesTheFiles(t *testing.T) {
	t.Parallel()
	log := func(seed uint64) []byte {
		home := t.TempDir()
		cases, err := homes.Odd(home, seed)
		require.NoError(t, err)
		log, err := os.ReadFile(filepath.Join(home, "session-state", cases[0].ID, "events.jsonl"))
		require.NoError(t, err)
		return log
	}
	first := log(1)
	require.Equal(t, first, log(1))
	require.NotEqual(t, first, log(2))
}

func TestAHomeInUseIsRefused(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, "session-store.db"), nil, 0o600))

	_, err := homes.Odd(home, 1)
	require.ErrorContains(t, err, "name a new folder")
	require.NoDirExists(t, filepath.Join(home, "session-state"))
}
