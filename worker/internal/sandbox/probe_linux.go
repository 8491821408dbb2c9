package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// probe fills in the layers that work here, by trying them: a container may forbid what its kernel has.
func probe(ctx context.Context, base plan) (plan, error) {
	var layers []plan
	if uid := freshUID(); uid != 0 && canServeOthers() {
		layers = []plan{{UID: uid, Mounts: true, PIDs: true}, {UID: uid, Mounts: true}, {UID: uid}}
	}
	var err error
	for _, layer := range append(layers, plan{}) {
		for _, landlock := range slices.Compact([]bool{hasLandlock(), false}) {
			p := base
			p.UID, p.Mounts, p.PIDs, p.Landlock = layer.UID, layer.Mounts, layer.PIDs, landlock
			if err = p.try(ctx); err == nil {
				return p.settle()
			}
		}
	}
	return plan{}, fmt.Errorf("no program can be started for a user: %w", err)
}

func (p plan) try(ctx context.Context) error {
	argv := p.command("/", []string{"/bin/sh", "-c", ":"})
	command := exec.CommandContext(ctx, argv[0], argv[1:]...)
	command.Env = []string{}
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

// settle makes up for the layers that are missing, or says why it cannot.
func (p plan) settle() (plan, error) {
	if p.UID == 0 {
		// The limit counts all of a uid's threads, and this uid has some already.
		for _, process := range processesOf(os.Getuid()) {
			p.Processes += process.threads
		}
		// Otherwise a process of the same uid could read this one's memory and environment.
		return p, unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0)
	}
	if p.Mounts || p.Landlock {
		return p, nil
	}
	if setting, _ := os.ReadFile("/proc/sys/fs/protected_hardlinks"); strings.TrimSpace(string(setting)) == "0" {
		return p, errors.New("this kernel lets anyone link to root's files: run `sysctl fs.protected_hardlinks=1`")
	}
	for _, path := range p.Hidden {
		if info, err := os.Stat(path); err == nil && !info.IsDir() && info.Mode()&0o004 != 0 && closedAncestor(path) == "" {
			return p, fmt.Errorf("every agent could read %s: run `chmod o-r %[1]s`", path)
		}
	}
	return p, nil
}

// canServeOthers reports whether this process may also keep other uids' files and end their processes.
func canServeOthers() bool {
	const needed = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_KILL
	var held [2]unix.CapUserData
	err := unix.Capget(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &held[0])
	return err == nil && os.Geteuid() == 0 && held[0].Effective&needed == needed
}

// freshUID picks a uid that no account or container is given, or 0 if there is none to be had. It is random
// so that two workers on one machine, and a deleted account and the next, do not share one.
func freshUID() int {
	// The second range is for a user namespace, which usually has only 65,536.
	mapping, err := os.ReadFile("/proc/self/uid_map")
	for _, wanted := range [][2]int64{{1_900_000_000, 2_000_000_000}, {20_000, 60_000}} {
		mapped := errors.Is(err, fs.ErrNotExist)
		for line := range strings.Lines(string(mapping)) {
			var first, outside, count int64
			_, _ = fmt.Sscan(line, &first, &outside, &count) // A line that cannot be read maps nothing.
			mapped = mapped || first <= wanted[0] && first+count >= wanted[1]
		}
		if mapped {
			return int(wanted[0] + rand.Int64N(wanted[1]-wanted[0]))
		}
	}
	return 0
}

func owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

// diskBytes is what a file takes on disk. A file with several names is shared among them.
func diskBytes(info fs.FileInfo) int64 {
	stat := info.Sys().(*syscall.Stat_t)
	if info.IsDir() {
		return stat.Blocks * 512
	}
	return stat.Blocks * 512 / max(1, int64(stat.Nlink))
}
