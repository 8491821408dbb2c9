package cloud

import (
	"cmp"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
)

// Options change a deployment. Each may be left out.
type Options struct {
	// Env is set for the functions and the worker, over their templates' variables.
	Env []string
	// Hangar is the worker's program.
	Hangar string
	// Storage is put between the functions and Azurite.
	Storage func(azurite http.Handler) http.Handler
	// Disk prepares a new worker's data folder.
	Disk func(dir string)
}

func (c *Cloud) apply(options Options) {
	if c.options = options; options.Storage == nil {
		return
	}
	connection := c.values["AZURE_STORAGE_CONNECTION_STRING"]
	azurite, err := url.Parse(regexp.MustCompile(`http://[^/]+`).FindString(connection))
	require.NoError(c.t, err)
	front := serve(c.t, options.Storage(proxy(func(r *httputil.ProxyRequest) { r.SetURL(azurite) })))
	c.values["AZURE_STORAGE_CONNECTION_STRING"] = strings.Replace(connection, azurite.String(), front, 1)
}

// proxy answers 502 for a process that has been killed, and says nothing of it.
func proxy(rewrite func(*httputil.ProxyRequest)) http.Handler {
	transport := &http.Transport{MaxIdleConnsPerHost: 64}
	return &httputil.ReverseProxy{Rewrite: rewrite, Transport: transport, ErrorLog: log.New(io.Discard, "", 0)}
}

// Setenv adds to Options.Env, for what starts from now on.
func (c *Cloud) Setenv(variables ...string) { c.options.Env = append(c.options.Env, variables...) }

// StartReplica starts a worker with an empty disk, and sends new requests there. It returns the one before, which runs on.
func (c *Cloud) StartReplica() (old *rig.Process) {
	c.t.Helper()
	old, c.host = c.worker, c.machine()
	c.host.Setenv(c.values.only(c.t, azureWorker(c.t)).environ()...)
	c.host.Setenv(c.options.Env...)
	if c.options.Disk != nil {
		c.options.Disk(c.host.DataDir)
	}
	c.startWorker()
	return old
}

// RestartWorker kills the worker, and starts it again on the same disk.
func (c *Cloud) RestartWorker() {
	c.t.Helper()
	c.worker.Kill()
	c.startWorker()
}

func (c *Cloud) startWorker() {
	c.t.Helper()
	c.worker = c.host.Start(cmp.Or(c.options.Hangar, rig.Hangar(c.t)), "worker")
	c.replica.Store(&url.URL{Scheme: "http", Host: c.worker.Await(`listening on (\S+)\.\n`)[1]})
}

// Worker returns the newest worker's process.
func (c *Cloud) Worker() *rig.Process { return c.worker }

// WorkerData returns the newest worker's data folder.
func (c *Cloud) WorkerData() string { return c.host.DataDir }

// WorkerAddress returns the newest worker's host and port, behind the ingress. Any goroutine may call it.
func (c *Cloud) WorkerAddress() string { return c.replica.Load().Host }
