package home_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
	"uuid"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
)

// contained runs hangar as a container would: the same files, and none of the host's pids.
func contained(t *testing.T, m *rig.Machine, args ...string) (string, error) {
	cmd := m.Command(rig.Hangar(t), args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
	}
	output, err := cmd.CombinedOutput()
	return string(output), err
}

func TestATerminalsLockHoldsWhereItsPidIsInvisible(t *testing.T) {
	hub := rig.Hub(t)
	m := rig.NewMachine(t, hub)
	id, _ := m.Prompt("<<say first>>")
	terminal := m.Start(rig.CLI(t), "--allow-all", "--resume="+id, "--prompt", "<<wait held>>")
	require.NoError(t, hub.Await(t.Context(), "held"))

	live := func() bool {
		output, err := contained(t, m, "--list", "--json")
		require.NoError(t, err, output)
		var rows []struct{ Live bool }
		require.NoError(t, json.Unmarshal([]byte(output), &rows))
		require.Len(t, rows, 1)
		return rows[0].Live
	}
	require.True(t, live())
	require.True(t, live(), "and when the lock comes from the index")
	output, err := contained(t, m, "delete", "--yes", id)
	require.Error(t, err)
	require.Contains(t, output, "Close it there first")

	terminal.Kill()
	require.False(t, live(), "a killed terminal leaves its files, but holds nothing")
	output, err = contained(t, m, "delete", "--yes", id)
	require.NoError(t, err, output)
}

func TestALockThatAContainerLeftIsNotTakenForTheHostsProcess(t *testing.T) {
	m := rig.NewMachine(t, rig.Hub(t))
	id := uuid.NewV4().String()
	require.NoError(t, os.MkdirAll(m.SessionDir(id), 0o700))
	for _, name := range []string{"events.jsonl", "inuse.1.lock", "inuse.1.hold"} {
		path, written := filepath.Join(m.SessionDir(id), name), time.Now().Add(-3*time.Second)
		require.NoError(t, os.WriteFile(path, nil, 0o600))
		require.NoError(t, os.Chtimes(path, written, written))
	}
	m.Output(rig.Hangar(t), "delete", "--yes", id)
}
