package synchub

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/e2e/tabs"
)

// WorkerKey is what the functions and the workers of a Cloud share.
const WorkerKey = "the-key-of-the-workers-in-these-tests"

// Cloud is the shape of a deployment: the functions, and on another origin the address of one worker.
// As in a redeploy, several processes may run behind that address.
type Cloud struct {
	*Hub
	GitHub *fakehub.Hub

	t       rig.T
	address string
	// current is the worker that new connections reach.
	current atomic.Pointer[Worker]
}

// NewCloud starts the functions over an empty folder.
func NewCloud(t rig.T) *Cloud {
	c := &Cloud{GitHub: rig.Hub(t), t: t}
	c.current.Store(&Worker{url: &url.URL{}}) // Until there is one, the address answers 502.
	ingress := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(c.current.Load().url) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(ingress.Close)
	c.address = ingress.URL
	c.Hub = OnDisk(t, "HANGAR_WORKER_KEY="+WorkerKey, "HANGAR_WORKER_URLS="+c.address, "GITHUB_SERVER_URL="+c.GitHub.URL)
	return c
}

// Laptop returns an empty machine that syncs with the cloud.
func (c *Cloud) Laptop() *rig.Machine {
	m := rig.NewMachine(c.t, c.GitHub)
	m.Setenv("COPILOT_GITHUB_TOKEN=gho_alice", "GH_TOKEN="+Token, "SYNC_REMOTE_URL="+c.URL)
	return m
}

// Worker is a running `hangar worker`.
type Worker struct {
	*rig.Process
	Machine *rig.Machine

	cloud *Cloud
	url   *url.URL
}

// Worker starts a worker on an empty disk. It is given no way to the bucket but the functions.
func (c *Cloud) Worker() *Worker {
	m := rig.NewMachine(c.t, c.GitHub)
	m.Setenv("PORT=0", "BASE_URL="+c.URL, "HANGAR_FUNCTIONS_URL="+c.URL, "HANGAR_WORKER_KEY="+WorkerKey, "HANGAR_WORKER_URL="+c.address)
	w := &Worker{Machine: m, cloud: c}
	w.Start()
	return w
}

// Start starts the worker's process, on the disk that it has.
func (w *Worker) Start() {
	w.Process = w.Machine.Start(rig.Hangar(w.cloud.t), "worker")
	w.url = &url.URL{Scheme: "http", Host: w.Await(`listening on (\S+)\.\n`)[1]}
}

// URL is the worker's own address.
func (w *Worker) URL() string { return w.url.String() }

// Tab connects the owner to this worker.
func (w *Worker) Tab() *tabs.Tab {
	w.cloud.current.Store(w)
	return tabs.Connect(w.cloud.t, w.cloud.Client())
}

// Outage makes every operation on the sessions in the bucket fail, or work again.
func (h *Hub) Outage(down bool) {
	h.Fails.Store(new(func(what string, _ bool) bool { return down && strings.Contains(what, "/sync/v1/") }))
}
