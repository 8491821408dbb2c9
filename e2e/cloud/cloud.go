// Package cloud runs Hangar on loopback in the shape that it has in a cloud: the real function package over
// Azurite, and a worker on another origin, each with the variables that its template sets.
package cloud

import (
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/fakehub"
	"github.com/hangar-project/hangar/e2e/rig"
)

// Cloud is a deployment that alice and bob may sign in to.
type Cloud struct {
	Hub *fakehub.Hub
	// URL is the origin of the functions.
	URL string

	t      rig.T
	values settings
	// handler is the program in Azure's package.
	handler   string
	options   Options
	instances [2]instance
	// worker is the newest replica, and host its machine.
	worker *rig.Process
	host   *rig.Machine
	// replica is where the workers' ingress sends requests.
	replica atomic.Pointer[url.URL]
}

// newCloud starts all but the functions and the worker. front is what the functions' address leads to.
func newCloud(t rig.T, front http.Handler) *Cloud {
	c := &Cloud{Hub: rig.Hub(t), t: t, values: sample()}
	c.URL = serve(t, front)
	c.replica.Store(&url.URL{}) // Until there is one, the ingress answers 502.
	ingress := serve(t, &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(c.replica.Load())
		r.Out.Host = r.In.Host
	}})
	maps.Copy(c.values, settings{
		"BASE_URL": c.URL, "HANGAR_FUNCTIONS_URL": c.URL, "HANGAR_WORKER_URL": ingress, "HANGAR_WORKER_URLS": ingress, "PORT": "0",
		"GITHUB_CLIENT_ID": fakehub.ClientID, "GITHUB_CLIENT_SECRET": "", "AZURE_STORAGE_CONNECTION_STRING": rig.Azurite(t),
	})
	return c
}

// DeployWorker does what Container Apps does: it starts a replica with an empty disk, sends new requests there,
// and then stops the old one.
func (c *Cloud) DeployWorker() {
	c.t.Helper()
	if old := c.StartReplica(); old != nil {
		require.Zero(c.t, old.Stop())
	}
}

// machine returns a computer that nobody is signed in to.
func (c *Cloud) machine() *rig.Machine {
	m := rig.NewMachine(c.t, c.Hub)
	m.Setenv("GH_TOKEN=")
	return m
}

func serve(t rig.T, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

// pack builds an archive as `make dist` does, and returns its path.
func pack(t rig.T, target string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), rig.Build(t, "scripts/pack"), "-out", t.TempDir(), "-version", "v1.2.3", target)
	cmd.Dir, cmd.Stderr = rig.Root(), os.Stderr
	path, err := cmd.Output()
	require.NoError(t, err)
	return strings.TrimSpace(string(path))
}

// freeAddress is for programs that cannot say which port they were given. It leaves a connection in TIME_WAIT on
// the port, so that for a minute only a listener that names the port gets it.
func freeAddress(t rig.T) (address, port string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	caller, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	defer caller.Close()
	accepted, err := listener.Accept()
	require.NoError(t, err)
	require.NoError(t, accepted.Close()) // The end that closes first is the one that waits.
	return listener.Addr().String(), strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}
