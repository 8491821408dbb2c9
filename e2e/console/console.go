// Package console runs a program on a pseudo-terminal, with an emulator at the other end.
package console

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"charm.land/cvt"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
)

// What a terminal sends for some keys.
const (
	Enter     = "\r"
	Tab       = "\t"
	Backspace = "\x7f"
	Delete    = "\x1b[3~"
	Up        = "\x1b[A"
	Down      = "\x1b[B"
	CtrlC     = "\x03"
	CtrlD     = "\x04"
	CtrlU     = "\x15"
	// Esc is in the form that cannot be taken for the start of the next key.
	Esc = "\x1b[27u"
)

// Terminal is a running program and its screen.
type Terminal struct {
	t   rig.T
	cmd *exec.Cmd
	pty *os.File
	// drawn signals output, and ended is closed once all of it has been taken in.
	drawn, ended chan struct{}

	mu       sync.Mutex
	emulator *cvt.Emulator
	output   strings.Builder
}

// Start runs a command in a window of the given size. It is killed when the test ends.
func Start(t rig.T, cmd *exec.Cmd, columns, rows int) *Terminal {
	t.Helper()
	cmd.Env = append([]string{"TERM=xterm-256color", "COLORTERM=truecolor"}, cmd.Env...)
	term := &Terminal{t: t, cmd: cmd, emulator: cvt.NewEmulator(columns, rows), drawn: make(chan struct{}, 1), ended: make(chan struct{})}
	var err error
	term.pty, err = pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)})
	require.NoError(t, err)
	go term.answer()
	go term.read()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // It may have ended.
		_ = cmd.Wait()
		term.pty.Close()
		term.emulator.InputPipe().(io.Closer).Close()
	})
	return term
}

// answer passes on the emulator's replies to queries. It never stops taking them, or the emulator would block.
func (term *Terminal) answer() {
	_, _ = io.Copy(term.pty, term.emulator)
	_, _ = io.Copy(io.Discard, term.emulator)
}

func (term *Terminal) read() {
	defer close(term.ended)
	buffer := make([]byte, 64<<10)
	for {
		n, err := term.pty.Read(buffer)
		term.mu.Lock()
		term.output.Write(buffer[:n])
		_, _ = term.emulator.Write(buffer[:n])
		term.mu.Unlock()
		select {
		case term.drawn <- struct{}{}:
		default:
		}
		if err != nil {
			return
		}
	}
}

// Type sends keys.
func (term *Terminal) Type(keys ...string) {
	term.t.Helper()
	_, err := term.pty.WriteString(strings.Join(keys, ""))
	require.NoError(term.t, err)
}

// Resize changes the window.
func (term *Terminal) Resize(columns, rows int) {
	term.t.Helper()
	term.mu.Lock()
	defer term.mu.Unlock()
	term.emulator.Resize(columns, rows)
	require.NoError(term.t, pty.Setsize(term.pty, &pty.Winsize{Cols: uint16(columns), Rows: uint16(rows)}))
}

// Screen returns the text on the screen.
func (term *Terminal) Screen() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.String()
}

// Cell returns what is at a column and a row.
func (term *Terminal) Cell(x, y int) uv.Cell {
	term.mu.Lock()
	defer term.mu.Unlock()
	return *term.emulator.CellAt(x, y)
}

// Output returns every byte that the program has written.
func (term *Terminal) Output() string {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.output.String()
}

// FullScreen reports whether the program has the alternate screen.
func (term *Terminal) FullScreen() bool {
	term.mu.Lock()
	defer term.mu.Unlock()
	return term.emulator.IsAltScreen()
}

// PID is the id of the process.
func (term *Terminal) PID() int { return term.cmd.Process.Pid }

// Until waits for the screen to pass a test, and returns it.
func (term *Terminal) Until(what string, test func(screen string) bool) string {
	term.t.Helper()
	patience := time.After(rig.Patience)
	for over := false; ; {
		screen := term.Screen()
		if test(screen) {
			return screen
		}
		require.False(term.t, over, "the screen never showed %s:\n%s", what, screen)
		select {
		case <-term.drawn:
		case <-term.ended:
			over = true
		case <-patience:
			over = true
		}
	}
}

// Await waits until all the texts are on the screen, and returns it.
func (term *Terminal) Await(texts ...string) string {
	term.t.Helper()
	return term.Until(strings.Join(texts, " and "), func(screen string) bool {
		for _, text := range texts {
			if !strings.Contains(screen, text) {
				return false
			}
		}
		return true
	})
}

// Wait waits for the program to end, and returns its exit code.
func (term *Terminal) Wait() int {
	term.t.Helper()
	select {
	case <-term.ended:
	case <-time.After(rig.Patience):
		require.FailNow(term.t, "the program did not end", term.Screen())
	}
	err := term.cmd.Wait()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(term.t, err)
	}
	return term.cmd.ProcessState.ExitCode()
}
