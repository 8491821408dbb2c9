package worker

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

// JanitorCommand is the hidden command of this program that calls Janitor with its one argument.
const JanitorCommand = "janitor"

// Janitor waits until the worker that holds the other end of its input has gone, however it went, and then
// kills what the worker's runtimes left running. The runtimes get a moment to finish their logs.
func Janitor(input io.Reader, mark string) {
	_, _ = io.Copy(io.Discard, input) // An error means the same as the end.
	sandbox.Mark(mark).Sweep(time.Second)
}

func (w *Worker) startJanitor() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	command := janitorCommand(self, JanitorCommand, string(w.mark))
	input, err := command.StdinPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return fmt.Errorf("starting the process that cleans up after a crash: %w", err)
	}
	// Close sweeps by itself. Until then, this keeps the pipe from being collected and so closed.
	context.AfterFunc(w.ctx, func() {
		_ = input.Close()
		_ = command.Wait()
	})
	return nil
}
