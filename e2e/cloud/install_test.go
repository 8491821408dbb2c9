package cloud

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
)

func TestAReleaseArchiveServesAndAnswers(t *testing.T) {
	t.Parallel()
	m := rig.NewMachine(t, rig.Hub(t))
	m.Output("tar", "-xzf", pack(t, runtime.GOOS+"/"+runtime.GOARCH))
	hangar := filepath.Join(m.Work, "hangar")
	require.Contains(t, m.Output(hangar, "--version"), "v1.2.3")
	licences, err := os.ReadFile(filepath.Join(m.Work, "LICENSES.txt"))
	require.NoError(t, err)
	for _, part := range []string{"==== Hangar", "==== modernc.org/sqlite", "preact"} {
		require.Contains(t, string(licences), part)
	}

	m.Setenv("PORT=0")
	server := m.Start(hangar, "serve").Await(`Open (http://[^/]+)`)[1]
	require.Equal(t, "kestrel", m.Output(hangar, "ask", "--server", server, "<<say kestrel>>"))
	require.Contains(t, m.Output(hangar, "--list", "--search", "kestrel"), "project")
	require.Contains(t, m.Output(hangar, "doctor", "--server", server), "isolation: none is needed")
}
