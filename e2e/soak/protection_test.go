//go:build linux

package soak

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/rig"
)

var unprotected = flag.Bool("unprotected", false, "soak workers that each lack one protection, and expect failures")

// protection is a part of the worker that one of the soak's checks has to miss.
type protection struct {
	name, file string
	// edits are pairs of a text in the file and what takes its place.
	edits []string
	// faults and complaint are patterns: for the faults that need the protection, and for the check's failure.
	faults, complaint string
}

var protections = []protection{
	{
		"catching up by cursor", "worker/internal/live/feed.go",
		[]string{"s.feed.since(v.cursor)", `s.feed.since(map[bool]string{true: s.feed.cursor(), false: v.cursor}[v.state < 0 && v.cursor != ""])`},
		"function instance", "a viewer differs|never said in that order",
	},
	{
		"the journal of prompts", "worker/internal/live/queue.go",
		[]string{"s.journal.saveQueue(slices.Concat(s.queue.started, waiting),", "s.journal.saveQueue(nil,"},
		"worker killed", "is lost",
	},
	{
		"knowing a prompt by its id", "worker/internal/live/queue.go",
		[]string{"err != nil || logged {", "_ = logged; err != nil {", "if s.queue.done[prompt.ID] {", "if false {"},
		"function instance", "ran twice",
	},
	{
		"saving", "worker/internal/saving/saver.go",
		[]string{"return lease.Save(ctx)", "_ = lease; return replica.Outcome{}, nil"},
		"function instance", "the bucket differs",
	},
	{
		"a lease for each worker", "internal/replica/state.go",
		[]string{"rand.Text())", `rand.Text()[:0]+"all")`},
		"overlapped", "two writers",
	},
	{
		"ending a lost socket", "worker/socket.go",
		[]string{"defer close(waiting)", ""},
		"function instance", "a leak",
	},
}

// Without -unprotected this only makes sure that the edits still fit the code.
func TestEachCheckFailsWithoutItsProtection(t *testing.T) {
	for _, p := range protections {
		t.Run(p.name, func(t *testing.T) {
			source := filepath.Join(rig.Root(), p.file)
			text, err := os.ReadFile(source)
			require.NoError(t, err)
			for i := 0; i < len(p.edits); i += 2 {
				require.Equal(t, 1, strings.Count(string(text), p.edits[i]), "%s has changed: say here how to remove this protection now", p.file)
			}
			if !*unprotected {
				return
			}
			worker := buildWith(t, source, strings.NewReplacer(p.edits...).Replace(string(text)))
			output, err := exec.CommandContext(t.Context(), os.Args[0], "-test.run=NothingIsLost", "-hangar="+worker, "-only="+p.faults,
				"-kills=60", "-outages=20", "-sockets=400", "-patience=45s", fmt.Sprint("-seed=", *seed)).CombinedOutput()
			require.Error(t, err, "the soak passed without it")
			complaint := regexp.MustCompile(`.*(` + p.complaint + `).*`).Find(output)
			require.NotNil(t, complaint, "the soak failed for another reason:\n%s", output)
			t.Logf("%.200s", strings.TrimSpace(string(complaint)))
		})
	}
}

// buildWith builds hangar as if one of its files had another text.
func buildWith(t *testing.T, source, text string) string {
	dir := t.TempDir()
	edited, overlay := filepath.Join(dir, "edited.go"), filepath.Join(dir, "overlay.json")
	replace, err := json.Marshal(map[string]any{"Replace": map[string]string{source: edited}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(edited, []byte(text), 0o600))
	require.NoError(t, os.WriteFile(overlay, replace, 0o600))
	// The users' uids have to reach the program, which a test's own folder would not let them.
	program := filepath.Join(rig.Root(), "bin", "hangar-unprotected")
	t.Cleanup(func() { _ = os.Remove(program) })
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-overlay", overlay, "-o", program, "./cmd/hangar")
	build.Dir, build.Env = rig.Root(), append(os.Environ(), "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return program
}
