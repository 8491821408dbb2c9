package library

import (
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// entry is what a list needs to know of one session. Once in the index it is never changed, only replaced.
type entry struct {
	// seq is the entry's place among all the writes to the index.
	seq int64

	id, title, project, cwd, repository, branch string
	// tags has one tag on each line.
	tags                      string
	updated                   int64
	turns, checkpoints, files int
	progress                  transcript.Progress
	locks                     []home.Lock
	hasPlan, pinned           bool

	// draft is set for a folder with nothing to show, which is never listed.
	draft bool
	// unread is set until the counts and the search text have caught up with the description.
	// begun is set once the session has a cursor.
	unread, begun bool
	stamps        stamps
	stored        stored
	// remote is set for a session that has no folder here, and fetched says how much of its text has come.
	remote  bool
	fetched string

	// notes and docs are the session's documents in the search index: what is outside the log, and the log.
	notes int64
	docs  []int64
}

func (e *entry) tagList() []string {
	if e.tags == "" {
		return nil
	}
	return strings.Split(e.tags, "\n")
}

func (e *entry) allDocs() []int64 {
	if e.notes == 0 {
		return e.docs
	}
	return append([]int64{e.notes}, e.docs...)
}

func (e *entry) held() bool { return slices.ContainsFunc(e.locks, home.Lock.Held) }

func (e *entry) status() protocol.Status {
	switch held := e.held(); {
	case !held && e.progress.Over():
		return protocol.StatusIdle
	case !held:
		return protocol.StatusInterrupted
	case e.progress == transcript.Working:
		return protocol.StatusWorking
	case e.progress == transcript.Asking:
		return protocol.StatusWaiting
	default:
		return protocol.StatusLive
	}
}

func (e *entry) summary(status protocol.Status) protocol.Summary {
	return protocol.Summary{
		ID: e.id, Title: e.title, Project: e.project, Cwd: e.cwd, Repository: e.repository, Branch: e.branch,
		Turns: e.turns, Checkpoints: e.checkpoints, Files: e.files, UpdatedAt: e.updated,
		Status: status, HasPlan: e.hasPlan, Pinned: e.pinned, Tags: e.tagList(), Remote: e.remote,
	}
}

func (e *entry) bytes() []byte {
	var to codec
	e.code(&to)
	return to.out
}

// code writes the entry to c, or reads it from c. Changing it calls for a new indexVersion.
func (e *entry) code(c *codec) {
	c.number(&e.seq)
	for _, s := range []*string{&e.id, &e.title, &e.project, &e.cwd, &e.repository, &e.branch, &e.tags, &e.stored.summary, &e.fetched} {
		c.text(s)
	}
	c.number(&e.updated)
	for _, n := range []*int{&e.turns, &e.checkpoints, &e.files, &e.stored.checkpoints} {
		c.number(n)
	}
	c.number(&e.progress)
	c.flags(&e.hasPlan, &e.pinned, &e.draft, &e.unread, &e.begun, &e.remote, &e.stamps.plan, &e.stamps.checkpoints)
	for _, s := range []*home.Stamp{&e.stamps.core, &e.stamps.rest, &e.stored.rows} {
		c.number(s)
	}
	for i := range c.length(&e.locks) {
		c.number(&e.locks[i].PID)
		c.number(&e.locks[i].Written)
		c.text(&e.locks[i].Hold)
	}
	c.number(&e.notes)
	for i := range c.length(&e.docs) {
		c.number(&e.docs[i])
	}
}

// Live reports whether a status is that of a session which a process holds.
func Live(status protocol.Status) bool {
	return status == protocol.StatusLive || status == protocol.StatusWorking || status == protocol.StatusWaiting
}
