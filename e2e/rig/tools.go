// Package rig runs the real parts for tests, the demo and the benchmarks: the Copilot runtime and CLI, Azurite
// and the hangar binary, each on a scratch machine that talks only to the stand-in for GitHub.
//
// It imports no package of the product, so any package's tests can use it.
package rig

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/require"
)

// T is the part of testing.TB that the rig needs. Programs get one from Main.
type T interface {
	Helper()
	Context() context.Context
	Cleanup(func())
	TempDir() string
	Logf(format string, args ...any)
	Errorf(format string, args ...any)
	Failed() bool
	FailNow()
}

// Root returns the top folder of the repository.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Runtime returns the path of the pinned native Copilot runtime.
func Runtime(t T) string {
	t.Helper()
	return tool(t, "@github/copilot-sdk-"+platform(), "prebuilds", platform(), executable("copilot-runtime"))
}

// CLI returns the path of the pinned full Copilot CLI.
func CLI(t T) string {
	t.Helper()
	return tool(t, "@github/copilot-"+platform(), executable("copilot"))
}

func tool(t T, parts ...string) string {
	t.Helper()
	path := filepath.Join(Root(), "node_modules", filepath.Join(parts...))
	require.FileExists(t, path, "a test tool is missing: run make test, which installs it")
	return path
}

// platform is npm's name for this system.
func platform() string {
	return strings.NewReplacer("windows", "win32", "amd64", "x64").Replace(runtime.GOOS + "-" + runtime.GOARCH)
}

func executable(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// Hangar returns the path of the hangar binary, built from the working tree.
func Hangar(t T) string {
	t.Helper()
	return Build(t, "cmd/hangar")
}

// built remembers the commands that this process has built. It is the one piece of state that tests share.
var built sync.Map

// Build builds one of the repository's commands into bin, and returns its path. Go leaves a binary that is up to
// date alone, so all the packages of a test run share one link step.
func Build(t T, command string) string {
	t.Helper()
	build, _ := built.LoadOrStore(command, sync.OnceValues(func() (string, error) { return build(command) }))
	path, err := build.(func() (string, error))()
	require.NoError(t, err)
	return path
}

func build(command string) (string, error) {
	dir, flag, cgo := "bin", "-race=false", "CGO_ENABLED=0"
	// Tests that run under the race detector start programs that do too.
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		dir, flag, cgo = "bin/race", "-race", "CGO_ENABLED=1"
	}
	path := filepath.Join(Root(), dir, executable(filepath.Base(command)))
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return "", err
	}
	// Each package's tests are a process of their own, and none may start a half-written binary.
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()

	cmd := exec.Command("go", "build", "-buildvcs=false", flag, "-o", path, "./"+command)
	cmd.Dir = Root()
	cmd.Env = append(os.Environ(), cgo)
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build %s: %w\n%s", command, err, output)
	}
	return path, nil
}
