package config

import (
	"cmp"
	"context"
	"net/url"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hangar-project/hangar/internal/origin"
)

// The variables that reach the runtime, and so the agent's shell. The patterns are those of path.Match.
const (
	everyonesVariables = `PATH LANG LANGUAGE LC_* TZ TERM COLORTERM SHELL
		HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY
		SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS CURL_CA_BUNDLE REQUESTS_CA_BUNDLE GIT_SSL_CAINFO
		COPILOT_API_URL COPILOT_DEBUG_GITHUB_API_URL COPILOT_MODEL COPILOT_OFFLINE COPILOT_AUTO_UPDATE
		COPILOT_GH_HOST GH_HOST
		SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS PROGRAMDATA PROGRAMFILES* PROGRAMW6432
		COMMONPROGRAMFILES* PSMODULEPATH PROCESSOR_ARCHITECTURE NUMBER_OF_PROCESSORS`

	// These lead to the operator's own files, keys and desktop.
	ownersVariables = `HOME USER LOGNAME TMPDIR TEMP TMP XDG_* GH_CONFIG_DIR
		USERPROFILE USERNAME USERDOMAIN HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA
		SSH_AUTH_SOCK SSH_AGENT_PID DBUS_SESSION_BUS_ADDRESS GNOME_KEYRING_CONTROL DISPLAY WAYLAND_DISPLAY XAUTHORITY`
)

// RuntimeEnv returns the environment of a Copilot runtime, sorted. It never holds a secret of ours, a GitHub
// token or the Provider, which go in each session's configuration. In team mode it also lacks a home and a
// temporary folder: the worker adds each user's own.
func (s *Server) RuntimeEnv() []string {
	patterns := strings.Fields(everyonesVariables)
	var environ []string
	if !s.Team {
		patterns = append(patterns, strings.Fields(ownersVariables)...)
		environ = append(environ, "COPILOT_HOME="+s.CopilotHome)
	}
	for name, value := range s.env {
		allowed := slices.ContainsFunc(patterns, func(pattern string) bool {
			ok, _ := path.Match(pattern, strings.ToUpper(name))
			return ok
		})
		if allowed && value != "" {
			environ = append(environ, name+"="+value)
		}
	}
	slices.Sort(environ)
	return environ
}

// followGitHub points gh and the runtime at an Enterprise server. Left alone, the runtime would show that server's
// tokens to github.com, and gh would hand out github.com's. A stand-in on loopback has variables of its own.
func (e env) followGitHub(serverURL string) {
	if server, err := url.Parse(serverURL); err == nil && serverURL != publicGitHub && !origin.Loopback(server.Hostname()) {
		e["GH_HOST"] = cmp.Or(e["GH_HOST"], server.Host)
	}
}

// EnvToken returns the GitHub token that the Copilot CLI would take from the environment, or "".
// It belongs to the operator, so it is always "" in team mode.
func (s *Server) EnvToken() string {
	if s.Team {
		return ""
	}
	return s.env.first("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")
}

// MachineToken returns EnvToken, or else the token of gh's login, or "". It may run gh, so call it late.
func (s *Server) MachineToken(ctx context.Context) string {
	if token := s.EnvToken(); token != "" || s.Team {
		return token
	}
	return s.env.ghToken(ctx)
}

// ghToken asks the GitHub CLI for its token. A gh that is missing or signed out gives "".
func (e env) ghToken(ctx context.Context) string {
	// A locked keyring makes gh wait for a person.
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	gh := e.lookPath("gh")
	if gh == "" {
		return ""
	}
	cmd := exec.CommandContext(ctx, gh, "auth", "token")
	cmd.WaitDelay = time.Second
	for name, value := range e {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

// lookPath searches this environment's PATH, where exec.LookPath alone would search the process's.
func (e env) lookPath(program string) string {
	for _, dir := range filepath.SplitList(e["PATH"]) {
		if found, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(dir) {
			return found
		}
	}
	return ""
}
