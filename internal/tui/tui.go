// Package tui is the terminal picker: a list of sessions, a preview and a transcript viewer.
//
// Nothing on the UI goroutine touches the disk. Work runs in commands, and each returns a finish that applies
// its result. Text from a session reaches the screen only through theme.line or theme.text.
package tui

import (
	"context"
	"io"
	"regexp"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"

	"github.com/hangar-project/hangar/internal/library"
)

// framesPerSecond is Bubble Tea's highest rate. At its default of 60, a key could wait 16 ms for a frame.
const framesPerSecond = 120

// Options are what the picker shows, and the terminal that it runs in.
type Options struct {
	Library *library.Library
	// Search is the search to start with, and Exclude hides sessions throughout.
	Search  string
	Exclude []*regexp.Regexp
	// Pull brings a session whose summary is Remote onto this disk and into the library. It may be nil.
	Pull func(ctx context.Context, id string) error

	Environ []string
	Input   io.Reader
	Output  io.Writer
}

// Launch is the run of the Copilot CLI that the user chose.
type Launch struct {
	Program string
	Args    []string
	// Dir is an absolute path.
	Dir string
}

// Run shows the picker until the user chooses a session, or leaves, and then the Launch is nil.
// The terminal has been restored when it returns.
func Run(ctx context.Context, opts Options) (*Launch, error) {
	work, stop := context.WithCancel(ctx)
	defer stop()
	m := newModel(work, opts)
	options := []tea.ProgramOption{
		tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithFPS(framesPerSecond),
		tea.WithEnvironment(opts.Environ), tea.WithInput(opts.Input), tea.WithOutput(opts.Output), tea.WithFilter(currentSize(opts.Output)),
	}
	// NO_COLOR counts whatever its value, and Bubble Tea takes only those that parse as true.
	if uv.Environ(opts.Environ).Getenv("NO_COLOR") != "" {
		options = append(options, tea.WithColorProfile(colorprofile.ASCII))
	}
	program := tea.NewProgram(m, options...)
	followResizes(work, program)
	_, err := program.Run()
	return m.launch, err
}
