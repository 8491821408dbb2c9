package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hangar-project/hangar/internal/config"
)

// Team makes the boxes of a worker that serves several users.
type Team struct {
	config *config.Server
	// data is the data folder, and dir the one in it that has a folder for each user.
	data, dir string
	// plan has the layers that work here. Its UID only says whether users get their own.
	plan plan
	// gh is the GitHub CLI, or "".
	gh string
	// mu keeps two new users from getting one uid, or one worker that can serve only one.
	mu sync.Mutex
}

// NewTeam finds out how well this machine can keep users apart, and readies the data folder.
func NewTeam(ctx context.Context, c *config.Server) (*Team, error) {
	if err := checkSecrets(c); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(c.Data, "users"), 0o700); err != nil {
		return nil, fmt.Errorf("cannot make the users' folder; set HANGAR_DATA_DIR to a writable one: %w", err)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	t := &Team{config: c, data: resolved(c.Data)}
	t.dir = filepath.Join(t.data, "users")
	base := plan{
		Self: resolved(self), Hidden: []string{t.data},
		Processes: uint64(c.UserProcesses), Memory: uint64(c.UserMemory), FileSize: uint64(c.UserDisk),
	}
	if c.EnvFile != "" {
		base.Hidden = append(base.Hidden, resolved(c.EnvFile))
	}
	if t.plan, err = probe(ctx, base); err != nil {
		return nil, err
	}
	if err := errors.Join(t.open(t.plan.Self), t.open(filepath.Join(t.dir, "each"))); err != nil {
		return nil, err
	}
	t.findTools()
	return t, nil
}

// resolved returns a path as the kernel sees it, or "" if nothing is there.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	path, _ = filepath.EvalSymlinks(path)
	return path
}

// findTools notes what agents need and may lie outside the system's folders.
func (t *Team) findTools() {
	tools := []string{t.plan.Self}
	if gh, err := exec.LookPath("gh"); err == nil {
		t.gh = resolved(gh)
		tools = append(tools, t.gh)
	}
	env := t.config.RuntimeEnv()
	for name := range strings.FieldsSeq("PATH SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS CURL_CA_BUNDLE REQUESTS_CA_BUNDLE GIT_SSL_CAINFO") {
		for _, path := range filepath.SplitList(lookup(env, name)) {
			// The operator's private folders stay so, although they are on PATH.
			if target := resolved(path); filepath.IsAbs(path) && target != "" && (name != "PATH" || isPublic(target)) {
				tools = append(tools, target)
			}
		}
	}
	t.plan.Tools = slices.DeleteFunc(tools, func(path string) bool { return within(t.data, path) || within("/tmp", path) })
}

func isPublic(dir string) bool { return closedAncestor(filepath.Join(dir, "each")) == "" }

// Solo reports whether users would share a uid, so that the worker may serve only one.
func (t *Team) Solo() bool { return t.plan.UID == 0 }

// Layers names what keeps an agent in.
func (t *Team) Layers() []string {
	var layers []string
	for _, layer := range []struct {
		name string
		has  bool
	}{
		{"uid", !t.Solo()},
		{"no new privileges", canLaunch},
		{"limits", canLaunch},
		{"Landlock", t.plan.Landlock},
		{"mount namespace", t.plan.Mounts},
		{"PID namespace", t.plan.PIDs},
	} {
		if layer.has {
			layers = append(layers, layer.name)
		}
	}
	return layers
}

// Share readies a runtime for the users, and returns its path without links.
func (t *Team) Share(program string) (string, error) {
	program = resolved(program)
	if t.Solo() {
		return program, nil
	}
	info, err := os.Stat(program)
	switch {
	case err != nil:
		return "", err
	case info.Mode()&0o005 == 0o005:
	case !within(program, t.data):
		return "", fmt.Errorf("users may not run %s: run `chmod -R o+rX %s`", program, packageOf(program))
	default: // It was installed under a strict umask.
		err = filepath.Walk(packageOf(program), func(path string, info fs.FileInfo, err error) error {
			if err != nil || info.Mode()&fs.ModeSymlink != 0 {
				return err
			}
			return os.Chmod(path, info.Mode()|info.Mode()>>6&0o005)
		})
	}
	return program, errors.Join(err, t.open(program))
}

// open lets users pass through the data folder to a path, and says what else is in the way.
// With mounts there is no need: each user is shown what is theirs.
func (t *Team) open(path string) error {
	if t.Solo() || t.plan.Mounts {
		return nil
	}
	for dir := closedAncestor(path); dir != ""; dir = closedAncestor(path) {
		if !within(dir, t.data) {
			return fmt.Errorf("users cannot pass through %s, and this machine allows no mount namespace to lead them around it: "+
				"run `chmod o+x %[1]s`, or keep Hangar, its runtime and HANGAR_DATA_DIR elsewhere", dir)
		}
		if err := os.Chmod(dir, 0o711); err != nil {
			return err
		}
		if closedAncestor(path) == dir {
			return fmt.Errorf("%s keeps no permissions: set HANGAR_DATA_DIR to a folder on a local disk", dir)
		}
	}
	// A backup may have brought these back with wider permissions.
	for name, mode := range map[string]fs.FileMode{"secret": 0o600, "bucket": 0o700} {
		if err := os.Chmod(filepath.Join(t.data, name), mode); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// closedAncestor returns the outermost folder above a path that a stranger cannot pass through, or "".
func closedAncestor(path string) string {
	for _, dir := range ancestors(path) {
		if info, err := os.Stat(dir); err != nil || info.Mode()&0o001 == 0 {
			return dir
		}
	}
	return ""
}

// ancestors lists the folders above a path, from the outermost, without the root.
func ancestors(path string) (dirs []string) {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
	}
	slices.Reverse(dirs)
	return dirs
}

// Users lists the users who have a folder here.
func (t *Team) Users() (ids []int64) {
	entries, _ := os.ReadDir(t.dir) // Then there are none.
	for _, entry := range entries {
		if id, err := strconv.ParseInt(entry.Name(), 10, 64); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

func (t *Team) folder(id int64) string { return filepath.Join(t.dir, strconv.FormatInt(id, 10)) }

// lookup returns a variable's value in an environment.
func lookup(environ []string, name string) string {
	for _, entry := range slices.Backward(environ) {
		if key, value, _ := strings.Cut(entry, "="); strings.EqualFold(key, name) {
			return value
		}
	}
	return ""
}
