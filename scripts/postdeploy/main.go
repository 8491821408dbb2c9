// Command postdeploy is azd's last step: it offers to upload the deployer's sessions, checks the server, and
// prints its address. azd runs it with the deployment's outputs as variables.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/caarlos0/env/v11"
	"golang.org/x/term"

	"github.com/hangar-project/hangar/internal/cli"
	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/config"
)

const (
	// answerName is where azd's environment keeps the answer.
	answerName = "HANGAR_UPLOAD_SESSIONS"
	// startPatience covers the minutes that Azure takes to honour a new role.
	startPatience = 10 * time.Minute
)

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "postdeploy:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	address := os.Getenv("HANGAR_URL")
	if address == "" {
		return errors.New("HANGAR_URL is unset: run `azd provision`, or `azd env refresh` if another computer did")
	}
	target, err := config.LoadClient(os.Environ(), address)
	if err != nil {
		return err
	}
	if err := awaitStart(ctx, target.Server); err != nil {
		return err
	}
	defer fmt.Printf("\nHangar is at %s\n", target.Server)

	upload, check := []string{"bundle-sessions", "--upload", target.Server}, []string{"doctor", "--server", target.Server}
	if _, err := target.Token(ctx); err != nil {
		// The deployment is sound, and a pipeline has no GitHub account.
		fmt.Printf("To upload your sessions and check the workers, run `gh auth login`, then `azd hooks run postdeploy`.\n")
		return nil
	}
	if wantsUpload(ctx, target.CopilotHome) {
		err = hangar(ctx, upload)
	}
	return errors.Join(err, hangar(ctx, check))
}

func hangar(ctx context.Context, args []string) error {
	world := cli.World{Env: env.ToMap(os.Environ()), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	if cli.Run(ctx, args, world) != 0 {
		return fmt.Errorf("`hangar %s` failed. Mend the cause, then run `azd hooks run postdeploy`", strings.Join(args, " "))
	}
	return nil
}

func awaitStart(ctx context.Context, server string) error {
	functions, deadline := client.New(server, nil), time.Now().Add(startPatience)
	for {
		err := functions.JSON(ctx, http.MethodGet, "/ready", nil, nil)
		switch {
		case err == nil:
			return nil
		case client.Status(err) == http.StatusForbidden:
			return fmt.Errorf("%s refuses this computer, so it cannot be checked from here: see HANGAR_ALLOWED_IPS", server)
		case time.Now().After(deadline):
			return fmt.Errorf("the functions did not start; their log is in Application Insights: %w", err)
		}
		fmt.Printf("Waiting for the functions to start: %v\n", err)
		time.Sleep(10 * time.Second)
	}
}

// wantsUpload asks once. With nobody to ask, nothing leaves the computer.
func wantsUpload(ctx context.Context, copilotHome string) bool {
	if answer := os.Getenv(answerName); answer != "" {
		return isYes(answer)
	}
	if _, err := os.Stat(copilotHome); err != nil || !term.IsTerminal(int(os.Stdin.Fd())) {
		return false
	}
	fmt.Printf("Upload the Copilot sessions in %s to your own account on this server, now and after each deploy? [y/N] ", copilotHome)
	line, err := bufio.NewReader(os.Stdin).ReadString('\n')
	if err != nil {
		return false
	}
	answer := "no"
	if isYes(line) {
		answer = "yes"
	}
	if output, err := exec.CommandContext(ctx, "azd", "env", "set", answerName, answer).CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "The answer could not be saved, so you will be asked again: %v: %s\n", err, output)
	}
	return answer == "yes"
}

func isYes(answer string) bool {
	switch strings.ToLower(strings.TrimSpace(answer)) {
	case "y", "yes", "true", "1":
		return true
	}
	return false
}
