package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/hangar-project/hangar/internal/bucket"
)

const (
	// recordFormat is the version of every JSON record. A reader refuses any other, so that during an
	// upgrade an old instance never rewrites a record without the fields that it does not know.
	recordFormat = 1

	maxUpdateAttempts = 40
)

// ErrBusy means that a record kept changing under an update. Nothing was written, and a retry may work.
var ErrBusy = errors.New("too many changes at once")

type envelope[T any] struct {
	Format int `json:"format"`
	Data   T   `json:"data"`
}

// read returns a record and its version. One that does not exist is the zero T with the version "".
func read[T any](ctx context.Context, b bucket.Bucket, key string) (T, string, error) {
	var record envelope[T]
	raw, version, err := b.Get(ctx, key)
	if errors.Is(err, bucket.ErrNotFound) {
		return record.Data, "", nil
	}
	if err != nil {
		return record.Data, "", fmt.Errorf("read %s: %w", key, err)
	}
	if err := json.Unmarshal(raw, &record); err != nil {
		return record.Data, "", fmt.Errorf("read %s: %w", key, err)
	}
	if record.Format != recordFormat {
		return record.Data, "", fmt.Errorf("%s has format %d, which this version cannot read: upgrade Hangar", key, record.Format)
	}
	return record.Data, version, nil
}

func encode[T any](data T) ([]byte, error) {
	return json.Marshal(envelope[T]{Format: recordFormat, Data: data})
}

// update applies change to a record, or to the zero T, and returns what is then stored. If someone else
// wrote in between it starts again, so change must be safe to repeat. If change fails or changes nothing,
// nothing is written.
func update[T any](ctx context.Context, b bucket.Bucket, key string, change func(*T) error) (T, error) {
	var none T
	for attempt := range maxUpdateAttempts {
		data, version, err := read[T](ctx, b, key)
		if err != nil {
			return none, err
		}
		before, err := encode(data)
		if err != nil {
			return none, err
		}
		if err := change(&data); err != nil {
			return none, err
		}
		after, err := encode(data)
		if err != nil || bytes.Equal(before, after) {
			return data, err
		}
		if _, err = b.Put(ctx, key, after, version); err == nil {
			return data, nil
		} else if !errors.Is(err, bucket.ErrConflict) {
			return none, fmt.Errorf("write %s: %w", key, err)
		}
		// A random pause keeps the losers of one round from meeting again in the next.
		select {
		case <-time.After(rand.N(time.Millisecond << min(attempt, 7))):
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}
	return none, fmt.Errorf("write %s: %w", key, ErrBusy)
}
