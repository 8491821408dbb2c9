package config_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hangar-project/hangar/internal/config"
)

func load(t *testing.T, environ ...string) *config.Server {
	cfg, err := config.LoadServer(append([]string{"HOME=" + t.TempDir()}, environ...), "")
	require.NoError(t, err)
	return cfg
}

func withFile(t *testing.T, text string, environ ...string) (*config.Server, error) {
	path := filepath.Join(t.TempDir(), ".env")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return config.LoadServer(append(environ, "HOME=/home/alice"), path)
}

func TestDefaults(t *testing.T) {
	cfg := load(t, "HOME=/home/alice", "BASE_URL=")
	require.NoError(t, cfg.CheckFunctions())
	assert.Equal(t, "127.0.0.1:3000", cfg.Address())
	assert.Equal(t, "/home/alice/.copilot", cfg.CopilotHome)
	assert.Equal(t, 24*time.Hour, cfg.TokenMaxAge)
	assert.Equal(t, "https://api.github.com", cfg.GitHub.APIURL)
	cfg.Listening(&net.TCPAddr{Port: 4321})
	assert.Equal(t, "http://localhost:4321", cfg.BaseURL)
	assert.Equal(t, "https://git.example/api/v3", load(t, "GITHUB_SERVER_URL=https://git.example/").GitHub.APIURL)
}

func TestEveryWrongVariableIsNamed(t *testing.T) {
	wrong := []string{
		"PORT=http", "BASE_URL=https://a.example/hangar", "TOKEN_MAX_AGE_MS=1d", "SESSION_SECRET=hunter2", "HANGAR_TEAM=maybe",
		"ALLOWED_GITHUB_USERS=*", "ALLOWED_GITHUB_ORGS=a/../b", "HANGAR_TRUSTED_PROXIES=all", "GITHUB_REPO=x", "HANGAR_WORKER_URLS=ftp://w",
	}
	_, err := config.LoadServer(wrong, "")
	for _, entry := range wrong {
		name, _, _ := strings.Cut(entry, "=")
		assert.ErrorContains(t, err, name)
	}
	assert.NotContains(t, err.Error(), "hunter2")
}

func TestThePublishedExampleOfASecretIsRefused(t *testing.T) {
	_, err := withFile(t, "HOST=0.0.0.0\nSESSION_SECRET=\"your-random-session-secret-here\"\n")
	assert.ErrorContains(t, err, "SESSION_SECRET is the text of an example")
}

func TestUnsafeCombinationsDoNotStart(t *testing.T) {
	for environ, cause := range map[string]string{
		"HANGAR_TEAM=1 GITHUB_CLIENT_ID=x":     "who may enter",
		"HANGAR_TEAM=1 ALLOWED_GITHUB_USERS=a": "GITHUB_CLIENT_ID",
		"ALLOWED_GITHUB_USERS=a,b":             "--team",
		"ALLOWED_GITHUB_ORGS=acme":             "--team",
		"AZURE_STORAGE_ACCOUNT=x":              "SESSION_SECRET",
	} {
		assert.ErrorContains(t, load(t, strings.Fields(environ)...).CheckFunctions(), cause)
	}
}

func TestAnEnvFileAsPeopleSaveIt(t *testing.T) {
	const clean = "# mine\n\nexport PORT=4000\nHOST=file\nSESSION_SECRET=\"0123456789$ABCDEF\"\nCOPILOT_HOME = ~/work # here\nGITHUB_REPO="
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for _, text := range []string{clean, "\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), utf16} {
		cfg, err := withFile(t, text, "HOST=real")
		require.NoError(t, err)
		assert.NotEmpty(t, cfg.EnvFile)
		assert.Equal(t, []string{"real:4000", "0123456789$ABCDEF", "/home/alice/work"}, []string{cfg.Address(), cfg.Secret, cfg.CopilotHome})
	}
	for _, bad := range []string{"what is this?", "PORT 4000", "A=\"open"} {
		_, err = withFile(t, "PORT=1\n\n"+bad+"\nSESSION_SECRET=canary\n")
		require.ErrorContains(t, err, "line 3", bad)
		assert.NotContains(t, err.Error(), "canary")
	}
}

