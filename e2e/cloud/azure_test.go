package cloud

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
)

func TestAzure(t *testing.T) {
	t.Parallel()
	c := Azure(t)

	t.Run("the hook asks once, uploads, checks and prints the address", func(t *testing.T) {
		m := rig.NewMachine(t, c.Hub)
		m.Setenv("HANGAR_URL=" + c.URL)
		m.Prompt("<<say kestrel>>")
		hook := rig.Build(t, "scripts/postdeploy")
		stored := func() string {
			other := rig.NewMachine(t, c.Hub)
			other.Output(rig.Hangar(t), "sync", "pull", c.URL)
			return other.Output(rig.Hangar(t), "--list", "--json")
		}

		output := m.Output(hook)
		for _, part := range []string{"functions", "storage", "sign-in", "worker", "socket", "runtime"} {
			require.Regexp(t, "ok +"+part+":", output)
		}
		require.Regexp(t, "(ok|warning) +isolation:", output)
		require.Contains(t, output, "Hangar is at "+c.URL)
		require.Equal(t, "[]", stored(), "with nobody to ask, nothing is uploaded")

		require.NoError(t, os.WriteFile(filepath.Join(m.Home, "bin", "azd"), []byte("#!/bin/sh\necho \"$@\" >~/azd-was-told\n"), 0o700))
		terminal, err := pty.Start(m.Command(hook))
		require.NoError(t, err)
		defer terminal.Close()
		_, err = terminal.WriteString("Y\n")
		require.NoError(t, err)
		shown, _ := io.ReadAll(terminal) // A terminal ends with an error.
		require.Contains(t, string(shown), "[y/N]")
		require.Equal(t, "env set HANGAR_UPLOAD_SESSIONS yes", m.Output("cat", filepath.Join(m.Home, "azd-was-told")))
		require.Contains(t, stored(), "kestrel")

		m.Prompt("<<say osprey>>")
		m.Setenv("HANGAR_UPLOAD_SESSIONS=yes")
		m.Output(hook)
		require.Contains(t, stored(), "osprey")
	})

	t.Run("doctor names the part that fails", func(t *testing.T) {
		m := rig.NewMachine(t, c.Hub)
		m.Setenv("GH_TOKEN=gho_mallory")
		result := m.Hangar("doctor", "--server", c.URL)
		require.Equal(t, 1, result.Code)
		require.Regexp(t, "ok +storage:.*\nproblem +sign-in:", result.Stdout)

		m.Setenv("GH_TOKEN=gho_alice")
		key := c.values["HANGAR_WORKER_KEY"]
		c.values["HANGAR_WORKER_KEY"] = "a key that the functions do not have"
		c.DeployWorker()
		require.Regexp(t, "problem +socket:", m.Hangar("doctor", "--server", c.URL).Stdout)
		c.values["HANGAR_WORKER_KEY"] = key

		c.worker.Stop()
		require.Regexp(t, "problem +worker:", m.Hangar("doctor", "--server", c.URL).Stdout)
	})

	t.Run("each client address has its own limit", func(t *testing.T) {
		c.RestartInstance(0)
		instance := c.instances[0].url.Load()
		status := func(address string) int {
			r, err := http.NewRequest(http.MethodGet, instance.String()+"/api/boot", nil)
			require.NoError(t, err)
			r.Header.Set("Client-Ip", address)
			res, err := http.DefaultClient.Do(r)
			require.NoError(t, err)
			defer res.Body.Close()
			return res.StatusCode
		}
		for range 200 {
			require.Equal(t, http.StatusOK, status("192.0.2.1:50000"))
		}
		require.Equal(t, http.StatusTooManyRequests, status("192.0.2.1:50001"))
		require.Equal(t, http.StatusOK, status("192.0.2.2:50000"))
	})
}
