package homes

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"time"
)

// LastAnswer ends the sessions of Long and Huge.
const LastAnswer = "the very last answer"

func epoch() time.Time { return time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC) }

func project(name, repository string) Workspace {
	dir := "/home/dev/src/" + path.Base(repository)
	return Workspace{Name: name, Repository: repository, Branch: "main", Cwd: dir, GitRoot: dir}
}

// Bulk writes a new home of count sessions, oldest first, with their rows in session-store.db. Each has ten turns
// and takes about 100 KB. Session N, and no other, holds the word needleN, in its seventh answer.
func Bulk(home string, count int, seed uint64) ([]*Session, error) {
	a, sessions := newAuthor(seed), make([]*Session, count)
	instructions := a.prose(4000)
	return sessions, withStore(home, func(db store) error {
		for n := range sessions {
			began := epoch().Add(time.Duration(n) * 20 * time.Minute)
			s := NewSession(a.Uint64(), began, project(a.prose(6), fmt.Sprint("acme/service-", a.IntN(40))))
			s.Event("system.message", Data{"role": "system", "content": instructions})
			for i := range 10 {
				prompt, answer := a.prose(a.between(8, 40)), a.prose(a.between(60, 220))
				if i == 6 {
					answer += fmt.Sprintf(" needle%d ", n)
				}
				s.Turn(prompt, answer, Shell("go test ./internal/"+a.prose(1)+"/...", a.prose(120)))
			}
			if n%4 == 0 {
				s.Files["plan.md"] = fmt.Sprintf("# Plan\n\n- [x] %s\n- [ ] %s\n", a.prose(8), a.prose(8))
			}
			if err := s.Save(home); err != nil {
				return err
			}
			if err := db.add(s); err != nil {
				return err
			}
			sessions[n] = s
		}
		return nil
	})
}

// Long adds a session of that many ordinary turns to home. The prompt of turn N, from 1, starts with turnN.
func Long(home string, turns int, seed uint64) (*Session, error) {
	a := newAuthor(seed)
	s := NewSession(a.Uint64(), epoch(), project("A long session", "acme/invoice-api"))
	for n := 1; n < turns; n++ {
		s.Turn(fmt.Sprintf("turn%d %s", n, a.prose(20)), a.prose(150), Shell("make test", a.prose(120)))
	}
	return s, s.Turn(fmt.Sprintf("turn%d finish", turns), LastAnswer).Save(home)
}

// Huge adds a session to home whose log is that many megabytes, or a little more. One event is 1.7 MB.
func Huge(home string, megabytes int, seed uint64) (*Session, error) {
	a := newAuthor(seed)
	s := NewSession(a.Uint64(), epoch(), project("A very long session", "acme/invoice-api"))
	s.Turn("dump it", "done", Shell("cat big.log", a.prose(500_000)[:1_700_000]))
	for {
		if err := s.Save(home); err != nil {
			return nil, err
		}
		log, err := os.Stat(filepath.Join(s.Dir(home), "events.jsonl"))
		if err != nil {
			return nil, err
		}
		if log.Size() >= int64(megabytes)<<20 {
			return s, s.Turn("finish", LastAnswer).Save(home)
		}
		for range 20 {
			s.Turn(a.prose(20), a.prose(150), Shell("make test", a.prose(3000)))
		}
	}
}
