package live

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hangar-project/hangar/internal/transcript"
	"github.com/hangar-project/hangar/internal/wake"
)

func TestATurnEndsBeforeItsSessionIsIdleOnlyIfATaskMayRunOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, r, delegating := &Session{wake: wake.New()}, &run{}, false
		busyAfter := func(pause time.Duration, events ...string) bool {
			for _, event := range events {
				s.track(r, transcript.Event{Type: event})
			}
			time.Sleep(pause)
			r.endPause(delegating)
			return r.busy()
		}
		assert.True(t, busyAfter(0, "user.message", "session.background_tasks_changed", "assistant.idle"))
		assert.False(t, busyAfter(2*tick))
		assert.False(t, busyAfter(2*tick, "user.message", "assistant.idle"), "the first turn's task still runs")
		assert.True(t, r.active())

		assert.True(t, busyAfter(2*tick, "session.idle", "user.message", "assistant.idle"), "a busy machine is only late")
		assert.False(t, busyAfter(idlePatience), "no turn hangs on a task that was not announced")

		delegating = true
		assert.False(t, busyAfter(2*tick, "session.idle", "user.message", "assistant.idle"))
	})
}
