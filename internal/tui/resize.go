package tui

import (
	"context"
	"io"
	"os"
	"os/signal"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"
	"golang.org/x/term"
)

// followResizes listens from before the program runs. Bubble Tea starts to only some time after it has read the size,
// and a window that opens with the picker in it is often resized in between.
func followResizes(ctx context.Context, program *tea.Program) {
	resized := make(chan os.Signal, 1)
	uv.NotifyWinch(resized)
	go func() {
		defer signal.Stop(resized)
		for {
			select {
			case <-resized:
				// currentSize fills it in. RequestWindowSize would race with Bubble Tea's own listener.
				program.Send(tea.WindowSizeMsg{})
			case <-ctx.Done():
				return
			}
		}
	}()
}

// currentSize measures the terminal as each size is delivered, so that their order does not matter.
func currentSize(output io.Writer) func(tea.Model, tea.Msg) tea.Msg {
	return func(_ tea.Model, msg tea.Msg) tea.Msg {
		size, isSize := msg.(tea.WindowSizeMsg)
		file, isFile := output.(*os.File)
		if !isSize || !isFile {
			return msg
		}
		if width, height, err := term.GetSize(int(file.Fd())); err == nil && width > 0 && height > 0 {
			return tea.WindowSizeMsg{Width: width, Height: height}
		}
		if size.Width == 0 {
			return nil
		}
		return size
	}
}
