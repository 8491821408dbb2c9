package worker

import (
	"cmp"
	"context"
	"io"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

// The hidden commands of this program that call Confine, Capture and Credential.
const (
	LaunchCommand     = sandbox.LaunchCommand
	CaptureCommand    = sandbox.CaptureCommand
	CredentialCommand = sandbox.CredentialCommand
)

// Confine replaces this process with one of a user's programs, which the arguments describe.
func Confine(args, environ []string) error { return sandbox.Confine(args, environ) }

// Capture saves a workspace's unpushed work, from inside its user's sandbox.
func Capture(ctx context.Context, args, environ []string, out io.Writer) error {
	return sandbox.Capture(ctx, args, environ, out)
}

// Credential answers git or gh, in a user's shell, with the user's GitHub token.
func Credential(ctx context.Context, action string, environ []string, out io.Writer) error {
	return sandbox.Credential(ctx, action, environ, out)
}

func (w *Worker) announceIsolation() {
	layers := cmp.Or(strings.Join(w.team.Layers(), ", "), "none")
	if w.team.Solo() {
		w.Progress("This worker cannot change uid, so it serves only the first user who connects, for good. " +
			"Run it as root on Linux, or add a worker for each user. Isolation: " + layers + ".")
	} else {
		w.Progress("Isolation: " + layers + ".")
	}
}

func (s *socket) isolation(struct{}) (protocol.Isolation, error) {
	switch team := s.user.worker.team; {
	case team == nil:
		return protocol.Isolation{Mode: protocol.IsolationPersonal}, nil
	case team.Solo():
		return protocol.Isolation{Mode: protocol.IsolationOneUser, Layers: team.Layers()}, nil
	default:
		return protocol.Isolation{Mode: protocol.IsolationUsers, Layers: team.Layers()}, nil
	}
}
