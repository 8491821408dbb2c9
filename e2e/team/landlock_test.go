//go:build linux

package team

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// withoutLandlock has the kernel answer as one that lacks Landlock, to all that this goroutine starts. The filter
// belongs to the thread, which ends with the test because it is never unlocked.
func (w *world) withoutLandlock() *world {
	runtime.LockOSThread()
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS}, // the number of the system call
		{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET | unix.BPF_K, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	_, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program)))
	require.Zero(w.t, errno)
	return w
}

func (w *world) layers() string { return w.server.Await(`Isolation: (.*)\.\n`)[1] }

func TestWithoutLandlockNamespacesKeepUsersApart(t *testing.T) {
	w := newWorld(t).restricted().withoutLandlock()
	findNothing(t, w)
	assert.Equal(t, "uid, no new privileges, limits, mount namespace, PID namespace", w.layers())
}

func TestWithoutLandlockOrNamespacesTheUIDKeepsUsersApart(t *testing.T) {
	w := newWorld(t).likeDocker().withoutLandlock()
	envFile := filepath.Join(w.Work, ".env")
	require.NoError(t, os.WriteFile(envFile, nil, 0o644))
	w.start("serve", "--team").Await("every agent could read .*`chmod o-r " + envFile + "`")
	require.NoError(t, os.Chmod(envFile, 0o640))

	findNothing(t, w)
	assert.Equal(t, "uid, no new privileges, limits", w.layers())

	// What any account may write is open, but what an agent leaves there is still its user's alone.
	shared := filepath.Join(w.Home, "shared")
	w.Output("mkdir", "-m", "1777", shared)
	assert.Contains(t, shell(w.chat("alice"), fmt.Sprintf("echo %s | tee %s/note", canary, shared)), canary)
	require.FileExists(t, filepath.Join(shared, "note"))
	assert.Contains(t, shell(w.chat("bob"), "cat "+shared+"/note"), "Permission denied")
}

func TestWithoutLandlockOrRootOnlyTheWorkersProcessIsClosed(t *testing.T) {
	const nobody = 65534
	w := newWorld(t).restricted("--reuid=65534", "--regid=65534", "--clear-groups").withoutLandlock()
	require.NoError(t, os.Mkdir(w.DataDir, 0o700))
	require.NoError(t, os.Chown(w.DataDir, nobody, nobody))
	alice := w.serve().chat("alice")
	assert.Equal(t, "no new privileges, limits", w.layers())
	assert.Contains(t, shell(alice, fmt.Sprintf("cat /proc/%d/environ", w.server.Pid())), "Permission denied")
	assert.Contains(t, shell(alice, "ls "+w.DataDir), "bucket")
}
