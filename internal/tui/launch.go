package tui

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/protocol"
)

func findCopilot() (string, error) {
	program, err := exec.LookPath("copilot")
	if err != nil {
		return "", protocol.Errorf(protocol.CodeNotFound, "There is no copilot on your PATH. Install the GitHub Copilot CLI with: npm install -g @github/copilot")
	}
	return program, nil
}

func (m *model) startNew() tea.Cmd { return m.start(".") }

// start ends the picker with a launch. All that can be checked is checked first, while an error can still be shown.
func (m *model) start(dir string, args ...string) tea.Cmd {
	return m.task.start(m.ctx, func(context.Context) finish {
		program, err := findCopilot()
		if err == nil {
			dir, err = m.directory(dir)
		}
		return m.unless(err, func() tea.Cmd {
			m.launch = &Launch{Program: program, Args: args, Dir: dir}
			return tea.Quit
		})
	})
}

// directory returns the absolute path of a directory that exists. It may start with ~.
func (m *model) directory(path string) (string, error) {
	if rest, ok := strings.CutPrefix(path, "~"); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
		path = filepath.Join(cmp.Or(m.env.Getenv("HOME"), m.env.Getenv("USERPROFILE")), rest)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", protocol.Errorf(protocol.CodeNotFound, "There is no directory %q.", path)
	}
	return filepath.Abs(path)
}

func (m *model) resume(session protocol.Summary) tea.Cmd {
	m.announce(session)
	return m.task.start(m.ctx, func(ctx context.Context) finish {
		holders, err := m.prepare(ctx, session)
		next := m.resumeInPlace(session)
		return m.unless(err, func() tea.Cmd {
			if m.notice = (notice{}); len(holders) == 0 {
				return next()
			}
			m.dialog = &confirm{
				title: "This session is live", verb: "resume anyway", yes: next,
				text: fmt.Sprintf("It is open in process %d. A second writer would fork its history. "+
					"Close it there first, or cancel and press v to follow it.", holders[0]),
			}
			return nil
		})
	})
}

func (m *model) announce(session protocol.Summary) {
	if session.Remote {
		m.say("Downloading… Esc stops.")
	}
}

// prepare gets a session ready to resume, and returns the processes that hold it now: the list may be behind.
func (m *model) prepare(ctx context.Context, session protocol.Summary) ([]int, error) {
	if _, err := findCopilot(); err != nil {
		return nil, err
	}
	if err := m.download(ctx, session); err != nil {
		return nil, err
	}
	folder, err := m.Library.Home().Open(session.ID)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	return folder.Holders()
}

// resumeInPlace looks for the session's directory. The finish resumes there, or asks for another.
func (m *model) resumeInPlace(session protocol.Summary) finish {
	start := func(dir string) tea.Cmd { return m.start(dir, "--resume="+session.ID) }
	dir, problem := cmp.Or(session.Cwd, "."), "is a path from another operating system"
	if session.Cwd == "" || filepath.IsAbs(dir) {
		if _, err := m.directory(dir); err == nil {
			return func() tea.Cmd { return start(dir) }
		}
		problem = "does not exist on this machine"
	}
	here, _ := os.Getwd() // without one, the user types a path
	return func() tea.Cmd {
		m.dialog = &prompt{
			title: "Resume in another directory?", verb: "resume here", submit: start,
			text:  fmt.Sprintf("The session's directory, %s, %s.", display.Line(dir), problem),
			field: newInput("> ", display.Line(here)),
		}
		return nil
	}
}
