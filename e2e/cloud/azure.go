package cloud

import (
	"archive/zip"
	"encoding/json"
	"net"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
)

// Azure starts two instances from the function package, which take requests in turn, and a worker.
func Azure(t rig.T) *Cloud {
	t.Helper()
	return azure(t, customHandler(t, unzip(t, pack(t, "azure"))), Options{})
}

// AzureWith is Azure for a test that changes or breaks its parts. It spares the time that packing takes.
func AzureWith(t rig.T, options Options) *Cloud {
	t.Helper()
	return azure(t, rig.Build(t, "cmd/hangar-azure"), options)
}

func azure(t rig.T, handler string, options Options) *Cloud {
	t.Helper()
	var (
		c        *Cloud
		requests atomic.Uint64
	)
	// Like the host's proxy, it replaces Host and X-Forwarded-For, and passes on the front end's Client-IP.
	c = newCloud(t, proxy(func(r *httputil.ProxyRequest) {
		r.SetURL(c.instances[requests.Add(1)%2].url.Load())
		r.SetXForwarded()
		r.Out.Header.Set("Client-Ip", r.In.RemoteAddr)
	}))
	c.apply(options)
	c.handler = handler
	for i := range c.instances {
		c.RestartInstance(i)
	}
	c.DeployWorker()
	return c
}

// instance is one process of the functions.
type instance struct {
	process *rig.Process
	url     atomic.Pointer[url.URL]
}

// Instance returns the process of the first or the second instance, and its own host and port.
func (c *Cloud) Instance(which int) (*rig.Process, string) {
	return c.instances[which].process, c.instances[which].url.Load().Host
}

// RestartInstance kills the first or the second instance, if it runs, and starts another in its place.
func (c *Cloud) RestartInstance(which int) {
	i := &c.instances[which]
	if i.process != nil {
		i.process.Kill()
	}
	address, port := freeAddress(c.t)
	m := c.machine()
	m.Work = filepath.Dir(c.handler)
	m.Setenv(c.values.only(c.t, azureFunctions(c.t)).environ()...)
	// A managed identity exists only in Azure, and must never be asked for here.
	m.Setenv("AZURE_STORAGE_ACCOUNT=", "AZURE_STORAGE_CONNECTION_STRING="+c.values["AZURE_STORAGE_CONNECTION_STRING"])
	m.Setenv("FUNCTIONS_CUSTOMHANDLER_PORT=" + port)
	m.Setenv(c.options.Env...)
	i.process = m.Start(c.handler)
	awaitListener(c.t, i.process, address)
	i.url.Store(&url.URL{Scheme: "http", Host: address})
}

// customHandler reads a package as the Functions host does, and returns the program that every request goes to.
func customHandler(t rig.T, dir string) string {
	t.Helper()
	decode := func(path string, into any) {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		require.NoError(t, json.Unmarshal(text, into), path)
	}
	var host struct {
		CustomHandler struct {
			Description               struct{ DefaultExecutablePath string }
			EnableProxyingHTTPRequest bool
		}
		Extensions struct{ HTTP struct{ RoutePrefix *string } }
	}
	decode(filepath.Join(dir, "host.json"), &host)
	require.True(t, host.CustomHandler.EnableProxyingHTTPRequest, "the host would wrap each request in JSON")
	require.Equal(t, new(""), host.Extensions.HTTP.RoutePrefix, "the host would serve only /api")

	type binding struct {
		Type, AuthLevel, Route string
		Methods                []string
	}
	var function struct{ Bindings []binding }
	functions, _ := filepath.Glob(filepath.Join(dir, "*", "function.json"))
	require.Len(t, functions, 1)
	decode(functions[0], &function)
	require.Equal(t, []binding{{Type: "httpTrigger", AuthLevel: "anonymous", Route: "{*route}"}, {Type: "http"}}, function.Bindings)
	return filepath.Join(dir, host.CustomHandler.Description.DefaultExecutablePath)
}

// unzip keeps the execute bits, as both platforms do.
func unzip(t rig.T, path string) string {
	t.Helper()
	archive, err := zip.OpenReader(path)
	require.NoError(t, err)
	defer archive.Close()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, archive))
	return dir
}

func awaitListener(t rig.T, process *rig.Process, address string) {
	t.Helper()
	for timeout := time.After(rig.Patience); ; {
		if conn, err := net.Dial("tcp", address); err == nil {
			conn.Close()
			return
		}
		select {
		case <-process.Exited():
			require.FailNow(t, "it ended before it listened", process.Output())
		case <-timeout:
			require.FailNow(t, "it never listened", process.Output())
		case <-time.After(5 * time.Millisecond):
		}
	}
}
