// Package ask runs one turn on a server from a shell, over the socket that browsers use.
package ask

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
	"uuid"

	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/socket"
	"github.com/hangar-project/hangar/internal/transcript"
)

// patience is how long a turn goes on trying to get a lost connection back.
const patience = time.Minute

// Turn describes one turn.
type Turn struct {
	// Session is an id or the start of one. Empty starts a new session.
	Session string
	Prompt  string
	Options protocol.Options
	// AllowAll allows every tool call. Otherwise the user is asked at the Keyboard, or, with none, it is denied.
	AllowAll bool
	Keyboard *bufio.Reader
	// Answer, if set, gets the answer as it streams. Progress gets everything else.
	Answer, Progress io.Writer
}

// Result is a finished turn.
type Result struct {
	Session string `json:"session"`
	Answer  string `json:"answer"`
}

type run struct {
	Turn
	functions *client.Client
	prompt    protocol.Prompt
	// draft is set while the session may not exist yet.
	draft *protocol.Options
	// acknowledged is set once the server has the prompt.
	acknowledged bool
	// began is before the prompt was sent, and sent is the same moment on the server's clock, in Unix milliseconds.
	began    time.Time
	sent     int64
	view     socket.View
	printer  printer
	answered map[string]bool
}

// Run sends the prompt and follows its turn to the end. If ctx ends first, it stops the turn.
func Run(ctx context.Context, functions *client.Client, turn Turn) (Result, error) {
	r := &run{
		Turn: turn, functions: functions, prompt: protocol.Prompt{ID: rand.Text(), Text: turn.Prompt}, began: time.Now(),
		printer: printer{answer: cmp.Or(turn.Answer, io.Discard), progress: turn.Progress, shown: map[string]string{}}, answered: map[string]bool{},
	}
	if r.Session == "" {
		r.Session, r.draft = uuid.NewV4().String(), &turn.Options
	}
	defer r.printer.finish()
	var lost time.Time
	for {
		connected, err := r.connect(ctx)
		if connected {
			lost = time.Now()
		}
		_, refused := errors.AsType[*protocol.Error](err)
		switch {
		case err == nil:
			return Result{Session: r.Session, Answer: r.printer.text.String()}, nil
		case ctx.Err() != nil:
			return Result{}, r.stop()
		case refused && (connected || client.Status(err) < 500), time.Since(lost) > patience:
			return Result{}, err
		case connected:
			r.printer.say("The connection was lost. Trying again…")
		}
		select {
		case <-time.After(500 * time.Millisecond):
		case <-ctx.Done():
		}
	}
}

// connect follows the turn for as long as one connection lasts.
func (r *run) connect(ctx context.Context) (connected bool, err error) {
	conn, err := socket.Dial(ctx, r.functions)
	if err != nil {
		return false, err
	}
	defer conn.Close()
	if !r.acknowledged {
		if err := r.send(ctx, conn); err != nil {
			return true, err
		}
	}
	if err := conn.Call(ctx, protocol.OpWatch, protocol.WatchArgs{Session: r.Session, Cursor: r.view.Cursor}, nil); err != nil {
		return true, err
	}
	for {
		message, err := conn.Next(ctx)
		if err != nil {
			return true, err
		}
		if message.Progress != nil && *message.Progress != "" {
			r.printer.say(*message.Progress)
		}
		if message.Update == nil {
			continue
		}
		if session := message.Update.Session; session != nil && session.Notice != "" && session.Notice != r.view.Session.Notice {
			r.printer.say(session.Notice)
		}
		if r.sent == 0 && message.Update.Now != 0 {
			r.sent = message.Update.Now - time.Since(r.began).Milliseconds()
		}
		r.view.Apply(message.Update)
		if done, err := r.follow(ctx, conn); done || err != nil {
			return true, err
		}
	}
}

func (r *run) send(ctx context.Context, conn *socket.Conn) error {
	if r.draft == nil {
		session := protocol.SessionArgs{Session: r.Session}
		if err := conn.Call(ctx, protocol.OpResolve, session, &session); err != nil {
			return err
		}
		r.Session = session.Session
		if err := conn.Call(ctx, protocol.OpConfigure, protocol.ConfigureArgs{Session: r.Session, Options: r.Options}, nil); err != nil {
			return err
		}
	}
	err := conn.Call(ctx, protocol.OpPrompt, protocol.PromptArgs{Session: r.Session, Prompt: r.prompt, New: r.draft}, nil)
	r.acknowledged = err == nil
	return err
}

