package agent

import (
	"context"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestARuntimeThatNeverAnswersCountsAsDead(t *testing.T) {
	frozen := func(context.Context) error {
		<-t.Context().Done()
		return nil
	}
	assert.False(t, answers(t.Context(), frozen, time.Microsecond))
	assert.False(t, answers(t.Context(), func(context.Context) error { return io.EOF }, time.Hour))
	assert.True(t, answers(t.Context(), func(context.Context) error { return nil }, time.Hour))
}
