// Package imports_test guards the rules of docs/architecture.md about which package may use what.
package imports_test

import (
	"fmt"
	"os"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"
)

// walls say what the packages in a folder never reach, even through other packages.
var walls = []struct {
	folder string
	never  []string
	why    string
}{
	{"functions", []string{"worker"}, "functions run without a worker"},
	{"worker", []string{"functions", "internal/store", "internal/bucket"}, "a worker holds no storage credentials"},
	{"cmd", []string{"e2e", "testing"}, "test code is not shipped"},
}

// leaves say which of our packages a package may import.
var leaves = map[string][]string{
	"internal/protocol":   {},
	"internal/transcript": {"internal/protocol", "internal/display"},
	"internal/display":    {},
	"e2e/fakehub":         {},
	"e2e/homes":           {},
	"e2e/rig":             {"e2e/fakehub"},
}

// homes say where in the product each heavy dependency may be imported.
var homes = map[string][]string{
	"github.com/github/copilot-sdk": {"worker/internal/agent"},
	"github.com/Azure":              {"internal/bucket/azure"},
	"github.com/aws":                {"cmd/hangar-lambda"},
	"github.com/golang-jwt":         {"internal/auth"},
	"golang.org/x/oauth2":           {"internal/github"},
	"github.com/SherClockHolmes":    {"internal/push"},
	"charm.land":                    {"internal/tui"},
	"github.com/spf13/cobra":        {"internal/cli", "cmd"},
	// One for each database: the CLI's, the index and the state of sync.
	"modernc.org/sqlite": {"internal/home", "internal/library", "internal/replica"},
}

var readsEnvironment = []string{"Getenv", "LookupEnv", "Environ", "ExpandEnv", "UserHomeDir", "UserCacheDir", "UserConfigDir"}

func (s source) breaches() []string {
	var found []string
	for pkg := range s.imports {
		found = append(found, s.breachedWalls(pkg)...)
		for _, imported := range s.imports[pkg] {
			_, ours := s.imports[imported]
			if allowed, isLeaf := leaves[pkg]; isLeaf && ours && !slices.Contains(allowed, imported) {
				found = append(found, fmt.Sprintf("%s imports %s: of our packages it may import only %v", pkg, imported, allowed))
			}
			for dependency, folders := range homes {
				if within(imported, dependency) && !within(pkg, folders...) && !within(pkg, "e2e") {
					found = append(found, fmt.Sprintf("%s imports %s, which belongs in %v", pkg, imported, folders))
				}
			}
		}
		for _, name := range s.fromOS[pkg] {
			if slices.Contains(readsEnvironment, name) && !within(pkg, "cmd", "internal/config", "e2e", "scripts") {
				found = append(found, fmt.Sprintf("%s calls os.%s: only cmd and config read the environment", pkg, name))
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func (s source) breachedWalls(pkg string) (found []string) {
	for reached, chain := range s.reach(pkg) {
		for _, wall := range walls {
			if within(pkg, wall.folder) && within(reached, wall.never...) {
				found = append(found, chain+": "+wall.why)
			}
		}
	}
	return found
}

func TestTheRepositoryKeepsTheRules(t *testing.T) {
	s := read(t, os.DirFS("../.."))
	require.Contains(t, s.reach("cmd/hangar"), "internal/cli", "the source was not found")
	for _, breach := range s.breaches() {
		t.Error(breach)
	}
}

func TestEachKindOfBreachIsFound(t *testing.T) {
	importing := func(path string) *fstest.MapFile {
		return &fstest.MapFile{Data: fmt.Appendf(nil, "package p; import _ %q", path)}
	}
	s := read(t, fstest.MapFS{
		"cmd/hangar/main.go":             importing(module + "e2e/fakehub"),
		"functions/boot.go":              importing(module + "worker"),
		"worker/worker.go":               importing(module + "internal/replica"),
		"worker/worker_test.go":          importing(module + "functions"),
		"internal/replica/push.go":       importing(module + "internal/bucket/disk"),
		"internal/transcript/log.go":     importing(module + "internal/home"),
		"internal/cli/ask_windows.go":    importing("github.com/github/copilot-sdk/go"),
		"worker/internal/agent/agent.go": importing("github.com/github/copilot-sdk/go"),
		"internal/home/home.go":          {Data: []byte(`package p; import "os"; var dir = os.Getenv("HOME")`)},
		"internal/config/config.go":      {Data: []byte(`package p; import "os"; var dir = os.Getenv("HOME")`)},
	})
	require.Equal(t, []string{
		"cmd/hangar -> e2e/fakehub: test code is not shipped",
		"functions -> worker: functions run without a worker",
		"internal/cli imports github.com/github/copilot-sdk/go, which belongs in [worker/internal/agent]",
		"internal/home calls os.Getenv: only cmd and config read the environment",
		"internal/transcript imports internal/home: of our packages it may import only [internal/protocol internal/display]",
		"worker -> internal/replica -> internal/bucket/disk: a worker holds no storage credentials",
	}, s.breaches())
}