// follow shows what is new in the turn, answers what it asks, and reports whether it has ended.
func (r *run) follow(ctx context.Context, conn *socket.Conn) (done bool, err error) {
	session := r.view.Session
	queued := slices.ContainsFunc(session.Queue, func(p protocol.Prompt) bool { return p.ID == r.prompt.ID })
	if queued && (session.Problem != nil || session.Status == protocol.StatusIdle || session.Status == protocol.StatusInterrupted) {
		// Left in the queue, it would run whenever someone next used the session.
		err := conn.Call(ctx, protocol.OpUnqueue, protocol.TargetArgs{Session: r.Session, ID: r.prompt.ID}, nil)
		return true, errors.Join(cmp.Or(session.Problem, protocol.Errorf(protocol.CodeConflict, "The session stopped before the prompt ran.")), err)
	}
	if queued {
		return false, nil
	}
	items, err := r.sincePrompt(ctx, conn)
	if err != nil {
		return false, err
	}
	next := slices.IndexFunc(items, func(item protocol.Item) bool { return item.Kind == protocol.KindUser })
	if next >= 0 {
		items = items[:next]
	}
	r.printer.show(items)
	if next >= 0 || session.Status != protocol.StatusWorking && session.Status != protocol.StatusWaiting {
		// The result is being read, so it belongs in no inbox. If this is lost, a notification is all the harm.
		_ = conn.Call(ctx, protocol.OpLook, protocol.SessionArgs{Session: r.Session}, nil)
		return true, outcome(items, next < 0 && session.Status == protocol.StatusInterrupted, r.Session)
	}
	return false, r.answer(ctx, conn)
}

// sincePrompt returns the items after the prompt's own. A long turn outgrows a snapshot, and is then read back from the log.
func (r *run) sincePrompt(ctx context.Context, conn *socket.Conn) ([]protocol.Item, error) {
	for {
		for i, item := range slices.Backward(r.view.Items) {
			if transcript.IsPrompt(item, r.prompt, r.sent) {
				return r.view.Items[i+1:], nil
			}
		}
		older := func(item protocol.Item) bool { return item.Kind == protocol.KindUser && item.At < r.sent }
		if r.view.Before == "" || slices.ContainsFunc(r.view.Items, older) {
			return nil, protocol.Errorf(protocol.CodeConflict, "The prompt was withdrawn, or its turn rewound.")
		}
		var page protocol.Page
		if err := conn.Call(ctx, protocol.OpHistory, protocol.HistoryArgs{Session: r.Session, Before: r.view.Before}, &page); err != nil {
			return nil, err
		}
		r.view.Items, r.view.Before = append(page.Items, r.view.Items...), page.Before
	}
}

func outcome(items []protocol.Item, interrupted bool, session string) error {
	var last protocol.Item
	if len(items) > 0 {
		last = items[len(items)-1]
	}
	switch {
	case last.Kind == protocol.KindError:
		return &protocol.Error{Message: last.Text}
	case interrupted:
		return protocol.Errorf(protocol.CodeUnavailable, "The turn was interrupted. Continue it with --session %s.", session)
	case last.Status == protocol.ItemInterrupted, transcript.IsStop(last):
		return protocol.Errorf(protocol.CodeConflict, "The turn was stopped.")
	default:
		return nil
	}
}

// stop takes back the prompt, or ends its turn, after Ctrl-C.
func (r *run) stop() error {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	conn, err := socket.Dial(ctx, r.functions)
	if err == nil {
		defer conn.Close()
		if err = conn.Call(ctx, protocol.OpUnqueue, protocol.TargetArgs{Session: r.Session, ID: r.prompt.ID}, nil); err != nil && r.acknowledged {
			err = conn.Call(ctx, protocol.OpStop, protocol.SessionArgs{Session: r.Session}, nil)
		}
	}
	if err != nil && r.acknowledged {
		return fmt.Errorf("the turn could not be stopped, and may still be running in session %s: %w", r.Session, err)
	}
	return errors.New("stopped")
}
