// Package socket is the client's side of a worker's socket, as the browser speaks it.
package socket

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/protocol"
)

// maxMessageBytes is far above any snapshot, and keeps a broken server from filling memory.
const maxMessageBytes = 256 << 20

// Conn is a connection to a user's worker, for one goroutine.
type Conn struct {
	conn *websocket.Conn
	last int
	// unread holds what arrived while Call waited for its reply.
	unread []protocol.Message
}

// Dial gets a ticket from the functions and opens a socket with it.
func Dial(ctx context.Context, functions *client.Client) (*Conn, error) {
	var ticket protocol.Ticket
	if err := functions.JSON(ctx, http.MethodPost, "/api/ticket", struct{}{}, &ticket); err != nil {
		return nil, err
	}
	return DialTicket(ctx, cmp.Or(ticket.Worker, functions.Server), ticket.Ticket)
}

// DialTicket opens a socket on a worker.
func DialTicket(ctx context.Context, worker, ticket string) (*Conn, error) {
	conn, res, err := websocket.Dial(ctx, worker+protocol.SocketPath, &websocket.DialOptions{ //nolint:bodyclose // Dial closes it.
		Subprotocols: []string{protocol.Subprotocol, protocol.TicketPrefix + ticket},
	})
	if err != nil {
		if refusal := new(protocol.Error); res != nil && json.NewDecoder(res.Body).Decode(refusal) == nil && refusal.Message != "" {
			return nil, refusal
		}
		return nil, fmt.Errorf("cannot reach the worker at %s: %w", worker, err)
	}
	conn.SetReadLimit(maxMessageBytes)
	return &Conn{conn: conn}, nil
}

// Call makes a request and decodes its result, if result is not nil. A refusal is a *protocol.Error.
func (c *Conn) Call(ctx context.Context, op protocol.Op, args, result any) error {
	encoded, err := json.Marshal(args)
	if err != nil {
		return err
	}
	c.last++
	if err := wsjson.Write(ctx, c.conn, protocol.Request{ID: c.last, Op: op, Args: encoded}); err != nil {
		return err
	}
	for {
		message, err := c.read(ctx)
		switch {
		case err != nil:
			return err
		case message.Re != c.last:
			c.unread = append(c.unread, message)
			continue
		case op == protocol.OpWatch:
			c.unread = nil // They belong to the earlier watch.
		}
		switch {
		case message.Error != nil:
			return message.Error
		case result == nil:
			return nil
		default:
			return json.Unmarshal(message.Result, result)
		}
	}
}

// Next returns the next message that is not a reply. If ctx ends, so does the connection.
func (c *Conn) Next(ctx context.Context) (protocol.Message, error) {
	if len(c.unread) == 0 {
		return c.read(ctx)
	}
	message := c.unread[0]
	c.unread = c.unread[1:]
	return message, nil
}

// read turns a close after which a client must not reconnect into a *protocol.Error.
func (c *Conn) read(ctx context.Context) (message protocol.Message, err error) {
	err = wsjson.Read(ctx, c.conn, &message)
	if closed, ok := errors.AsType[websocket.CloseError](err); ok && (closed.Code == protocol.CloseSignedOut || closed.Code == protocol.CloseDisplaced) {
		err = &protocol.Error{Code: protocol.CodeConflict, Message: closed.Reason}
	}
	return message, err
}

// Close drops the connection. Whatever the agent is doing goes on.
func (c *Conn) Close() { _ = c.conn.CloseNow() }
