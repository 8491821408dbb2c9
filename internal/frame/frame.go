// Package frame is the encoding of sync's requests, replies and stored blobs: a JSON message and raw data,
// compressed together.
//
// A frame is a version byte, then one checksummed zstd frame that holds the message, a newline and the data.
package frame

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/klauspost/compress/zstd"

	"github.com/hangar-project/hangar/internal/protocol"
)

// ContentType is the media type of a frame.
const ContentType = "application/vnd.hangar.frame"

const version = 1

// Limits on the size of a frame before compression.
const (
	// MaxWire leaves room for what zstd adds to data that does not compress, so a body always fits.
	MaxWire = protocol.MaxSyncBodyBytes - 4<<10
	// MaxStored is for blobs, which never cross Lambda's boundary.
	MaxStored = 32 << 20
)

// ErrTooLarge means that a frame is past its codec's limit.
var ErrTooLarge = errors.New("the message is too large")

// Codec encodes and decodes frames up to a limit. It is safe for many goroutines, and worth keeping.
type Codec struct {
	limit   int
	encoder *zstd.Encoder
	decoder *zstd.Decoder
}

// NewCodec returns a codec for frames of at most limit bytes before compression.
func NewCodec(limit int) *Codec {
	// These fail only on an invalid option. Neither starts a goroutine, so there is nothing to close.
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithSingleSegment(true),
		zstd.WithWindowSize(protocol.MaxSyncDataBytes))
	decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(uint64(limit)))
	return &Codec{limit: limit, encoder: encoder, decoder: decoder}
}

// Encode returns the frame of a message and the concatenation of data.
func (c *Codec) Encode(message any, data ...[]byte) ([]byte, error) {
	text, err := json.Marshal(message)
	if err != nil {
		return nil, err
	}
	plain := slices.Concat(append([][]byte{text, {'\n'}}, data...)...)
	if len(plain) > c.limit {
		return nil, fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, len(plain), c.limit)
	}
	return c.encoder.EncodeAll(plain, append(make([]byte, 0, len(plain)/2), version)), nil
}

// Decode fills message from a frame and returns the frame's data.
func (c *Codec) Decode(frame []byte, message any) ([]byte, error) {
	if len(frame) == 0 || frame[0] != version {
		return nil, fmt.Errorf("this is not version %d of Hangar's sync format; update Hangar on both sides", version)
	}
	plain, err := c.decoder.DecodeAll(frame[1:], nil)
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) || errors.Is(err, zstd.ErrWindowSizeExceeded) {
		return nil, fmt.Errorf("%w: it expands past %d bytes", ErrTooLarge, c.limit)
	}
	if err != nil {
		return nil, fmt.Errorf("damaged data: %w", err)
	}
	text, data, _ := bytes.Cut(plain, []byte{'\n'})
	if err := json.Unmarshal(text, message); err != nil {
		return nil, fmt.Errorf("damaged message: %w", err)
	}
	return data, nil
}
