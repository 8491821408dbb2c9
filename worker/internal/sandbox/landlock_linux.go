package sandbox

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landlock-lsm/go-landlock/landlock"
	kernel "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

const (
	systemFolders = "/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /etc/resolv.conf /opt /nix /snap /sys /var/lib /var/cache /home/linuxbrew"
	devices       = "/proc /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty /dev/ptmx /dev/pts"
)

// hasLandlock leaves out its first version, under which no file can be moved to another folder.
func hasLandlock() bool {
	version, err := kernel.LandlockGetABIVersion()
	return err == nil && version >= 2
}

// restrict lets the process read the system and its tools, and write only what is the user's.
func (p plan) restrict() error {
	if !p.Landlock {
		return nil
	}
	var rules []landlock.Rule
	for _, path := range except(slices.Concat(strings.Fields(systemFolders), p.Tools), p.Hidden) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			rules = append(rules, landlock.RODirs(path))
		} else if err == nil {
			rules = append(rules, landlock.ROFiles(path))
		}
	}
	writable := append([]string{"/dev/shm"}, p.Own...)
	if p.Mounts {
		writable = append(writable, "/tmp", "/var/tmp")
		rules = append(rules, landlock.ROFiles(slices.Collect(maps.Keys(p.Over))...))
	}
	rules = append(rules,
		landlock.RWDirs(writable...).WithRefer().IgnoreIfMissing(),
		landlock.RWFiles(strings.Fields(devices)...).WithIoctlDev().IgnoreIfMissing(),
		landlock.RODirs("/proc", "/dev/pts").IgnoreIfMissing(),
	)
	if p.UID != 0 {
		// Build tools list the folders above their own. The uid still keeps private ones closed.
		rules = append(rules, landlock.PathAccess(kernel.AccessFSReadDir, "/"))
	}
	config := landlock.V6.BestEffort()
	if err := config.RestrictPaths(rules...); err != nil {
		return fmt.Errorf("applying Landlock: %w", err)
	}
	return config.RestrictScoped()
}

// except returns paths that cover the given ones but for what is hidden in them. Landlock can only allow.
func except(paths, hidden []string) (allowed []string) {
	for _, path := range paths {
		path, err := filepath.EvalSymlinks(path)
		switch {
		case err != nil || slices.Contains(hidden, path):
		case slices.ContainsFunc(hidden, func(secret string) bool { return within(secret, path) }):
			entries, _ := os.ReadDir(path) // What the user cannot list stays closed.
			for _, entry := range entries {
				if entry.Type()&os.ModeSymlink == 0 {
					allowed = append(allowed, except([]string{filepath.Join(path, entry.Name())}, hidden)...)
				}
			}
		default:
			allowed = append(allowed, path)
		}
	}
	return allowed
}
