package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/socket"
)

// checkPatience covers a cold start of the functions, or of a runtime.
const checkPatience = time.Minute

// checkup holds what each check of a server leaves for the later ones.
type checkup struct {
	functions *client.Client
	boot      protocol.Boot
	ticket    protocol.Ticket
	conn      *socket.Conn
}

// warning is an outcome that the later checks can go on from.
type warning struct{ error }

// checkServer follows a browser's path, and stops at the first part that fails, since the rest depend on it.
func (d *doctor) checkServer(ctx context.Context, server string) error {
	target, err := config.LoadClient(d.Environ(), server)
	if err != nil {
		return err
	}
	c := checkup{functions: client.New(target.Server, target.Token)}
	defer func() {
		if c.conn != nil {
			c.conn.Close()
		}
	}()
	for _, check := range []struct {
		part string
		run  func(context.Context) (string, error)
	}{
		{"functions", c.reachFunctions},
		{"storage", c.readStorage},
		{"sign-in", c.signIn},
		{"worker", c.reachWorker},
		{"socket", c.openSocket},
		{"isolation", c.askIsolation},
		{"runtime", c.listModels},
	} {
		checkCtx, cancel := context.WithTimeout(ctx, checkPatience)
		finding, err := check.run(checkCtx)
		cancel()
		switch _, minor := errors.AsType[warning](err); {
		case minor:
			d.say("warning", "%s: %v", check.part, err)
		case err != nil:
			d.say("problem", "%s: %v", check.part, err)
			return fmt.Errorf("%s failed the %s check, so the later ones were not made", target.Server, check.part)
		default:
			d.say("ok", "%s: %s", check.part, finding)
		}
	}
	return target.Remember()
}

func (c *checkup) reachFunctions(ctx context.Context) (string, error) {
	took, err := probe(ctx, c.functions.Server, "/api/boot", &c.boot)
	return fmt.Sprintf("Hangar %s at %s", c.boot.Version, took), err
}

func (c *checkup) readStorage(ctx context.Context) (string, error) {
	_, err := probe(ctx, c.functions.Server, "/ready", nil)
	return "the functions can read it", err
}

func (c *checkup) signIn(ctx context.Context) (string, error) {
	// An empty change writes the settings back as they are.
	return "you may enter, and your settings can be saved", c.functions.JSON(ctx, http.MethodPatch, "/api/settings", struct{}{}, nil)
}

func (c *checkup) reachWorker(ctx context.Context) (string, error) {
	if err := c.functions.JSON(ctx, http.MethodPost, "/api/ticket", struct{}{}, &c.ticket); err != nil {
		return "", err
	}
	c.ticket.Worker = cmp.Or(c.ticket.Worker, c.functions.Server)
	return probe(ctx, c.ticket.Worker, "/health", nil)
}

func (c *checkup) openSocket(ctx context.Context) (_ string, err error) {
	if c.conn, err = socket.DialTicket(ctx, c.ticket.Worker, c.ticket.Ticket); err != nil {
		return "", err
	}
	return "the worker reached the functions, and accepts you", c.conn.Call(ctx, protocol.OpPing, nil, nil)
}

func (c *checkup) askIsolation(ctx context.Context) (string, error) {
	var isolation protocol.Isolation
	if err := c.conn.Call(ctx, protocol.OpIsolation, struct{}{}, &isolation); err != nil {
		return "", err
	}
	switch {
	case isolation.Mode == protocol.IsolationUsers:
		return "users are kept apart by " + strings.Join(isolation.Layers, ", "), nil
	case isolation.Mode == protocol.IsolationOneUser:
		return "", warning{errors.New("this worker cannot change uid, so it serves you alone. Each other user needs a worker of their own")}
	case c.boot.Team:
		return "", errors.New("the functions admit a team, but the worker runs every agent as one person. Set HANGAR_TEAM=true on the worker")
	}
	return "none is needed, since this server has one owner", nil
}

func (c *checkup) listModels(ctx context.Context) (string, error) {
	var models protocol.Models
	err := c.conn.Call(ctx, protocol.OpModels, struct{}{}, &models)
	// That is about the account, not the server.
	if refusal, ok := errors.AsType[*protocol.Error](err); ok && refusal.Code == protocol.CodeNoModel {
		return "", warning{err}
	}
	return "it starts, and offers " + display.Count(len(models.Models), "model"), err
}

// probe asks without a token, and says how long the answer took.
func probe(ctx context.Context, server, path string, reply any) (string, error) {
	started := time.Now()
	err := client.New(server, nil).JSON(ctx, http.MethodGet, path, nil, reply)
	return fmt.Sprintf("%s answered in %d ms", server, time.Since(started).Milliseconds()), err
}
