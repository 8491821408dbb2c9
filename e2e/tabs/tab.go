// Package tabs drives a worker's socket in tests, as a browser does.
package tabs

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"time"
	"uuid"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/socket"
)

// Tab is a socket that does what a browser's does, without the browser.
type Tab struct {
	socket.View
	Conn *socket.Conn

	t rig.T
	// draft is set until the session's first prompt.
	draft *protocol.Options
}

// Client calls a server with a bearer token, such as gho_alice.
func Client(server, token string) *client.Client {
	return client.New(server, func(context.Context) (string, error) { return token, nil })
}

// Connect opens a tab.
func Connect(t rig.T, functions *client.Client) *Tab {
	t.Helper()
	conn, err := socket.Dial(t.Context(), functions)
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return &Tab{Conn: conn, t: t}
}

func (tab *Tab) patience() (context.Context, context.CancelFunc) {
	return context.WithTimeout(tab.t.Context(), time.Minute)
}

// Try makes a request and returns its refusal, if any.
func (tab *Tab) Try(op protocol.Op, args, result any) error {
	ctx, cancel := tab.patience()
	defer cancel()
	return tab.Conn.Call(ctx, op, args, result)
}

// Call makes a request that has to work.
func (tab *Tab) Call(op protocol.Op, args, result any) {
	tab.t.Helper()
	require.NoError(tab.t, tab.Try(op, args, result), op)
}

// NewChat watches a draft.
func (tab *Tab) NewChat(options protocol.Options) *Tab {
	tab.t.Helper()
	tab.draft = &options
	return tab.watch(protocol.WatchArgs{Session: uuid.NewV4().String(), New: tab.draft})
}

// Open watches a session from a fresh snapshot.
func (tab *Tab) Open(session string) *Tab {
	tab.t.Helper()
	tab.draft = nil
	return tab.watch(protocol.WatchArgs{Session: session})
}

// Resume goes on from where another tab had come to.
func (tab *Tab) Resume(from *Tab) *Tab {
	tab.t.Helper()
	tab.View = from.View
	return tab.watch(protocol.WatchArgs{Session: from.Session.ID, Cursor: from.Cursor})
}

func (tab *Tab) watch(args protocol.WatchArgs) *Tab {
	tab.t.Helper()
	tab.Call(protocol.OpWatch, args, nil)
	tab.Session = protocol.Session{}
	return tab.Until("the first update", func() bool { return tab.Session.ID != "" })
}

// Send sends a prompt and returns it once it is acknowledged.
func (tab *Tab) Send(text string) protocol.Prompt {
	tab.t.Helper()
	prompt := protocol.Prompt{ID: rand.Text(), Text: text}
	tab.Call(protocol.OpPrompt, protocol.PromptArgs{Session: tab.Session.ID, Prompt: prompt, New: tab.draft}, nil)
	tab.draft = nil
	return prompt
}

// Ask runs a whole turn and returns the text of its last item.
func (tab *Tab) Ask(text string) string {
	tab.t.Helper()
	tab.Finish(tab.Send(text))
	return tab.Last().Text
}

// Finish waits for the end of a prompt's turn, and of all turns queued behind it.
func (tab *Tab) Finish(prompt protocol.Prompt) {
	tab.t.Helper()
	tab.Until("the end of the turn", func() bool {
		return tab.Session.Status == protocol.StatusIdle && slices.ContainsFunc(tab.Items, func(item protocol.Item) bool { return item.PromptID == prompt.ID })
	})
}

// Do makes a request that names only the session.
func (tab *Tab) Do(op protocol.Op) {
	tab.t.Helper()
	tab.Call(op, protocol.SessionArgs{Session: tab.Session.ID}, nil)
}

// Approval waits for an approval and for its tool's row, which come in either order.
func (tab *Tab) Approval() protocol.Approval {
	tab.t.Helper()
	return tab.Until("an approval", func() bool {
		waiting := tab.Session.Approvals
		return len(waiting) > 0 && slices.ContainsFunc(tab.Items, func(item protocol.Item) bool { return item.ID == cmp.Or(waiting[0].Item, item.ID) })
	}).Session.Approvals[0]
}

// Answer waits for an approval, decides it, and waits until it is gone.
func (tab *Tab) Answer(decision protocol.Decision) protocol.Approval {
	tab.t.Helper()
	approval := tab.Approval()
	tab.Call(protocol.OpAnswer, protocol.AnswerArgs{Session: tab.Session.ID, ID: approval.ID, Decision: decision}, nil)
	tab.Until("the approval to go", func() bool {
		return !slices.ContainsFunc(tab.Session.Approvals, func(a protocol.Approval) bool { return a.ID == approval.ID })
	})
	return approval
}

// Status waits for a status.
func (tab *Tab) Status(status protocol.Status) *Tab {
	tab.t.Helper()
	return tab.Until("the status "+string(status), func() bool { return tab.Session.Status == status })
}

// Sees waits until the transcript contains text.
func (tab *Tab) Sees(text string) *Tab {
	tab.t.Helper()
	return tab.Until(fmt.Sprintf("%q", text), func() bool {
		return slices.ContainsFunc(tab.Items, func(item protocol.Item) bool {
			return item.Kind != protocol.KindUser && strings.Contains(item.Text, text)
		})
	})
}

// Until applies updates until the condition holds.
func (tab *Tab) Until(what string, condition func() bool) *Tab {
	tab.t.Helper()
	ctx, cancel := tab.patience()
	defer cancel()
	for !condition() {
		message, err := tab.Conn.Next(ctx)
		require.NoError(tab.t, err, "waiting for %s, with\n%+v\nproblem %v and\n%s", what, tab.Session, tab.Session.Problem, strings.Join(tab.Lines(), "\n"))
		if message.Update != nil {
			tab.Apply(message.Update)
		}
	}
	return tab
}

// Last returns the newest item.
func (tab *Tab) Last() protocol.Item { return tab.Items[len(tab.Items)-1] }

// Lines gives each item as "kind status text", which leaves out what differs between a live view and the log.
func (tab *Tab) Lines() []string {
	lines := make([]string, len(tab.Items))
	for i, item := range tab.Items {
		lines[i] = fmt.Sprintf("%s %s %s", item.Kind, item.Status, item.Text)
	}
	return lines
}
