package worker

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

// JanitorCommand is the hidden command of this program that calls Janitor with its arguments.
const JanitorCommand = "janitor"

// Janitor waits until the worker that holds the other end of its input has gone, however it went, and then
// kills what the worker's runtimes left running. The runtimes get a moment to finish their logs.
// The arguments are the worker's mark and, on a team, the folder of its users.
func Janitor(input io.Reader, args []string) {
	_, _ = io.Copy(io.Discard, input) // An error means the same as the end.
	sandbox.Mark(args[0]).Sweep(time.Second)
	for _, users := range args[1:] {
		sandbox.SweepAbandoned(users)
	}
}

func (w *Worker) startJanitor() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	argv := []string{self, JanitorCommand, string(w.mark)}
	if w.team != nil && !w.team.Solo() {
		argv = append(argv, w.team.Dir())
	}
	command := janitorCommand(argv...)
	input, err := command.StdinPipe()
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return fmt.Errorf("starting the process that cleans up after a crash: %w", err)
	}
	// Until Close, this keeps the pipe from being collected and so closed.
	w.dismissJanitor = func() {
		_ = input.Close()
		_ = command.Wait()
	}
	return nil
}
