package cli

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hangar-project/hangar/internal/ask"
	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

func askCommand(app *App) *cobra.Command {
	var (
		server, mode string
		asJSON       bool
		turn         ask.Turn
	)
	modes := []string{string(protocol.ModeAsk), string(protocol.ModePlan), string(protocol.ModeAutopilot), string(protocol.ModeFleet)}
	command := &cobra.Command{
		Use:   "ask --server URL [flags] PROMPT",
		Short: "Run one turn on a server and print the answer",
		Long: "Runs one turn on a server. The answer streams to standard output, and tool calls to standard error.\n" +
			"A tool that needs approval is put to you on a terminal, and denied anywhere else, unless --allow-all is given.",
		Args: cobra.MinimumNArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			if mode != "" && !slices.Contains(modes, mode) {
				return Usagef("--mode is %q, and must be ask, plan, autopilot or fleet", mode)
			}
			target, err := config.LoadClient(app.Environ(), server)
			if err != nil {
				return err
			}
			turn.Prompt, turn.Options.Mode, turn.Progress = strings.Join(args, " "), protocol.Mode(mode), app.Stderr
			if !asJSON {
				turn.Answer = app.Stdout
			}
			if _, ok := terminalWidth(app.Stdin); ok {
				turn.Keyboard = bufio.NewReader(app.Stdin)
			}
			result, err := ask.Run(c.Context(), client.New(target.Server, target.Token), turn)
			if err != nil {
				return err
			}
			if asJSON {
				text, err := transcript.PrintableJSON(result)
				if err != nil {
					return err
				}
				fmt.Fprintln(app.Stdout, text)
			}
			return target.Remember()
		},
	}
	flags := command.Flags()
	flags.StringVar(&server, "server", "", "the server's address (default: $SYNC_REMOTE_URL, or the last one used)")
	flags.StringVar(&turn.Session, "session", "", "continue the session with this id, or unique start of one")
	flags.StringVar(&turn.Options.Model, "model", "", "the model to use")
	flags.StringVar(&turn.Options.Effort, "effort", "", "the model's reasoning effort, such as low, medium or high")
	flags.StringVar(&turn.Options.Cwd, "cwd", "", "the working directory, on the server")
	flags.StringVar(&mode, "mode", "", "ask, plan, autopilot or fleet")
	flags.BoolVar(&turn.AllowAll, "allow-all", false, "allow every tool call of this turn")
	flags.BoolVar(&asJSON, "json", false, `print {"session","answer"} at the end`)
	_ = command.RegisterFlagCompletionFunc("mode", cobra.FixedCompletions(modes, cobra.ShellCompDirectiveNoFileComp)) // The flag exists.
	return command
}
