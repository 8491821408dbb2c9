package chat

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
)

func (w world) ask(args ...string) rig.Result {
	return w.Hangar(append([]string{"ask", "--server", w.server.URL}, args...)...)
}

func TestAskRunsATurnAndContinuesASession(t *testing.T) {
	w := serve(t)
	var first struct{ Session, Answer string }
	require.NoError(t, json.Unmarshal([]byte(w.ask("--json", "<<stream 100 1>>").Stdout), &first))
	assert.Equal(t, fakehub.Streamed(100), first.Answer)

	second := w.ask("--session", first.Session[:8], "--model", "claude-opus-4.6", "<<recall w99>><<say  \x1b[2J>><<model>>")
	assert.Equal(t, 0, second.Code, second.Stderr)
	assert.Regexp(t, `^recalled=true .*model=claude-opus-4.6\n$`, second.Stdout)
	assert.NotContains(t, second.Stdout, "\x1b")
}

func TestAskDeniesToolsUnlessToldOtherwise(t *testing.T) {
	w := serve(t)
	made := filepath.Join(w.Work, "made")
	assert.Contains(t, w.ask("--cwd", w.Work, bash("touch made")).Stderr, "--allow-all")
	assert.NoFileExists(t, made)
	assert.Equal(t, 0, w.ask("--cwd", w.Work, "--allow-all", bash("touch made")).Code)
	assert.FileExists(t, made)
}

func TestAskFailsWithTheCause(t *testing.T) {
	w := serve(t)
	for _, c := range []struct {
		args  []string
		code  int
		words string
	}{
		{[]string{"<<fail 429>>"}, 1, "too many requests"},
		{[]string{"--session", "absent", "hello"}, 1, "absent"},
		{[]string{"--cwd", "/no/such/place", "hello"}, 1, "/no/such/place"},
		{[]string{"--mode", "yolo", "hello"}, 2, "autopilot"},
	} {
		result := w.ask(c.args...)
		assert.Equal(t, c.code, result.Code, c.args)
		assert.Contains(t, result.Stderr, c.words)
		assert.Empty(t, result.Stdout)
	}
}

func TestWithoutALoginTheUserIsToldHowToGetAModel(t *testing.T) {
	w := serve(t, "GH_TOKEN=")
	assert.Contains(t, w.ask("hello").Stderr, "COPILOT_PROVIDER_BASE_URL")

	w.Setenv(w.hub.ProviderEnv()...)
	w.server.Restart()
	assert.Equal(t, "local\n", w.ask("<<say local>>").Stdout)
}

func TestAnAccountWithoutCopilotIsToldSo(t *testing.T) {
	w := serve(t)
	w.hub.SetSubscription("alice", false)
	assert.Contains(t, w.ask("hello").Stderr, "no Copilot subscription")
}

func TestTheRuntimeIsInstalledOnceThroughNpm(t *testing.T) {
	t.Parallel()
	m := rig.NewMachine(t, rig.Hub(t))
	// The package comes from npm's cache, which `npm ci` has filled.
	home, err := os.UserHomeDir()
	require.NoError(t, err)
	m.Setenv("COPILOT_CLI_PATH=", "npm_config_cache="+filepath.Join(home, ".npm"), "npm_config_prefer_offline=true")
	w := world{Machine: m, server: m.Serve()}
	assert.Equal(t, "installed\n", w.ask("<<say installed>>").Stdout)
	assert.Contains(t, w.server.Output(), "Installed the Copilot runtime")

	w.server.Restart()
	assert.Equal(t, "again\n", w.ask("<<say again>>").Stdout)
	assert.NotContains(t, w.server.Output(), "Installing")
}

func TestWithoutNpmTheCLIOnPathIsUsedOrNamed(t *testing.T) {
	bin := t.TempDir()
	w := serve(t, "COPILOT_CLI_PATH=", "PATH="+bin)
	assert.Contains(t, w.ask("hello").Stderr, "install Node.js")

	require.NoError(t, os.Symlink(rig.CLI(t), filepath.Join(bin, "copilot")))
	assert.Equal(t, "found\n", w.ask("<<say found>>").Stdout)
}
