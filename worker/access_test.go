package worker

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/hangar-project/hangar/internal/client"
	"github.com/hangar-project/hangar/internal/protocol"
)

// slowFunctions answers a renewal after two seconds, with a new grant and the setup's revision as it was when asked.
type slowFunctions struct {
	mu       sync.Mutex
	revision int
}

func (f *slowFunctions) RoundTrip(r *http.Request) (*http.Response, error) {
	f.mu.Lock()
	f.revision++
	body := fmt.Sprintf(`{"grant":"grant %d","setup":{"revision":%[1]d}}`, f.revision)
	f.mu.Unlock()
	if !sleep(r.Context(), 2*time.Second) {
		return nil, r.Context().Err()
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(body))}, nil
}

func userOfSlowFunctions(t *testing.T) *user {
	line := client.New("http://127.0.0.1", nil)
	line.Transport = &slowFunctions{}
	return &user{ctx: t.Context(), worker: &Worker{functions: functions{line}}, access: protocol.Access{Grant: "grant 0"}, renewing: make(chan struct{}, 1)}
}

func TestAChangeOfSettingsIsNotLostToARenewalThatWasUnderWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := userOfSlowFunctions(t)
		go u.recheck(t.Context())
		time.Sleep(time.Millisecond)
		u.reload(t.Context())
		assert.Equal(t, 2, u.setup().Revision)
	})
}

func TestOneSlowRenewalServesABurstOfRechecks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := userOfSlowFunctions(t)
		for range 10 {
			u.recheck(t.Context())
		}
		assert.Equal(t, 1, u.setup().Revision)
	})
}
