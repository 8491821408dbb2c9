package home_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/hangar-project/hangar/internal/home"
)

func sessionWith(t *testing.T, files map[string]string) *home.Session {
	t.Helper()
	session, err := home.Home{Dir: t.TempDir()}.Create("abcdef123456")
	require.NoError(t, err)
	t.Cleanup(func() { session.Close() })
	for name, text := range files {
		require.NoError(t, session.MkdirAll(filepath.Dir(name), 0o700))
		require.NoError(t, session.Replace(name, []byte(text)))
	}
	return session
}

func content(t *testing.T, session *home.Session, name string) string {
	t.Helper()
	data, err := session.ReadFile(name)
	require.NoError(t, err)
	return string(data)
}

func TestWorkspaceAsPeopleSaveIt(t *testing.T) {
	for _, text := range []string{
		"name: 2024\nuser_named: true\nupdated_at: 2026-06-02T10:00:00.000Z\n",
		"\ufeffname: '2024'\r\n\r\nuser_named: True\r\nupdated_at: '2026-06-02T12:00:00+02:00'",
		"name: 2024\nuser_named: yes\nupdated_at: 2026/06/02t12:00:00.000+0200\n",
		"# mine\nupdated_at: 2026-06-02 10:00:00\nuser_named: \"true\"\nname: |\n  2024\nfuture: [1, 2]\n",
	} {
		w, err := home.ParseWorkspace([]byte(text))
		require.NoError(t, err)
		assert.Equal(t, "2024", w.Title("id", "generated"), text)
		assert.Equal(t, "2026-06-02T10:00:00.000Z", w.Updated().UTC().Format(home.TimeLayout), text)
	}
}

func TestTitlePrecedence(t *testing.T) {
	const id = "0123456789"
	assert.Equal(t, "own", home.Workspace{Name: "own", UserNamed: true, Summary: "old"}.Title(id, "stored"))
	assert.Equal(t, "stored", home.Workspace{Name: "auto", Summary: "old"}.Title(id, "stored"))
	assert.Equal(t, "auto", home.Workspace{Name: "auto", Summary: "old"}.Title(id, " "))
	assert.Equal(t, "old one", home.Workspace{UserNamed: true, Summary: "old\none"}.Title(id, ""))
	assert.Equal(t, "01234567", home.Workspace{}.Title(id, ""))
}

func TestSetNameKeepsTheRest(t *testing.T) {
	session := sessionWith(t, map[string]string{home.WorkspaceFile: "# mine\nid: x\nname: old\nfuture:\n  keys: [1, 2]\ncreated_at: 2026-01-01T00:00:00.000Z\n"})
	require.NoError(t, session.SetName("a: b #c", time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)))
	assert.Equal(t, "# mine\nid: x\nname: 'a: b #c'\nfuture:\n  keys: [1, 2]\ncreated_at: 2026-01-01T00:00:00.000Z\n"+
		"user_named: true\nupdated_at: 2026-06-01T00:00:00.000Z\n", content(t, session, home.WorkspaceFile))

	for _, name := range []string{"null", "123", "true", "~", "- x", `"q"`, "会议 🎉", "*a", "2026-01-01"} {
		require.NoError(t, session.SetName(name, time.Now()))
		w, err := session.Workspace()
		require.NoError(t, err)
		assert.Equal(t, name, w.Name)
	}
}

func TestSetNameLeavesAFileThatItCannotParse(t *testing.T) {
	for _, text := range []string{"name: [unclosed\n", "- a list\n", "name: a\nname: b\n", "name: a\n---\nmore: b\n"} {
		session := sessionWith(t, map[string]string{home.WorkspaceFile: text})
		assert.ErrorContains(t, session.SetName("new", time.Now()), "cannot be parsed", text)
		assert.Equal(t, text, content(t, session, home.WorkspaceFile))
	}
}

func TestAFailedReplaceLeavesTheOldFileAndNoOther(t *testing.T) {
	session := sessionWith(t, map[string]string{"plan.md": "old"})
	require.Error(t, session.ReplaceWith("plan.md", func(w io.Writer) error {
		fmt.Fprint(w, "new")
		return errors.New("disk full")
	}))
	assert.Equal(t, "old", content(t, session, "plan.md"))
	names, err := session.Names(".")
	require.NoError(t, err)
	assert.Equal(t, []string{"plan.md"}, names)
}

