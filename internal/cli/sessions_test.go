package cli_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/e2e/homes"
	"github.com/hangar-project/hangar/e2e/rig"
	"github.com/hangar-project/hangar/internal/cli"
)

// hangarOn runs a command line in this process, with a machine's environment.
func hangarOn(t *testing.T, m *rig.Machine, stdin string, args ...string) rig.Result {
	env := map[string]string{}
	for _, variable := range m.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		env[name] = value
	}
	var stdout, stderr strings.Builder
	code := cli.Run(t.Context(), args, cli.World{Env: env, Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr, Version: "1.2.3"})
	return rig.Result{Stdout: stdout.String(), Stderr: stderr.String(), Code: code}
}

// machineWith has a session for each name, oldest first, with the ids aa, bb and so on.
func machineWith(t *testing.T, names ...string) *rig.Machine {
	m := rig.NewMachine(t, rig.Hub(t))
	for i, name := range names {
		w := homes.Workspace{ID: strings.Repeat(string(rune('a'+i)), 2), Name: name, Cwd: "/src/api", Repository: "acme/api", Branch: "main"}
		s := homes.NewSession(uint64(i), time.Date(2026, 6, 1, i, 0, 0, 0, time.UTC), w).Turn("first", "avocet").Turn("second", "about "+name)
		require.NoError(t, s.Save(m.CopilotHome))
	}
	return m
}

func TestExitCodes(t *testing.T) {
	m := machineWith(t, "One")
	for line, want := range map[string]int{
		"--version": 0, "--help": 0, "--list": 0, "--list=0": 0, "completion bash": 0, "show a --format html": 0, "doctor": 0,
		"show zz": 1, "rename ../aa x": 1, "delete aa": 1,
		"--nonsense": 2, "lsit": 2, "--list x": 2, "--list -1": 2, "--list=-1": 2, "--list 1 2": 2, "--list --exclude (": 2,
		"show": 2, "show aa --format pdf": 2, "show aa --tail -1": 2, "rename aa": 2, "delete": 2,
	} {
		result := hangarOn(t, m, "", strings.Fields(line)...)
		assert.Equal(t, want, result.Code, "%s: %s", line, result.Stderr)
		assert.Equal(t, want == 0, result.Stdout != "", line)
		assert.Equal(t, want != 0, result.Stderr != "", line)
	}
}

func TestTheTableLinesUpAndCannotCommandTheTerminal(t *testing.T) {
	m := machineWith(t, "Oldest", "会议 notes", "\x1b]0;owned\x07Bell\x07")
	lines := strings.Split(hangarOn(t, m, "", "--list", "2").Stdout, "\n")
	require.Len(t, lines, 4)
	for i, want := range []string{
		"ID  PROJECT  TITLE       REPO/BRANCH    MSGS  UPDATED",
		"cc  api      Bell        acme/api@main     2  ",
		"bb  api      会议 notes  acme/api@main     2  ",
	} {
		assert.Equal(t, want, lines[i][:len(want)])
	}
}

func TestJSON(t *testing.T) {
	m := machineWith(t, "One", "Two", "Three")
	var rows []map[string]any
	require.NoError(t, json.Unmarshal([]byte(hangarOn(t, m, "", "--list", "--json", "--exclude", "^T{1,2}w", "--exclude", "^cc$").Stdout), &rows))
	require.Len(t, rows, 1)
	assert.Regexp(t, `^2026-06-01T00:0\d:\d\d\.\d{3}Z$`, rows[0]["updatedAt"])
	delete(rows[0], "updatedAt")
	assert.Equal(t, map[string]any{
		"id": "aa", "title": "One", "project": "api", "cwd": "/src/api", "repository": "acme/api", "branch": "main",
		"turns": 2.0, "checkpoints": 0.0, "live": false,
	}, rows[0])

	assert.Equal(t, "[]\n", hangarOn(t, m, "", "--list", "--json", "--copilot-home", t.TempDir()).Stdout)
	assert.Contains(t, hangarOn(t, m, "", "--list", "1", "--search", "avocet", "--json").Stderr, "best 1 of 3 matches")
}

