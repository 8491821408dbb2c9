// Package buckettest holds the promises of bucket.Bucket as tests, for every implementation to run.
package buckettest

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/internal/bucket"
)

// Run tests two separately opened handles on one bucket. Each test keeps to a prefix of its own.
func Run(t *testing.T, a, b bucket.Bucket) {
	for name, test := range map[string]func(*testing.T, pair){
		"a blob comes back as it was put":      roundTrip,
		"a write needs the current version":    conditionalPut,
		"a delete needs the current version":   conditionalDelete,
		"a list is ordered and has one prefix": list,
		"one of many creators wins":            oneCreatorWins,
		"no concurrent update is lost":         noLostUpdate,
		"a reader never sees part of a write":  noTornRead,
		"a malformed key is refused":           malformedKeys,
		"a cancelled write changes nothing":    cancelled,
	} {
		t.Run(name, func(t *testing.T) {
			test(t, pair{a: a, b: b, dir: strings.ToLower(rand.Text()) + "/"})
		})
	}
}

type pair struct {
	a, b bucket.Bucket
	dir  string
}

func (p pair) either(n int) bucket.Bucket { return []bucket.Bucket{p.a, p.b}[n%2] }

func (p pair) put(t *testing.T, name, body, ifVersion string) string {
	t.Helper()
	version, err := p.a.Put(t.Context(), p.dir+name, []byte(body), ifVersion)
	require.NoError(t, err)
	require.NotEmpty(t, version)
	return version
}

func (p pair) holds(t *testing.T, name, body, version string) {
	t.Helper()
	got, gotVersion, err := p.b.Get(t.Context(), p.dir+name)
	require.NoError(t, err)
	assert.True(t, bytes.Equal([]byte(body), got), "%s holds other bytes", name)
	assert.Equal(t, version, gotVersion)
}

func (p pair) lacks(t *testing.T, name string) {
	t.Helper()
	_, _, err := p.b.Get(t.Context(), p.dir+name)
	assert.ErrorIs(t, err, bucket.ErrNotFound)
}

func roundTrip(t *testing.T, p pair) {
	large := make([]byte, 4<<20)
	_, _ = rand.Read(large)
	for name, body := range map[string]string{"empty": "", "a/b/c.d_e-f": "\x00\xff\r\n", "large": string(large)} {
		p.lacks(t, name)
		p.holds(t, name, body, p.put(t, name, body, ""))
	}
}

func conditionalPut(t *testing.T, p pair) {
	first := p.put(t, "k", "one", "")
	second := p.put(t, "k", "two", first)
	third := p.put(t, "k", "one", second)
	for _, stale := range []string{"", first, second} {
		_, err := p.b.Put(t.Context(), p.dir+"k", []byte("lost"), stale)
		require.ErrorIs(t, err, bucket.ErrConflict)
	}
	p.holds(t, "k", "one", third)

	_, err := p.b.Put(t.Context(), p.dir+"absent", nil, third)
	require.ErrorIs(t, err, bucket.ErrConflict)
	p.lacks(t, "absent")
}

func conditionalDelete(t *testing.T, p pair) {
	first := p.put(t, "d/k", "one", "")
	second := p.put(t, "d/k", "two", first)
	for _, stale := range []string{"", first} {
		require.ErrorIs(t, p.b.Delete(t.Context(), p.dir+"d/k", stale), bucket.ErrConflict)
	}
	p.holds(t, "d/k", "two", second)

	for range 2 {
		require.NoError(t, p.b.Delete(t.Context(), p.dir+"d/k", second))
		p.lacks(t, "d/k")
	}
	again := p.put(t, "d/k", "two", "")
	require.ErrorIs(t, p.b.Delete(t.Context(), p.dir+"d/k", second), bucket.ErrConflict)
	p.holds(t, "d/k", "two", again)
}

