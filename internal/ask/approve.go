package ask

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/socket"
)

// answer deals with the approvals and questions that are new.
func (r *run) answer(ctx context.Context, conn *socket.Conn) error {
	respond := func(id string, op protocol.Op, args func() any) error {
		if r.answered[id] {
			return nil
		}
		err := conn.Call(ctx, op, args(), nil)
		// Someone in a browser may have been quicker.
		if refusal, ok := errors.AsType[*protocol.Error](err); err != nil && (!ok || refusal.Code != protocol.CodeConflict) {
			return err
		}
		r.answered[id] = true
		return nil
	}
	var err error
	for _, a := range r.view.Session.Approvals {
		err = cmp.Or(err, respond(a.ID, protocol.OpAnswer, func() any {
			return protocol.AnswerArgs{Session: r.Session, ID: a.ID, Decision: r.decide(ctx, a)}
		}))
	}
	for _, q := range r.view.Session.Questions {
		err = cmp.Or(err, respond(q.ID, protocol.OpReply, func() any {
			return protocol.ReplyArgs{Session: r.Session, ID: q.ID, Reply: r.reply(ctx, q)}
		}))
	}
	return err
}

func (r *run) decide(ctx context.Context, approval protocol.Approval) protocol.Decision {
	if r.AllowAll {
		return protocol.Allow
	}
	if r.Keyboard == nil {
		r.printer.say("Denied, because there is no terminal to ask on and no --allow-all: " + approval.Title)
		return protocol.Deny
	}
	for _, part := range []string{approval.Title, approval.Command, approval.Path, approval.Diff, approval.Detail, approval.Warning} {
		if part != "" {
			r.printer.say(visible(part))
		}
	}
	if r.agrees(ctx, "Allow?") {
		return protocol.Allow
	}
	return protocol.Deny
}

// reply declines what cannot be answered on one line: forms, and everything when there is no terminal.
func (r *run) reply(ctx context.Context, q protocol.Question) protocol.Reply {
	r.printer.say(q.Text)
	switch {
	case r.Keyboard == nil || q.Kind == protocol.QuestionForm:
		r.printer.say("Declined: that needs a browser, or for a plain question a terminal.")
	case q.Kind == protocol.QuestionPlan:
		if r.agrees(ctx, "Carry the plan out?") {
			return protocol.Reply{Mode: protocol.ModeAsk}
		}
	default:
		for i, choice := range q.Choices {
			r.printer.say(fmt.Sprintf("  %d. %s", i+1, choice))
		}
		typed := r.readLine(ctx, "> ")
		if n, err := strconv.Atoi(typed); err == nil && n >= 1 && n <= len(q.Choices) {
			return protocol.Reply{Text: q.Choices[n-1]}
		}
		if typed != "" && q.Freeform {
			return protocol.Reply{Text: typed}
		}
	}
	return protocol.Reply{Declined: true}
}

func (r *run) agrees(ctx context.Context, question string) bool {
	typed := strings.ToLower(r.readLine(ctx, question+" [y/N] "))
	return typed == "y" || typed == "yes"
}

// readLine returns "" if the input or the context ends first.
func (r *run) readLine(ctx context.Context, prompt string) string {
	fmt.Fprint(r.Progress, prompt)
	typed := make(chan string, 1)
	go func() {
		line, _ := r.Keyboard.ReadString('\n')
		typed <- strings.TrimSpace(line)
	}()
	select {
	case line := <-typed:
		return line
	case <-ctx.Done():
		return ""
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
