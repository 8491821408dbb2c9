//go:build linux

package soak

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/socket"
)

// viewer is a tab that reconnects and sends again, as the page does. Unlike a tabs.Tab it reads all the time.
type viewer struct {
	user *user
	link *link

	mu   sync.Mutex
	view socket.View
	// line is nil unless the user's session is being watched, and lost is why the last one ended.
	line *line
	lost error
}

// line is one socket. The viewer's lock guards it.
type line struct {
	conn    *websocket.Conn
	session string
	replies []chan *protocol.Error
	ended   chan struct{}
}

func (v *viewer) run(ctx context.Context) {
	for pause(ctx, 10*time.Millisecond) {
		err := v.serve(ctx)
		v.mu.Lock()
		v.line, v.lost = nil, err
		v.mu.Unlock()
	}
}

func (v *viewer) dial(ctx context.Context) (*websocket.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
	defer cancel()
	var ticket protocol.Ticket
	if err := v.user.browser.JSON(ctx, http.MethodPost, "/api/ticket", struct{}{}, &ticket); err != nil {
		pause(ctx, 100*time.Millisecond)
		return nil, err
	}
	conn, _, err := websocket.Dial(ctx, v.link.url+protocol.SocketPath, &websocket.DialOptions{ //nolint:bodyclose // Dial closes it.
		Subprotocols: []string{protocol.Subprotocol, protocol.TicketPrefix + ticket.Ticket},
	})
	return conn, err
}

func (v *viewer) serve(ctx context.Context) error {
	conn, err := v.dial(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(-1)
	chat := v.user.chat()
	l := &line{conn: conn, session: chat.id, ended: make(chan struct{})}
	defer close(l.ended)
	v.mu.Lock()
	if v.view.Session.ID != chat.id {
		v.view = socket.View{}
	}
	watch := protocol.WatchArgs{Session: chat.id, Cursor: v.view.Cursor, New: chat.draft()}
	v.mu.Unlock()
	const watchID = -1
	err = l.send(ctx, watchID, protocol.OpWatch, watch)
	for err == nil {
		var message protocol.Message
		if err := wsjson.Read(ctx, conn, &message); err != nil {
			return err
		}
		v.mu.Lock()
		switch {
		case message.Re == watchID && message.Error != nil:
			err = message.Error
		case message.Re > 0:
			l.replies[message.Re-1] <- message.Error
		case message.Update != nil:
			v.line = l
			v.view.Apply(message.Update)
			chat.read(v.view.Items)
		}
		v.mu.Unlock()
	}
	return err
}

func (l *line) send(ctx context.Context, id int, op protocol.Op, args any) error {
	encoded, _ := json.Marshal(args)
	return wsjson.Write(ctx, l.conn, protocol.Request{ID: id, Op: op, Args: encoded})
}

var errOffline = errors.New("the socket was lost")

// call makes one attempt at a request.
func (v *viewer) call(ctx context.Context, op protocol.Op, args any) error {
	reply := make(chan *protocol.Error, 1)
	v.mu.Lock()
	l := v.line
	if l == nil {
		v.mu.Unlock()
		return errOffline
	}
	l.replies = append(l.replies, reply)
	id := len(l.replies)
	v.mu.Unlock()
	if err := l.send(ctx, id, op, args); err != nil {
		return err
	}
	select {
	case refusal := <-reply:
		if refusal != nil {
			return refusal
		}
		return nil
	case <-l.ended:
		return errOffline
	case <-ctx.Done():
		return ctx.Err()
	}
}

// look returns what the viewer shows, or why it is not watching the user's session.
func (v *viewer) look() (socket.View, error) {
	id := v.user.chat().id
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.line != nil && v.line.session != id {
		_ = v.line.conn.CloseNow() // It comes back on the new session.
		v.line = nil
	}
	if v.line == nil {
		return socket.View{}, errors.Join(errOffline, v.lost)
	}
	view := v.view
	view.Items = slices.Clone(view.Items)
	return view, nil
}

func (v *viewer) offline() error {
	if _, err := v.look(); err == nil {
		return errors.New("the socket is still open")
	}
	return nil
}

// pause reports whether the time passed before ctx ended.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}
