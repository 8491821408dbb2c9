package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// LaunchCommand is the hidden command of this program that calls Confine with its arguments.
const LaunchCommand = "sandbox"

var errOwnUse = errors.New("this command is for the worker's own use")

// plan says how a program is confined. It travels on a command line, so it holds no secret.
type plan struct {
	// Self is this program.
	Self string
	// Dir is entered only once the privileges are gone, since a link may have been planted on the way to it.
	Dir string

	// UID is also the gid. Zero keeps the worker's own.
	UID int
	// Mounts and PIDs ask for those namespaces. PIDs needs Mounts, for a /proc of its own.
	Mounts, PIDs, Landlock bool

	// Own may be written, and Tools read, wherever they are. Hidden may be neither. They hold no links.
	Own, Tools, Hidden []string
	// Over maps a path to what is mounted in its place.
	Over map[string]string

	Processes, Memory, FileSize uint64
}

// command returns the command line that runs argv in dir, confined.
func (p plan) command(dir string, argv []string) []string {
	p.Dir = dir
	encoded, _ := json.Marshal(p) // Strings and numbers always encode.
	return append([]string{p.Self, LaunchCommand, string(encoded)}, argv...)
}

const disarmed = "HANGAR_ENV_"

// disarm renames variables until the privileges are gone. One such as LD_PRELOAD would run its code as root.
func disarm(env []string) []string {
	safe := make([]string, len(env))
	for i, entry := range env {
		safe[i] = fmt.Sprintf("%s%06d=%s", disarmed, i, entry)
	}
	return safe
}

// packageOf returns what a runtime needs beside its program: the npm packages around it, or else nothing.
// The folder of a lone program may hold anything, so it is not shown.
func packageOf(program string) string {
	if before, _, ok := strings.Cut(program, "/node_modules/"); ok {
		return before + "/node_modules"
	}
	if prebuilds := filepath.Dir(filepath.Dir(program)); filepath.Base(prebuilds) == "prebuilds" {
		return filepath.Dir(prebuilds)
	}
	return program
}
