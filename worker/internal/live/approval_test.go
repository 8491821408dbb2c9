package live

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hangar-project/hangar/worker/internal/agent"
)

// deniedAfter plays an approval second by second, and returns when it is denied.
func deniedAfter(onScreen, touched func(second int) bool) time.Duration {
	start := time.Unix(1_800_000_000, 0)
	a := newApproval(agent.Request{}, start)
	for second := 0; ; second++ {
		now := start.Add(time.Duration(second) * time.Second)
		if a.expired(now) {
			return now.Sub(start)
		}
		if onScreen(second) && second%2 == 0 {
			a.see(now)
		}
		if touched(second) {
			a.hold(now)
		}
	}
}

func TestAnApprovalCountsDownOnlyWhileItIsOnAScreen(t *testing.T) {
	during := func(from, to int) func(int) bool {
		return func(second int) bool { return from <= second && second < to }
	}
	never, always := during(0, 0), during(0, 1<<30)

	assert.Equal(t, 30*time.Second, deniedAfter(always, never), "on a screen")
	assert.Equal(t, time.Hour, deniedAfter(never, never), "nobody is watching")
	assert.Equal(t, time.Hour, deniedAfter(during(0, 20), never), "the connection dies during the countdown")
	assert.Equal(t, 630*time.Second, deniedAfter(func(s int) bool { return s < 10 || s >= 600 }, never), "back after ten minutes")
	assert.Equal(t, time.Hour+10*time.Second, deniedAfter(always, during(10, 11)), "touched")
}
