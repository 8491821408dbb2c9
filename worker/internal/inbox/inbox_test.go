package inbox

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/protocol"
)

// world is an inbox on a fake clock.
type world struct {
	*Inbox
	sent, failures atomic.Int32
}

func inWorld(t *testing.T, connected bool, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{}
		w.Inbox = Open(Options{
			File: filepath.Join(t.TempDir(), "state", "inbox.json"), Log: slog.New(slog.DiscardHandler),
			Connected: func() bool { return connected }, OnChange: func() {},
			Notify: func(context.Context, protocol.Notification) error {
				if w.failures.Add(-1) >= 0 {
					return errors.New("the functions are down")
				}
				w.sent.Add(1)
				return nil
			},
		})
		defer func() { w.Close() }()
		test(t, w)
	})
}

func (w *world) put(session string, need protocol.Need, cause string) {
	w.Put(protocol.InboxEntry{Session: session, Need: need}, cause)
}

func (w *world) sentAfter(d time.Duration) int {
	time.Sleep(d)
	synctest.Wait()
	return int(w.sent.Load())
}

func (w *world) listed() (lines []string) {
	for _, e := range w.Entries() {
		lines = append(lines, fmt.Sprint(e.Session, " ", e.Need))
	}
	return lines
}

func TestAWaitIsNotifiedOnceWhenTheLookingStops(t *testing.T) {
	inWorld(t, true, func(t *testing.T, w *world) {
		w.put("a", protocol.NeedApproval, "first")
		for range 100 {
			require.Zero(t, w.sentAfter(protocol.SeenIntervalSeconds*time.Second))
			w.Look("a")
		}
		assert.Equal(t, 1, w.sentAfter(lookLasts))
		w.Look("a")
		w.put("a", protocol.NeedApproval, "first")
		assert.Equal(t, 1, w.sentAfter(time.Hour))
		w.put("a", protocol.NeedApproval, "second")
		assert.Equal(t, 2, w.sentAfter(lookLasts))
		assert.Equal(t, []string{"a approval"}, w.listed())
	})
}

func TestWhatWasSeenOrHasPassedIsNotNotified(t *testing.T) {
	inWorld(t, true, func(t *testing.T, w *world) {
		w.put("seen", protocol.NeedFinished, "")
		w.Look("seen")
		w.put("answered", protocol.NeedQuestion, "q")
		w.put("answered", "", "")
		assert.Zero(t, w.sentAfter(time.Hour))
		assert.Empty(t, w.listed())
	})
}

func TestWithNoScreenItIsPromptAndOutlastsAnOutage(t *testing.T) {
	inWorld(t, false, func(t *testing.T, w *world) {
		w.put("a", protocol.NeedFinished, "")
		assert.Equal(t, 1, w.sentAfter(settle))
		w.failures.Store(maxAttempts - 1)
		w.put("b", protocol.NeedFailed, "")
		assert.Equal(t, 2, w.sentAfter(time.Hour))
	})
}

func TestARestartKeepsTheInboxAndInterruptsWhatRan(t *testing.T) {
	inWorld(t, true, func(t *testing.T, w *world) {
		for _, need := range []protocol.Need{"", protocol.NeedApproval, protocol.NeedFinished} {
			w.put("was-"+string(need), need, "")
			time.Sleep(time.Millisecond)
		}
		assert.Equal(t, []string{"was-approval approval", "was-finished finished"}, w.listed())
		w.Close()
		w.Inbox = Open(w.Options)
		assert.Equal(t, []string{"was-finished finished", "was-approval interrupted", "was- interrupted"}, w.listed())

		w.Close()
		require.NoError(t, os.WriteFile(w.File, []byte(`{"format":1,"entr`), 0o600))
		w.Inbox = Open(w.Options)
		assert.Empty(t, w.listed())
	})
}

func TestOnlyEndedRunsMakeRoom(t *testing.T) {
	inWorld(t, true, func(t *testing.T, w *world) {
		w.put("oldest", protocol.NeedPlan, "")
		for i := range 10 * maxEnded {
			time.Sleep(time.Millisecond)
			w.put(fmt.Sprint(i), protocol.NeedFinished, "")
		}
		assert.Len(t, w.listed(), maxEnded+1)
		assert.Equal(t, []string{"oldest plan", "999 finished"}, w.listed()[:2])
	})
}
