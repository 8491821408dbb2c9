package ask

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/socket"
)

// answer decides the approvals that are new.
func (r *run) answer(ctx context.Context, conn *socket.Conn) error {
	for _, approval := range r.view.Session.Approvals {
		if r.answered[approval.ID] {
			continue
		}
		decision, err := r.decide(ctx, approval)
		if err != nil {
			return err
		}
		err = conn.Call(ctx, protocol.OpAnswer, protocol.AnswerArgs{Session: r.Session, ID: approval.ID, Decision: decision}, nil)
		// Someone in a browser may have been quicker.
		if refusal, ok := errors.AsType[*protocol.Error](err); err != nil && (!ok || refusal.Code != protocol.CodeConflict) {
			return err
		}
		r.answered[approval.ID] = true
	}
	return nil
}

func (r *run) decide(ctx context.Context, approval protocol.Approval) (protocol.Decision, error) {
	if r.AllowAll {
		return protocol.Allow, nil
	}
	if r.Keyboard == nil {
		r.printer.say("Denied, because there is no terminal to ask on and no --allow-all: " + approval.Title)
		return protocol.Deny, nil
	}
	for _, part := range []string{approval.Title, approval.Command, approval.Path, approval.Diff, approval.Detail, approval.Warning} {
		if part != "" {
			r.printer.say(visible(part))
		}
	}
	fmt.Fprint(r.Progress, "Allow? [y/N] ")
	typed := make(chan string, 1)
	go func() {
		line, _ := r.Keyboard.ReadString('\n') // No line is a no.
		typed <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-typed:
		if line == "y" || line == "yes" {
			return protocol.Allow, nil
		}
		return protocol.Deny, nil
	case <-ctx.Done():
		return protocol.Deny, ctx.Err()
	}
}

// visible spells out the characters that a terminal would act on or hide. Dropping them, as elsewhere,
// could drop part of the very command that is being allowed.
func visible(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || r == '\n' || r == '\t' {
			shown.WriteRune(r)
		} else {
			fmt.Fprintf(&shown, "<%U>", r)
		}
	}
	return shown.String()
}
