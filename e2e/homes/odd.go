package homes

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// Case is one damaged or unusual session, and what a reader should make of it. None is live.
type Case struct {
	Case string `json:"case"`
	ID   string `json:"id"`
	// Search finds this session and no other.
	Search  string `json:"search"`
	Title   string `json:"title"`
	Project string `json:"project"`
	Turns   int    `json:"turns"`
}

// Odd writes a new home with one session for each kind of fault that turns up in real homes, and two folders
// that are not sessions. Only the first has rows in session-store.db.
func Odd(home string, seed uint64) ([]Case, error) {
	var cases []Case
	var sessions []*Session
	rng := newRand(seed)
	add := func(kind, search string, w Workspace) *Session {
		s := NewSession(rng.Uint64(), epoch(), w).Turn("first question", "first answer")
		cases = append(cases, Case{Case: kind, ID: s.ID, Search: search, Title: w.Name, Project: "invoice-api", Turns: 2})
		sessions = append(sessions, s)
		return s
	}
	last := func() *Case { return &cases[len(cases)-1] }
	named := func(name string) Workspace { return project(name, "acme/invoice-api") }

	add("clean", "aspen", named("Clean")).Turn("q", "aspen")
	add("no row in the database", "birch", named("No row")).Turn("q", "birch")

	add("raw U+2028 in a string", "cedar", named("Separator")).Turn("q", "one\u2028cedar").corrupt(`\u2028`, "\u2028")

	add("raw newlines in an event", "dogwood", named("Newlines")).
		Turn("q", "a", Shell("ls", "one\ntwo\nthree")).Turn("q", "dogwood").corrupt(`\n`, "\n")
	last().Turns = 3

	s := add("NUL padding after a crash", "eucalyptus", named("Crash")).Turn("q", "eucalyptus")
	s.unsaved = append(s.unsaved, make([]byte, 1000+rng.IntN(3000)))

	s = add("glued: a torn event, then its full rewrite", "ginkgo", named("Glued")).Turn("q", "ginkgo")
	answer := &s.unsaved[len(s.unsaved)-2]
	*answer = slices.Concat((*answer)[:10+rng.IntN(len(*answer)-20)], *answer)

	add("unknown type, negative count, empty data", "hawthorn", named("Future")).
		Event("future.thing", Data{"anything": []int{1}}).
		Event("session.compaction_complete", Data{"success": true, "tokensRemoved": -2098}).
		Event("session.task_complete", Data{}).
		Turn("q", "hawthorn")

	add("killed during a tool call", "ironwood", named("Interrupted")).Interrupted("run the ironwood job", Shell("sleep 1000", ""))

	add("no cwd or repository", "juniper", named("Bare")).Turn("q", "juniper")
	sessions[len(sessions)-1].Workspace, last().Project = Workspace{ID: last().ID, Name: "Bare"}, ""

	add("cwd from another OS", "kauri", Workspace{Name: "Windows", Cwd: `C:\src\Ledger`}).Turn("q", "kauri")
	last().Project = "Ledger"

	add("two Chinese characters inside a sentence", "备份", named("数据库")).Turn("q", "上线之前请先备份全部订单数据")

	w := named("Chosen id")
	w.ID = "team-4-job-19"
	add("an id that is not a UUID", "larch", w).Turn("q", "larch")

	add("a word of a tool command", "magnolia-api", named("Command")).
		Turn("q", "a", Shell("kubectl rollout restart deploy/magnolia-api", "restarted"))

	w = named(`Fix: the "quoted" name # isn't a comment`)
	w.UserNamed = true
	add("quoted YAML values", "nutmeg", w).Turn("q", "nutmeg")

	add("a lock whose pid now belongs to another program", "oleander", named("Stale lock")).
		Turn("q", "oleander").Files["inuse.1.lock"] = "1\n"

	return cases, withStore(home, func(db store) error {
		err := db.add(sessions[0])
		for _, s := range sessions {
			err = errors.Join(err, s.Save(home))
		}
		for _, notASession := range []string{s.newID(), ".session-operation-locks"} {
			err = errors.Join(err, os.Mkdir(filepath.Join(home, "session-state", notASession), 0o700))
		}
		return err
	})
}

func (s *Session) corrupt(good, bad string) {
	for i, line := range s.unsaved {
		s.unsaved[i] = bytes.ReplaceAll(line, []byte(good), []byte(bad))
	}
}
