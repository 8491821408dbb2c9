package disk_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/internal/bucket/buckettest"
	"github.com/hangar-project/hangar/internal/bucket/disk"
)

func open(t testing.TB, dir string) *disk.Bucket {
	b, err := disk.Open(dir)
	require.NoError(t, err)
	t.Cleanup(func() { _ = b.Close() })
	return b
}

func TestContract(t *testing.T) {
	dir := t.TempDir()
	buckettest.Run(t, open(t, dir), open(t, dir))
}

func TestProcessesLoseNoUpdate(t *testing.T) {
	if dir := os.Getenv("SHARED_BUCKET"); dir != "" {
		b := open(t, dir)
		for range 25 {
			require.NoError(t, buckettest.Increment(t.Context(), b, "count"))
		}
		return
	}
	dir := t.TempDir()
	b := open(t, dir)
	_, err := b.Put(t.Context(), "count", []byte("0"), "")
	require.NoError(t, err)
	var group errgroup.Group
	for range 4 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "SHARED_BUCKET="+dir)
		group.Go(child.Run)
	}
	require.NoError(t, group.Wait())
	body, _, err := b.Get(t.Context(), "count")
	require.NoError(t, err)
	assert.Equal(t, "100", string(body))
}

func TestPruningFoldersNeverFailsANeighbour(t *testing.T) {
	dir := t.TempDir()
	b := open(t, dir)
	var group errgroup.Group
	for i := range 4 {
		group.Go(func() (err error) {
			key := fmt.Sprintf("a/b/c/%d", i)
			for n := 0; n < 25 && err == nil; n++ {
				var version string
				if version, err = b.Put(t.Context(), key, nil, ""); err == nil {
					err = b.Delete(t.Context(), key, version)
				}
			}
			return err
		})
	}
	require.NoError(t, group.Wait())
	assert.NoDirExists(t, filepath.Join(dir, "a"))
}

func TestAForeignFileIsAnErrorNotAnEmptyBlob(t *testing.T) {
	dir := t.TempDir()
	b := open(t, dir)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "k"), []byte("short"), 0o600))
	_, _, err := b.Get(t.Context(), "k")
	require.ErrorContains(t, err, "damaged")
	_, err = b.Put(t.Context(), "k", nil, "")
	require.ErrorContains(t, err, "damaged")
}

func BenchmarkPut1000(b *testing.B) {
	bucket, body := open(b, b.TempDir()), make([]byte, 10<<10)
	for round := 0; b.Loop(); round++ {
		var group errgroup.Group
		group.SetLimit(32)
		for i := range 1000 {
			group.Go(func() error {
				_, err := bucket.Put(b.Context(), fmt.Sprintf("users/1/blobs/%d-%d", round, i), body, "")
				return err
			})
		}
		require.NoError(b, group.Wait())
	}
}
