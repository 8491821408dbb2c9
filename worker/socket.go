package worker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/wake"
)

const (
	// keepAlive is well inside the four minutes after which a cloud's ingress drops an idle connection.
	keepAlive = 30 * time.Second
	// writeTimeout ends a connection that takes nothing. Its client catches up by cursor.
	writeTimeout = time.Minute
	// maxReads bounds one socket's requests that run beside each other. Further ones wait to be read.
	maxReads = 8
	// maxWaiting bounds the requests behind a slow one. Further ones wait to be read.
	maxWaiting = 16
)

// socket is one connected tab, device or command.
type socket struct {
	user   *user
	device string
	conn   *websocket.Conn
	// ctx ends when the socket is closing.
	ctx context.Context
	end context.CancelCauseFunc
	// heard is when the client last sent anything, in Unix seconds.
	heard                      atomic.Int64
	libraryChanged, progressed wake.Signal
	inboxChanged               wake.Signal
	listing                    sync.Once
	tasks                      sync.WaitGroup
	limited                    rate.Sometimes
	// hidden is set while the tab is off the screen.
	hidden atomic.Bool
	// awaitCatalog returns once lists have what was stored when the socket connected.
	awaitCatalog      func(context.Context)
	prompts, requests *rate.Limiter

	// Only the goroutine that runs the requests in order uses these.
	unwatch func()
	reads   chan struct{}
}

func (w *Worker) serveSocket(rw http.ResponseWriter, r *http.Request) {
	if err := w.origins.CheckOrigin(r); err != nil {
		w.metrics.count("refusal")
		w.Log.Info("security", "event", "refusal", "reason", "origin")
		refuse(rw, http.StatusForbidden, err)
		return
	}
	access, err := w.functions.redeem(r.Context(), protocol.Redeem{
		Ticket: ticketOf(r), Worker: w.Config.WorkerURL, GitHub: w.Config.GitHub.ServerURL, Solo: w.team != nil && w.team.Solo(),
	})
	if err != nil {
		w.refuseTicket(rw, err)
		return
	}
	u, err := w.user(r.Context(), access)
	if err != nil {
		refuse(rw, http.StatusServiceUnavailable, err)
		return
	}
	defer u.release()
	conn, err := websocket.Accept(rw, r, &websocket.AcceptOptions{
		Subprotocols:       []string{protocol.Subprotocol},
		InsecureSkipVerify: true, // The origin has been checked, by the rules that the functions use.
		CompressionMode:    websocket.CompressionNoContextTakeover, CompressionThreshold: 4 << 10,
	})
	if err != nil {
		return // Accept has answered.
	}
	conn.SetReadLimit(protocol.MaxSocketRequestBytes)
	s := &socket{
		user: u, device: access.Device, conn: conn, unwatch: func() {}, reads: make(chan struct{}, maxReads),
		libraryChanged: wake.New(), progressed: wake.New(), inboxChanged: wake.New(),
		prompts: perMinute(protocol.PromptsPerMinute), requests: perMinute(protocol.RequestsPerMinute),
		limited: rate.Sometimes{Interval: time.Minute},
	}
	s.ctx, s.end = context.WithCancelCause(u.ctx)
	s.heard.Store(time.Now().Unix())
	u.attach(s, access)
	defer u.detach(s)
	u.warm(r.URL.Query().Get(protocol.DraftParameter), access.Settings)
	s.awaitCatalog = u.store.Connect()
	if w.program.progress.Load() != nil {
		s.progressed.Send()
	}
	if len(u.inbox.Entries()) > 0 {
		s.inboxChanged.Send()
	}
	s.serve()
}

func ticketOf(r *http.Request) string {
	for offer := range strings.SplitSeq(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ","), ",") {
		if ticket, ok := strings.CutPrefix(strings.TrimSpace(offer), protocol.TicketPrefix); ok {
			return ticket
		}
	}
	return ""
}

func perMinute(n int) *rate.Limiter {
	return rate.NewLimiter(rate.Every(time.Minute/time.Duration(n)), n)
}

// serve reads requests until the connection ends.
func (s *socket) serve() {
	defer s.tasks.Wait()
	defer s.end(nil)
	s.tasks.Go(s.notify)
	// A request may wait for a download, and a client whose ping waited too would drop the connection.
	waiting := make(chan protocol.Request, maxWaiting)
	defer close(waiting)
	s.tasks.Go(func() {
		defer func() { s.unwatch() }()
		for request := range waiting {
			s.handle(request)
		}
	})
	for {
		// Not s.ctx: that would drop the connection before the client has been told why.
		_, data, err := s.conn.Read(context.Background())
		if errors.Is(err, websocket.ErrMessageTooBig) {
			s.user.security("limit", "limit", "message size")
		}
		if err != nil {
			return
		}
		s.heard.Store(time.Now().Unix())
		var request protocol.Request
		if err := protocol.CheckShape(data); err != nil {
			s.user.security("limit", "limit", "nesting")
			s.close(websocket.StatusPolicyViolation, err.Error())
		} else if err := json.Unmarshal(data, &request); err != nil {
			s.close(websocket.StatusInvalidFramePayloadData, "A request must be a JSON object with id, op and args.")
		}
		if request.Op == protocol.OpPing {
			s.handle(request)
		} else if s.ctx.Err() == nil {
			waiting <- request
		}
	}
}

// notify sends what belongs to no request, and closes the connection when the socket ends.
func (s *socket) notify() {
	ping := time.NewTicker(keepAlive)
	defer ping.Stop()
	for {
		select {
		case <-s.libraryChanged:
			s.send(protocol.Message{LibraryChanged: true})
		case <-s.inboxChanged:
			s.sendInbox()
		case <-s.progressed:
			s.send(protocol.Message{Progress: cmp.Or(s.user.worker.program.progress.Load(), new(""))})
		case <-ping.C:
			s.tasks.Go(s.ping)
		case <-s.ctx.Done():
			reason, ok := errors.AsType[websocket.CloseError](context.Cause(s.ctx))
			if !ok {
				reason = websocket.CloseError{Code: websocket.StatusServiceRestart, Reason: "The server is restarting."}
			}
			_ = s.conn.Close(reason.Code, reason.Reason) // The client may have gone first.
			return
		}
	}
}

func (s *socket) ping() {
	ctx, cancel := context.WithTimeout(s.ctx, writeTimeout)
	defer cancel()
	if s.conn.Ping(ctx) != nil {
		s.end(nil)
	}
}

func (s *socket) send(message protocol.Message) {
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	if s.ctx.Err() != nil || s.conn.Write(ctx, websocket.MessageText, encode(message)) != nil {
		s.end(nil)
	}
}

// encode leaves <, > and & as they are. Code is full of them, and a socket is not a page.
func encode(value any) []byte {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // The protocol's types always encode.
	return bytes.TrimSpace(text.Bytes())
}

// close ends the socket and tells the client why. It does not wait.
func (s *socket) close(code websocket.StatusCode, reason string) {
	s.end(websocket.CloseError{Code: code, Reason: reason})
}

// silent reports whether the client has missed two of its pings.
func (s *socket) silent() bool {
	return time.Now().Unix()-s.heard.Load() > 5*protocol.PingIntervalSeconds/2
}