func TestShowRenameAndComplete(t *testing.T) {
	m := machineWith(t, "One", "Two")
	require.Zero(t, hangarOn(t, m, "", "rename", "b", "Better name").Code)
	assert.Equal(t, "# Better name\n\n## You\n\nsecond\n\n### Copilot\n\nabout Two\n", hangarOn(t, m, "", "show", "b", "--tail", "1").Stdout)
	assert.Regexp(t, "^bb\tBetter name\naa\tOne\n", hangarOn(t, m, "", "__complete", "show", "").Stdout)
}

func TestDeleteAsksAndReportsAPartialFailure(t *testing.T) {
	m := machineWith(t, "One", "Two")
	assert.Equal(t, 1, hangarOn(t, m, "n\n", "delete", "aa").Code)
	assert.DirExists(t, m.SessionDir("aa"))
	assert.Zero(t, hangarOn(t, m, "Y\n", "delete", "aa").Code)
	assert.NoDirExists(t, m.SessionDir("aa"))

	result := hangarOn(t, m, "", "delete", "zz", "b", "--yes")
	assert.Equal(t, rig.Result{Code: 1, Stdout: "Deleted bb\n", Stderr: "hangar: There is no session \"zz\".\n"}, result)
}

func TestAfterARepairTheRealCLIRecallsAGluedAnswer(t *testing.T) {
	m := machineWith(t)
	// Only the answer holds these words: the prompt that asks for it does not.
	id, _ := m.Prompt("<<stream 3 0>>")
	const recall = "<<recall w1 w2>>"
	path := filepath.Join(m.SessionDir(id), "events.jsonl")
	log, err := os.ReadFile(path)
	require.NoError(t, err)
	at := bytes.LastIndex(log, []byte(`{"type":"assistant.message"`))
	require.Positive(t, at)
	glued := bytes.Join([][]byte{log[:at+48], log[at:]}, nil)

	require.NoError(t, os.WriteFile(path, glued, 0o600))
	unrepaired := m.Resume(id, recall)

	require.NoError(t, os.WriteFile(path, glued, 0o600))
	found := hangarOn(t, m, "", "doctor", id[:8])
	assert.Equal(t, 1, found.Code)
	assert.Regexp(t, `damaged .* line \d+: .*glued`, found.Stdout)
	require.Zero(t, hangarOn(t, m, "", "doctor", id[:8], "--fix").Code)
	repaired, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, string(log), string(repaired))
	assert.Equal(t, []string{"recalled=false", "recalled=true"}, []string{unrepaired, m.Resume(id, recall)})
}

func TestTheRealCLIKeepsOurNameAndItsSessionCanBeDeleted(t *testing.T) {
	hub := rig.Hub(t)
	m := rig.NewMachine(t, hub)
	id, _ := m.Prompt("<<say avocet>>")
	require.Zero(t, hangarOn(t, m, "", "rename", id, `Fix: "it" #1`).Code)

	running := m.Start(rig.CLI(t), "--resume="+id, "--allow-all", "-p", "<<wait held>>")
	require.NoError(t, hub.Await(t.Context(), "held"))
	assert.Contains(t, hangarOn(t, m, "", "--json").Stdout, `"live":true`)
	assert.Contains(t, hangarOn(t, m, "", "delete", id, "--yes").Stderr, "is live")
	hub.Release("held")
	<-running.Exited()

	assert.Regexp(t, `"title":"Fix: \\"it\\" #1".*"turns":2,.*"live":false`, hangarOn(t, m, "", "--json", "--search", "avocet").Stdout)
	assert.Contains(t, hangarOn(t, m, "", "doctor").Stdout, "knows of 1 session")
	require.Zero(t, hangarOn(t, m, "", "delete", id, "--yes").Code)
	assert.NotContains(t, hangarOn(t, m, "", "doctor").Stdout, "knows of")
}
