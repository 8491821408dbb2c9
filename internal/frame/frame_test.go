package frame_test

import (
	"crypto/rand"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestTheLargestFrameFitsABodyAndABombIsRefused(t *testing.T) {
	wire, data := frame.NewCodec(frame.MaxWire), make([]byte, frame.MaxWire-len("null\n"))
	_, _ = rand.Read(data)
	body, err := wire.Encode(nil, data)
	require.NoError(t, err)
	require.LessOrEqual(t, len(body), protocol.MaxSyncBodyBytes)
	decoded, err := wire.Decode(body, new(any))
	require.NoError(t, err)
	require.Equal(t, frame.Hash(data), frame.Hash(decoded))

	body[len(body)/2] ^= 1
	_, err = wire.Decode(body, new(any))
	require.ErrorContains(t, err, "damaged")

	bomb, err := frame.NewCodec(frame.MaxStored).Encode(nil, make([]byte, 30<<20))
	require.NoError(t, err)
	_, err = wire.Decode(bomb, new(any))
	require.ErrorIs(t, err, frame.ErrTooLarge)
}

func FuzzDecode(f *testing.F) {
	const limit = 64 << 10
	codec := frame.NewCodec(limit)
	seed, err := codec.Encode(protocol.Batch{Commits: []protocol.Commit{{}}}, []byte("data"))
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, body []byte) {
		data, _ := codec.Decode(body, new(protocol.Batch))
		require.LessOrEqual(t, len(data), limit)
	})
}