func TestContextHasThePlanAndTheLastThreeCheckpoints(t *testing.T) {
	files := map[string]string{
		home.WorkspaceFile:     "name: Refunds\nrepository: acme/api\n",
		home.PlanFile:          "\ufeff- [ ] ship\r\n",
		"checkpoints/index.md": "| # | Title | File |\n|---|---|---|\n| 10 | A | B | 010-step.md |\n",
	}
	for _, n := range []int{1, 2, 3, 10} {
		files[fmt.Sprintf("checkpoints/%03d-step.md", n)] = fmt.Sprintf("<overview>\nstage %d.\n</overview>", n)
	}
	files["checkpoints/002-step.md"], _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(files["checkpoints/002-step.md"])
	text, err := sessionWith(t, files).Context()
	require.NoError(t, err)
	for _, part := range []string{"Name: Refunds", "acme/api", "\n- [ ] ship\n", "stage 2.", "Checkpoint 3: step", "Checkpoint 10: A | B"} {
		assert.Contains(t, text, part)
	}
	assert.NotContains(t, text, "stage 1.")

	text, err = sessionWith(t, map[string]string{home.WorkspaceFile: "cwd: /src\n"}).Context()
	require.NoError(t, err)
	assert.Empty(t, text)
}

func TestMarksMergeToTheSameInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		replicas := make([]home.Marks, 3)
		for range rapid.IntRange(0, 12).Draw(t, "edits") {
			m := &replicas[rapid.IntRange(0, 2).Draw(t, "replica")]
			now := time.UnixMilli(rapid.Int64Range(1, 5).Draw(t, "clock"))
			m.SetPinned(rapid.Bool().Draw(t, "pin"), now)
			m.SetTags(rapid.SliceOf(rapid.SampledFrom([]string{"a", "b", "c"})).Draw(t, "tags"), now)
		}
		var one, other home.Marks
		for i, m := range rapid.Permutation(replicas).Draw(t, "order") {
			stored, err := home.ParseMarks(m.Bytes())
			require.NoError(t, err)
			one.Merge(stored)
			other.Merge(replicas[i])
		}
		require.Equal(t, one.Bytes(), other.Bytes())
	})
}

func TestMarksKeepBothSidesEdits(t *testing.T) {
	var laptop, phone home.Marks
	laptop.SetTags([]string{"old"}, time.UnixMilli(100))
	phone.Merge(laptop)
	laptop.SetTags([]string{"old", "work"}, time.UnixMilli(200))
	// The phone's clock is behind.
	phone.SetTags([]string{"home"}, time.UnixMilli(50))
	laptop.Merge(phone)
	assert.Equal(t, []string{"home", "work"}, laptop.TagNames())
}

func TestOnlyARunningProcessThatIsOldEnoughHoldsASession(t *testing.T) {
	mine := fmt.Sprintf("inuse.%d.lock", os.Getpid())
	session := sessionWith(t, map[string]string{mine: "", "inuse.2147483000.lock": "", "inuse.2147483000.hold": "", "inuse.0.lock": ""})
	holders, err := session.Holders()
	require.NoError(t, err)
	assert.Equal(t, []int{os.Getpid()}, holders)
	require.ErrorIs(t, session.RequireIdle(), home.ErrLive)

	require.NoError(t, session.Chtimes(mine, time.Time{}, time.Now().Add(-24*time.Hour)))
	require.NoError(t, session.RequireIdle())
	names, err := session.Names(".")
	require.NoError(t, err)
	assert.Equal(t, []string{"inuse.0.lock"}, names)
}

func TestRepairNamesEachDamagedLineAndKeepsTheOriginal(t *testing.T) {
	event := func(id string) string { return `{"type":"x","data":{"a":"b c"},"id":"` + id + `","timestamp":"t"}` }
	damaged := strings.Join([]string{
		event("1"), event("2")[:20] + event("2"), "", event("3"), event("3"), strings.Replace(event("4"), " ", "\n", 1),
		event("5"), "\x00\x00", event("6"), event("7")[:30],
	}, "\n")
	session := sessionWith(t, map[string]string{home.LogFile: damaged})
	faults, err := session.Faults(t.Context())
	require.NoError(t, err)
	var got [][3]int
	for _, f := range faults {
		got = append(got, [3]int{f.Line, f.LastLine, f.Recovered})
	}
	assert.Equal(t, [][3]int{{2, 2, 1}, {5, 5, 0}, {6, 7, 1}, {9, 9, 0}, {11, 11, 0}}, got)

	backup, err := session.Repair(t.Context(), time.Now())
	require.NoError(t, err)
	assert.Equal(t, damaged, content(t, session, backup))
	assert.Equal(t, 6, strings.Count(content(t, session, home.LogFile), "\n"))
	faults, err = session.Faults(t.Context())
	require.NoError(t, err)
	assert.Empty(t, faults)
}

func TestAnEditLeavesOtherLinesAsTheyWere(t *testing.T) {
	long := strings.Repeat("word ", 40) + "end"
	before := "# mine\nsummary: " + long + "\nlist:\n  - one\n"
	after, err := home.EditWorkspace([]byte(before), map[string]string{"name": long})
	require.NoError(t, err)
	assert.Equal(t, before+"name: "+long+"\nuser_named: true\n", string(after))
}
