//go:build linux

package team

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestServeLeavesAgentsToTheWorkersThatItIsGiven(t *testing.T) {
	w := newWorld(t, "HANGAR_TEAM=true", "HANGAR_WORKER_KEY=the-key-of-the-workers")
	// Each part needs the other's address before it starts.
	ingress := httptest.NewUnstartedServer(http.NotFoundHandler())
	t.Cleanup(ingress.Close)
	functionsData := t.TempDir()
	w.Setenv("HANGAR_WORKER_URLS=http://"+ingress.Listener.Addr().String(), "HANGAR_DATA_DIR="+functionsData)
	w.serve()
	w.Setenv("PORT=0", "HANGAR_FUNCTIONS_URL="+w.url, "HANGAR_DATA_DIR="+w.DataDir)
	worker := w.start("worker").Await(`listening on (\S+)\.\n`)[1]
	ingress.Config.Handler = httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: worker})
	ingress.Start()

	assert.Contains(t, shell(w.chat("alice"), "echo ~"), w.folder("alice", "home"))
	assert.NoDirExists(t, filepath.Join(functionsData, "users"))
	assert.NoDirExists(t, filepath.Join(w.DataDir, "bucket"))
}
