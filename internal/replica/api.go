package replica

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	maxAttempts       = 5
	defaultRetryDelay = 200 * time.Millisecond
	// requestTime ends a request on a connection that has stalled.
	requestTime = 20 * time.Minute
	// transfers bounds the requests in flight for one large session.
	transfers = 3
)

// api calls the sync API. Every request is safe to repeat: a commit that had taken effect is then
// stale, and the next look at the session finds that both sides agree.
type api struct {
	client *client.Client
	codec  *frame.Codec
	delay  time.Duration
}

func newAPI(o Options) *api {
	if o.Codec == nil {
		o.Codec = frame.NewCodec(frame.MaxWire)
	}
	return &api{client: o.Client, codec: o.Codec, delay: cmp.Or(o.RetryDelay, defaultRetryDelay)}
}

// outage is a failure that is not about one session, so that trying the others is of no use.
type outage struct{ error }

func (o outage) Unwrap() error { return o.error }

// Is reports whether err is the server's refusal with that code.
func Is(err error, code protocol.Code) bool {
	refusal, ok := errors.AsType[*protocol.Error](err)
	return ok && refusal.Code == code
}

func (a *api) call(ctx context.Context, path string, request, reply any, data ...[]byte) ([]byte, error) {
	body, err := a.codec.Encode(request, data...)
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		data, err := a.send(ctx, path, body, reply)
		status := client.Status(err)
		switch {
		case err == nil, status == http.StatusBadRequest, status == http.StatusConflict, status == http.StatusRequestEntityTooLarge:
			return data, err
		case attempt == maxAttempts, status != 0 && status < http.StatusInternalServerError:
			return nil, outage{err}
		}
		select {
		case <-time.After(a.delay << (attempt - 1)):
		case <-ctx.Done():
			return nil, outage{err}
		}
	}
}

func (a *api) send(ctx context.Context, path string, body []byte, reply any) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTime)
	defer cancel()
	res, err := a.client.Do(ctx, http.MethodPost, path, http.Header{"Content-Type": {frame.ContentType}}, body)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	var data []byte
	if body, err = io.ReadAll(io.LimitReader(res.Body, protocol.MaxSyncBodyBytes)); err == nil {
		data, err = a.codec.Decode(body, reply)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the reply of %s: %w", a.client.Server, err)
	}
	return data, nil
}

// want is a range of any length, and where its bytes go.
type want struct {
	protocol.Range
	write func([]byte) error
	// err is why the range did not arrive whole.
	err error
}

var errStale = protocol.Errorf(protocol.CodeStale, "The session keeps changing. Sync again.")

// piece is the part of a want that one request reads.
type piece struct {
	protocol.Range
	want *want
}

// read downloads ranges with few requests, some of them in parallel, and writes each in order.
func (a *api) read(ctx context.Context, wants []*want) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	requests := split(wants)
	var waiting []chan func() error
	for len(requests) > 0 || len(waiting) > 0 {
		for len(requests) > 0 && len(waiting) < transfers {
			pieces := slices.DeleteFunc(requests[0], func(p piece) bool { return p.want.err != nil })
			if requests = requests[1:]; len(pieces) > 0 {
				arrived := make(chan func() error, 1)
				waiting = append(waiting, arrived)
				go func() { arrived <- a.readPieces(ctx, pieces) }()
			}
		}
		if len(waiting) > 0 {
			if err := (<-waiting[0])(); err != nil {
				return err
			}
			waiting = waiting[1:]
		}
	}
	return nil
}

func split(wants []*want) [][]piece {
	var requests [][]piece
	var room int64
	for _, w := range wants {
		for rest := w.Range; rest.Length > 0; {
			if room == 0 || len(requests[len(requests)-1]) == protocol.MaxSyncItems {
				requests, room = append(requests, nil), protocol.MaxSyncDataBytes
			}
			part := rest
			part.Length = min(room, rest.Length)
			requests[len(requests)-1] = append(requests[len(requests)-1], piece{Range: part, want: w})
			rest.Offset, rest.Length, room = rest.Offset+part.Length, rest.Length-part.Length, room-part.Length
		}
	}
	return requests
}

// readPieces makes one request, and returns the function that writes what arrived.
func (a *api) readPieces(ctx context.Context, pieces []piece) (deliver func() error) {
	ranges := make([]protocol.Range, len(pieces))
	var length int64
	for i, p := range pieces {
		ranges[i], length = p.Range, length+p.Length
	}
	var result protocol.ReadResult
	data, err := a.call(ctx, protocol.SyncReadPath, ranges, &result)
	if err == nil && int64(len(data)) != length {
		err = fmt.Errorf("%s sent %d bytes where %d were asked for", a.client.Server, len(data), length)
	}
	return func() error {
		if err != nil {
			return err
		}
		for i, p := range pieces {
			if slices.Contains(result.Stale, i) {
				p.want.err = errStale
			}
			if p.want.err == nil {
				p.want.err = p.want.write(data[:p.Length])
			}
			data = data[p.Length:]
		}
		return nil
	}
}
