package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// furnish gives a team's user an environment, and the few files by which tools know who they are.
func (t *Team) furnish(b *Box) error {
	m, login := b.member, b.tenant.Login
	setup, temp := filepath.Join(m.dir, setupDir), filepath.Join(m.dir, tempDir)
	server, err := url.Parse(t.config.GitHub.ServerURL)
	if err != nil {
		return err
	}
	env := t.config.RuntimeEnv()
	b.env = slices.Concat(b.gateway.hideProxies(env), b.helper, []string{
		"HOME=" + b.Home, "USER=" + login, "LOGNAME=" + login, "TMPDIR=" + temp, "COPILOT_HOME=" + b.Copilot.Dir,
		"PATH=" + setup + string(filepath.ListSeparator) + lookup(env, "PATH"),
		"GIT_CONFIG_SYSTEM=" + filepath.Join(setup, "gitconfig"), "GIT_TERMINAL_PROMPT=0",
		"COPILOT_DISABLE_KEYTAR=1",
	})
	if runtime.GOOS == "windows" {
		b.env = append(b.env, "USERPROFILE="+b.Home, "APPDATA="+b.Home, "LOCALAPPDATA="+b.Home, "TEMP="+temp, "TMP="+temp)
	}
	if b.Provider, err = b.gateway.hideProvider(t.config.Provider); err != nil {
		return err
	}

	// As the system's configuration, this yields to whatever the user sets.
	files := map[string]string{"gitconfig": fmt.Sprintf(
		"[include]\npath = /etc/gitconfig\n[user]\nname = %q\nemail = \"%d+%[1]s@users.noreply.%[3]s\"\n"+
			"[url \"%[4]s/\"]\ninsteadOf = git@%[3]s:\ninsteadOf = ssh://git@%[3]s/\n",
		login, b.tenant.ID, server.Hostname(), server)}
	if t.gh != "" {
		// gh has no credential helper, and a token in the agent's environment would grow old.
		files["gh"] = fmt.Sprintf("#!/bin/sh\ntoken=$(%s %s token) || exit\n"+
			"GH_HOST=${GH_HOST:-%s} GH_TOKEN=$token GH_ENTERPRISE_TOKEN=$token exec %s \"$@\"\n",
			quote(t.plan.Self), CredentialCommand, server.Host, quote(t.gh))
	}
	var errs []error
	if m.plan.Mounts {
		mounted := filepath.Join(m.dir, mountedTempDir)
		errs = append(errs, os.Mkdir(mounted, 0o700), os.Chmod(mounted, fs.ModeSticky|0o777))
		m.plan.Over = map[string]string{"/tmp": mounted}
		// ssh and others refuse a uid that has no name.
		for name, entry := range map[string]string{
			"passwd": fmt.Sprintf("%s:x:%d:%[2]d::%s:/bin/sh\n", login, m.plan.UID, b.Home),
			"group":  fmt.Sprintf("%s:x:%d:\n", login, m.plan.UID),
		} {
			if system, err := os.ReadFile("/etc/" + name); err == nil {
				files[name], m.plan.Over["/etc/"+name] = string(system)+entry, filepath.Join(setup, name)
			}
		}
	}
	for name, text := range files {
		path := filepath.Join(setup, name)
		errs = append(errs, os.WriteFile(path, []byte(text), 0o600), os.Chmod(path, 0o755))
	}
	m.plan.Tools = append(slices.Clone(m.plan.Tools), setup)
	return errors.Join(append(errs, os.Chmod(setup, 0o755))...)
}

// quote makes one word of a path, for a POSIX shell.
func quote(path string) string {
	return "'" + strings.ReplaceAll(filepath.ToSlash(path), "'", `'\''`) + "'"
}
