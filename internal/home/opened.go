package home

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"sync"
	"time"
)

// The interactive CLI reads a session's log when it opens it, and takes no lock until the first prompt. A turn
// that is pulled meanwhile never reaches the model. Until then only these two tell of the CLI: a list of open
// sessions, which names no process and outlasts a crash, and a log for each process.
const (
	openedFile     = "open-sessions-state.json"
	processLogsDir = "logs"
	processLogName = "process-%d-%d.log"
	openedPhrase   = "Registering foreground session: "
)

// cliStartUp is the longest that a CLI is taken to need to open its first session.
const cliStartUp = 30 * time.Second

// terminals is one look at the interactive CLIs of a home.
type terminals struct {
	home Home
	// opened has the time at which each listed session was opened.
	opened func() map[string]time.Time
}

func (h Home) terminals() *terminals {
	return &terminals{home: h, opened: sync.OnceValue(h.readOpened)}
}

// readOpened takes a list that is missing or unreadable for an empty one: older CLIs keep none.
func (h Home) readOpened() map[string]time.Time {
	folder, err := OpenFolder(h.Dir, ".")
	if err != nil {
		return nil
	}
	defer folder.Close()
	text, _ := folder.ReadFile(openedFile)
	var listed map[string]struct{ OpenedAt time.Time }
	_ = json.Unmarshal(text, &listed)
	opened := map[string]time.Time{}
	for id, session := range listed {
		opened[id] = session.OpenedAt
	}
	return opened
}

func (t *terminals) lists(id string) bool { return t != nil && !t.opened()[id].IsZero() }

// locks returns a lock for each running CLI that has opened a listed session.
func (t *terminals) locks(id string) []Lock {
	at := t.opened()[id]
	folder, err := OpenFolder(t.home.Dir, ".")
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Names(processLogsDir) // Without logs, a running CLI cannot be told from a crashed one.
	var locks []Lock
	for _, name := range names {
		var lock Lock
		if _, err := fmt.Sscanf(name, processLogName, &lock.Written, &lock.PID); err != nil || lock.Written > at.UnixMilli() || !lock.running() {
			continue
		}
		// A CLI that logs only errors does not say what it opened, and is known by when it started.
		this, some := loggedOpening(folder, path.Join(processLogsDir, name), id)
		if this || !some && at.Sub(time.UnixMilli(lock.Written)) < cliStartUp {
			locks = append(locks, lock)
		}
	}
	return locks
}

// loggedOpening reports whether a process's log says that it opened this session, and that it opened any.
func loggedOpening(folder Folder, name, id string) (this, some bool) {
	log, err := folder.Open(name)
	if err != nil {
		return false, false
	}
	defer log.Close()
	lines := bufio.NewScanner(log)
	lines.Buffer(nil, maxTextBytes)
	for !this && lines.Scan() {
		if _, opened, found := bytes.Cut(lines.Bytes(), []byte(openedPhrase)); found {
			this, some = string(bytes.TrimSpace(opened)) == id, true
		}
	}
	return this, some
}