func TestFirstStartsAgreeOnOnePrivateSecret(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	var group sync.WaitGroup
	var starts [8]*config.Server
	for i := range starts {
		starts[i] = load(t, "HANGAR_DATA_DIR="+dir)
		group.Go(func() { assert.NoError(t, starts[i].EnsureSecret()) })
	}
	group.Wait()
	for _, cfg := range starts {
		assert.Equal(t, starts[0].Secret, cfg.Secret)
	}
	info, err := os.Stat(filepath.Join(dir, "secret"))
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode().Perm())
}

func TestTheRuntimeGetsNoSecret(t *testing.T) {
	cfg := load(t, "HOME=/h", "PATH=/bin", "LC_ALL=C", "https_proxy=p", "SSH_AUTH_SOCK=s", "GH_TOKEN=x", "COPILOT_GITHUB_TOKEN=y",
		"SESSION_SECRET=0123456789abcdef", "AWS_SECRET_ACCESS_KEY=x", "COPILOT_PROVIDER_BASE_URL=u", "COPILOT_PROVIDER_API_KEY=k")
	assert.Equal(t, []string{"COPILOT_HOME=/h/.copilot", "HOME=/h", "LC_ALL=C", "PATH=/bin", "SSH_AUTH_SOCK=s", "https_proxy=p"}, cfg.RuntimeEnv())
	assert.Equal(t, "y", cfg.MachineToken(t.Context()))
	cfg.Team = true
	assert.Equal(t, []string{"LC_ALL=C", "PATH=/bin", "https_proxy=p"}, cfg.RuntimeEnv())
	assert.Empty(t, cfg.MachineToken(t.Context()))
}

func TestTheRuntimeTakesAnEnterprisesTokensToThatEnterprise(t *testing.T) {
	assert.Contains(t, load(t, "GITHUB_SERVER_URL=https://acme.ghe.com").RuntimeEnv(), "GH_HOST=acme.ghe.com")
}

func TestAClientFindsItsServer(t *testing.T) {
	environ := []string{"HOME=" + t.TempDir(), "BASE_URL=https://project.example"}
	_, err := config.LoadClient(environ, "")
	require.ErrorIs(t, err, config.ErrNoServer)
	_, err = config.LoadClient(environ, "http://hangar.example")
	require.ErrorContains(t, err, "plain HTTP")

	used, err := config.LoadClient(environ, "Hangar.example/")
	require.NoError(t, err)
	require.NoError(t, used.Remember())
	for variable, want := range map[string]string{"": "https://hangar.example", "localhost:81": "http://localhost:81"} {
		next, err := config.LoadClient(append(environ, "SYNC_REMOTE_URL="+variable), "")
		require.NoError(t, err)
		assert.Equal(t, want, next.Server)
	}
}

func TestTheLocalKeyGoesOnlyToItsOwnServer(t *testing.T) {
	home := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(home, "gh"), []byte("#!/bin/sh\necho gho_from_gh\n"), 0o700))
	cfg := load(t, "HOME="+home)
	withdraw, err := cfg.PublishLocalKey()
	require.NoError(t, err)
	token := func(server string, environ ...string) string {
		c, err := config.LoadClient(append(environ, "HOME="+home, "PATH="+home), server)
		require.NoError(t, err)
		token, err := c.Token(t.Context())
		require.NoError(t, err)
		return token
	}
	assert.Equal(t, cfg.LocalKey, token("http://127.0.0.1:3000"))
	assert.Equal(t, "gho_env", token("http://127.0.0.1:3000", "GITHUB_TOKEN=gho_env"))
	assert.Equal(t, "gho_from_gh", token("http://127.0.0.1:3001"))
	assert.Equal(t, "gho_from_gh", token("https://hangar.example:3000"))
	withdraw()
	assert.Equal(t, "gho_from_gh", token("http://127.0.0.1:3000"))
}
