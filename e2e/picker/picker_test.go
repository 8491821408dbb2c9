// Package picker_test drives the real hangar binary in a terminal.
package picker_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/console"
	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
)

// desk is a machine with some sessions on it.
type desk struct {
	*rig.Machine
	t     *testing.T
	added int
}

func newDesk(t *testing.T) *desk {
	t.Parallel()
	return &desk{Machine: rig.NewMachine(t, rig.Hub(t)), t: t}
}

// session starts a session of one turn that is newer than the earlier ones. Save it after any more turns.
func (d *desk) session(w homes.Workspace) *homes.Session {
	d.added++
	at := time.Date(2026, time.January, 1, d.added, 0, 0, 0, time.UTC)
	return homes.NewSession(uint64(d.added), at, w).Turn("a question", fmt.Sprint("answer", d.added))
}

func (d *desk) save(s *homes.Session) *homes.Session {
	require.NoError(d.t, s.Save(d.CopilotHome))
	return s
}

func (d *desk) add(name string) *homes.Session {
	return d.save(d.session(homes.Workspace{Name: name, Cwd: d.Work}))
}

// hold makes a session live, by a lock in the name of this process.
func (d *desk) hold(s *homes.Session) {
	lock := filepath.Join(d.SessionDir(s.ID), fmt.Sprintf("inuse.%d.lock", os.Getpid()))
	require.NoError(d.t, os.WriteFile(lock, fmt.Append(nil, os.Getpid()), 0o600))
}

func (d *desk) file(s *homes.Session, name string) string {
	text, err := os.ReadFile(filepath.Join(d.SessionDir(s.ID), name))
	require.NoError(d.t, err)
	return string(text)
}

type picker struct{ *console.Terminal }

func (d *desk) open(args ...string) picker {
	p := d.openAt(140, 40, args...)
	p.Until("a list", func(screen string) bool {
		return strings.Contains(screen, "+ New Session") && !strings.Contains(screen, "Loading")
	})
	return p
}

func (d *desk) openAt(columns, rows int, args ...string) picker {
	return picker{console.Start(d.t, d.Command(rig.Hangar(d.t), args...), columns, rows)}
}

func (p picker) matches(pattern string) {
	p.Until(pattern, regexp.MustCompile(pattern).MatchString)
}

func (p picker) selects(title string) {
	p.matches(`▌[^│\n]*` + regexp.QuoteMeta(title))
}

// lists waits until the list has these titles in this order.
func (p picker) lists(titles ...string) {
	p.matches(`(?ms)^│[^│]*` + strings.Join(titles, `.*^│[^│]*`))
}

func (p picker) lacks(text string) {
	p.Until("no "+text, func(screen string) bool { return !strings.Contains(screen, text) })
}

// script puts a shell script on the PATH.
func (d *desk) script(name, body string) {
	dir := d.t.TempDir()
	require.NoError(d.t, os.WriteFile(filepath.Join(dir, name+".txt"), []byte(body), 0o600))
	// A program that this process wrote could not be run while a parallel test forks, so another writes it.
	d.Output("sh", "-c", `{ echo '#!/bin/sh'; cat "$0.txt"; } > "$0"; chmod +x "$0"`, filepath.Join(dir, name))
	d.Setenv("PATH=" + dir + string(os.PathListSeparator) + d.Getenv("PATH"))
}

func eventually(t *testing.T, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, rig.Patience, 10*time.Millisecond)
}
