package functions

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	// maxSmallBody bounds every body but those of sync.
	maxSmallBody = 64 << 10
	// slowestUpload is in bytes a second, low enough for one of several transfers on a poor link.
	slowestUpload = 4 << 10
)

// body reads a request's body of at most limit bytes.
func (r *request) body(limit int64) ([]byte, error) {
	var raw []byte
	var err error
	if r.ContentLength <= limit && r.Body != nil {
		// A client that trickles its body must not hold a connection for ever. Not every host has deadlines.
		_ = r.connection.SetReadDeadline(time.Now().Add(30*time.Second + time.Duration(limit/slowestUpload)*time.Second))
		if raw, err = io.ReadAll(io.LimitReader(r.Body, limit+1)); err == nil {
			_ = r.connection.SetReadDeadline(time.Time{})
		}
	}
	if r.ContentLength > limit || int64(len(raw)) > limit {
		size := fmt.Sprint(limit>>10, " KiB")
		if limit >= 1<<20 {
			size = fmt.Sprint(limit>>20, " MiB")
		}
		return nil, protocol.Errorf(protocol.CodeLimit, "The request is larger than the limit of %s.", size)
	}
	if err != nil {
		return nil, protocol.Errorf(protocol.CodeInvalid, "The request did not arrive whole. Send it again.")
	}
	return raw, nil
}

// json decodes a request's body of at most limit bytes.
func (r *request) json(limit int64, into any) error {
	raw, err := r.body(limit)
	if err != nil {
		return err
	}
	return decodeJSON(bytes.TrimPrefix(raw, []byte("\uFEFF")), into)
}

func decodeJSON(raw []byte, into any) error {
	if err := protocol.CheckShape(raw); err != nil {
		return err
	}
	if err := json.Unmarshal(raw, into); err != nil {
		return protocol.Errorf(protocol.CodeInvalid, "The request is not the JSON that this route takes: %v.", err)
	}
	return nil
}
