package store

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/internal/bucket/disk"
)

func TestUpdateLosesNothingAndLeavesANewerFormatAlone(t *testing.T) {
	b, err := disk.Open(t.TempDir())
	require.NoError(t, err)
	defer b.Close()
	increment := func() error {
		_, err := update(t.Context(), b, "count", func(n *int) error { *n++; return nil })
		return err
	}
	var group errgroup.Group
	for range 32 {
		group.Go(increment)
	}
	require.NoError(t, group.Wait())
	count, version, err := read[int](t.Context(), b, "count")
	require.NoError(t, err)
	assert.Equal(t, 32, count)

	_, err = b.Put(t.Context(), "count", []byte(`{"format":2,"data":32}`), version)
	require.NoError(t, err)
	assert.ErrorContains(t, increment(), "upgrade Hangar")
}
