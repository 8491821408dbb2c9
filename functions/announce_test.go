package functions

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/hangar-project/hangar/internal/protocol"
)

const olderPush = `{"sessions":[{"id":"s1","files":{"plan.md":"A plan."}}]}`

func TestAPushIsAnnouncedToItsUsersWorker(t *testing.T) {
	heard := make(chan string, 10)
	worker := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		heard <- r.URL.Path + " " + r.Header.Get(protocol.WorkerKeyHeader)
	}))
	defer worker.Close()
	s := newTeamSite(t, "HANGAR_WORKER_URLS="+worker.URL)
	s.bearer("gho_carol").call("POST /api/sessions/sync", olderPush).is(http.StatusForbidden)
	s.bearer("gho_bob").call("POST /api/sessions/sync", olderPush).is(http.StatusOK)
	if assert.Len(t, heard, 1) {
		assert.Equal(t, fmt.Sprint(protocol.ChangedPath, s.hub.UserID("bob"), " ", testWorkerKey), <-heard)
	}
}

func TestAWorkerThatHangsDelaysOnePushOnEachInstance(t *testing.T) {
	var asked atomic.Int64
	worker := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		<-r.Context().Done()
	}))
	defer worker.Close()
	s := newTeamSite(t, "HANGAR_WORKER_URLS="+worker.URL)
	for range 6 {
		s.bearer("gho_bob").call("POST /api/sessions/sync", olderPush).is(http.StatusOK)
	}
	assert.LessOrEqual(t, asked.Load(), int64(len(s.instances)))
}