func list(t *testing.T, p pair) {
	var want []bucket.Entry
	for _, name := range []string{"1/a-b", "1/a.b", "1/a/b", "1/a/c/d", "1/a0", "1/a_"} {
		want = append(want, bucket.Entry{Key: p.dir + name, Version: p.put(t, name, name, ""), Size: int64(len(name))})
	}
	p.put(t, "12/a", "a neighbour's", "")

	var got []bucket.Entry
	for entry, err := range p.b.List(t.Context(), p.dir+"1/") {
		require.NoError(t, err)
		assert.WithinDuration(t, time.Now(), entry.Modified, 10*time.Minute)
		entry.Modified = time.Time{}
		got = append(got, entry)
	}
	assert.Equal(t, want, got)

	for entry, err := range p.b.List(t.Context(), p.dir+"2/") {
		t.Errorf("an unused prefix yields %v, %v", entry, err)
	}
	for _, err := range p.b.List(t.Context(), p.dir) {
		assert.NoError(t, err)
		break // an iterator that goes on panics
	}
}

func oneCreatorWins(t *testing.T, p pair) {
	var winners atomic.Int32
	var group errgroup.Group
	for i := range 16 {
		group.Go(func() error {
			_, err := p.either(i).Put(t.Context(), p.dir+"new/k", []byte{byte(i)}, "")
			if err == nil {
				winners.Add(1)
			}
			return unlessConflict(err)
		})
	}
	require.NoError(t, group.Wait())
	assert.EqualValues(t, 1, winners.Load())
}

// Increment adds one to the decimal number at key, trying until no other writer gets in between.
func Increment(ctx context.Context, b bucket.Bucket, key string) error {
	for {
		body, version, err := b.Get(ctx, key)
		if err != nil {
			return err
		}
		n, err := strconv.Atoi(string(body))
		if err != nil {
			return err
		}
		if _, err = b.Put(ctx, key, []byte(strconv.Itoa(n+1)), version); !errors.Is(err, bucket.ErrConflict) {
			return err
		}
	}
}

func noLostUpdate(t *testing.T, p pair) {
	p.put(t, "count", "0", "")
	var group errgroup.Group
	group.SetLimit(4)
	for i := range 32 {
		group.Go(func() error { return Increment(t.Context(), p.either(i), p.dir+"count") })
	}
	require.NoError(t, group.Wait())
	body, _, err := p.a.Get(t.Context(), p.dir+"count")
	require.NoError(t, err)
	assert.Equal(t, "32", string(body))
}

func noTornRead(t *testing.T, p pair) {
	const size = 256 << 10
	version := p.put(t, "k", string(make([]byte, size)), "")
	var done atomic.Bool
	var writer errgroup.Group
	writer.Go(func() (err error) {
		defer done.Store(true)
		for i := byte(1); i <= 10 && err == nil; i++ {
			version, err = p.a.Put(t.Context(), p.dir+"k", bytes.Repeat([]byte{i}, size), version)
		}
		return err
	})
	for !done.Load() {
		body, _, err := p.b.Get(t.Context(), p.dir+"k")
		require.NoError(t, err)
		require.Len(t, body, size)
		require.Equal(t, size, bytes.Count(body, body[:1]))
	}
	require.NoError(t, writer.Wait())
}

func malformedKeys(t *testing.T, p pair) {
	for _, name := range []string{"", "../k", "a//b", "a/", ".hidden", "Upper", `a\b`, "a b", "a?b", "é"} {
		_, err := p.a.Put(t.Context(), p.dir+name, nil, "")
		assert.ErrorContains(t, err, "not a valid key", name)
		_, _, err = p.a.Get(t.Context(), p.dir+name)
		assert.ErrorContains(t, err, "not a valid key", name)
		assert.ErrorContains(t, p.a.Delete(t.Context(), p.dir+name, "v"), "not a valid key", name)
	}
	for _, prefix := range []string{"", "/", "a", "../"} {
		var last error
		for _, err := range p.a.List(t.Context(), prefix) {
			last = err
		}
		assert.ErrorContains(t, last, "not a valid prefix", prefix)
	}
}

func cancelled(t *testing.T, p pair) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := p.a.Put(ctx, p.dir+"k", nil, "")
	require.ErrorIs(t, err, context.Canceled)
	p.lacks(t, "k")
}

func unlessConflict(err error) error {
	if errors.Is(err, bucket.ErrConflict) {
		return nil
	}
	return err
}
