package agent

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// RuntimeVersion is the release of GitHub's native runtime that goes with the SDK in go.mod.
const RuntimeVersion = "1.0.34"

// Locate returns the program to run as the runtime: the one that the operator named; else the pinned one,
// which it installs under dataDir the first time; else the Copilot CLI on PATH.
// It calls progress every few seconds while it installs.
func Locate(ctx context.Context, named, dataDir string, progress func(string)) (string, error) {
	if named != "" {
		path, err := exec.LookPath(named)
		if err != nil {
			return "", fmt.Errorf("COPILOT_CLI_PATH does not name a program: %w", err)
		}
		return filepath.Abs(path)
	}
	dir := filepath.Join(dataDir, "runtime", RuntimeVersion)
	if _, err := os.Stat(programIn(dir)); err == nil {
		return programIn(dir), nil
	}
	installErr := install(ctx, dir, progress)
	if installErr == nil {
		return programIn(dir), nil
	}
	if path, err := exec.LookPath("copilot"); err == nil {
		progress(fmt.Sprintf("Using %s, because the pinned runtime could not be installed: %v", path, installErr))
		return path, nil
	}
	if errors.Is(installErr, exec.ErrNotFound) {
		return "", errors.New("there is no Copilot runtime: install Node.js, whose npm Hangar uses to fetch one, " +
			"or install the Copilot CLI, or set COPILOT_CLI_PATH")
	}
	return "", fmt.Errorf("the Copilot runtime could not be installed: %w", installErr)
}

// install fills a temporary folder and renames it, so that dir is never half there.
func install(ctx context.Context, dir string, progress func(string)) error {
	npm, err := exec.LookPath("npm")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(dir), ".installing-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)

	command := exec.CommandContext(ctx, npm, "install", "--prefix", ".", "--ignore-scripts", "--no-save", "--no-audit", "--no-fund",
		"--loglevel=error", "@github/"+packageName()+"@"+RuntimeVersion)
	command.Dir = staging
	done := make(chan error, 1)
	go func() {
		output, err := command.CombinedOutput()
		if err != nil {
			err = fmt.Errorf("npm install: %w: %s", err, strings.TrimSpace(string(output)))
		}
		done <- err
	}()
	for started := time.Now(); ; {
		progress(fmt.Sprintf("Installing the Copilot runtime %s with npm, once (%.0f s)…", RuntimeVersion, time.Since(started).Seconds()))
		select {
		case <-time.After(3 * time.Second):
		case err := <-done:
			if err != nil {
				return err
			}
			// The rename fails if another Hangar finished first, which is as good.
			renameErr := os.Rename(staging, dir)
			if _, err := os.Stat(programIn(dir)); err != nil {
				return errors.Join(renameErr, err)
			}
			progress("Installed the Copilot runtime.")
			return nil
		}
	}
}

func programIn(dir string) string {
	name := "copilot-runtime"
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	return filepath.Join(dir, "node_modules", "@github", packageName(), "prebuilds", platform(), name)
}

func packageName() string { return "copilot-sdk-" + platform() }

// platform is this machine in Node's words.
func platform() string {
	return strings.NewReplacer("windows", "win32", "amd64", "x64").Replace(runtime.GOOS + "-" + runtime.GOARCH)
}
