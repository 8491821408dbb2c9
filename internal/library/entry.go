package library

import (
	"encoding/binary"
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
	case !held && e.progress == transcript.Finished:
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
		Status: status, HasPlan: e.hasPlan, Pinned: e.pinned, Tags: e.tagList(),
	}
}

// code writes the entry to c, or reads it from c. Changing it calls for a new indexVersion.
func (e *entry) code(c *codec) {
	number(c, &e.seq)
	for _, s := range []*string{&e.id, &e.title, &e.project, &e.cwd, &e.repository, &e.branch, &e.tags, &e.stored.summary} {
		c.text(s)
	}
	number(c, &e.updated)
	for _, n := range []*int{&e.turns, &e.checkpoints, &e.files, &e.stored.checkpoints} {
		number(c, n)
	}
	number(c, &e.progress)
	c.flags(&e.hasPlan, &e.pinned, &e.draft, &e.unread, &e.begun, &e.stamps.plan, &e.stamps.checkpoints)
	for _, s := range []*home.Stamp{&e.stamps.core, &e.stamps.rest, &e.stored.rows} {
		number(c, s)
	}
	for i := range length(c, &e.locks) {
		number(c, &e.locks[i].PID)
		number(c, &e.locks[i].Written)
	}
	number(c, &e.notes)
	for i := range length(c, &e.docs) {
		number(c, &e.docs[i])
	}
}

// codec is a compact encoding that reads without copying. Every list starts by loading all entries, and
// columns or JSON would take ten times as long.
type codec struct {
	reading bool
	in      string
	out     []byte
	// broken is set when in ends too soon.
	broken bool
}

func number[T ~int | ~int64 | ~uint64](c *codec, n *T) {
	if !c.reading {
		c.out = binary.AppendUvarint(c.out, uint64(*n))
		return
	}
	var value uint64
	for i := range min(len(c.in), binary.MaxVarintLen64) {
		value |= uint64(c.in[i]&0x7f) << (7 * i)
		if c.in[i] < 0x80 {
			*n, c.in = T(value), c.in[i+1:]
			return
		}
	}
	c.in, c.broken = "", true
}

// count codes how many things follow. Each takes a byte at least, which bounds a damaged count.
func (c *codec) count(n int) int {
	if number(c, &n); c.reading && (n < 0 || n > len(c.in)) {
		c.in, c.broken = "", true
		return 0
	}
	return n
}

func length[T any](c *codec, list *[]T) int {
	n := c.count(len(*list))
	if c.reading && n > 0 {
		*list = make([]T, n)
	}
	return n
}

func (c *codec) text(s *string) {
	if n := c.count(len(*s)); c.reading {
		*s, c.in = c.in[:n], c.in[n:]
	} else {
		c.out = append(c.out, *s...)
	}
}

func (c *codec) flags(flags ...*bool) {
	bits := 0
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	if number(c, &bits); c.reading {
		for i, flag := range flags {
			*flag = bits&(1<<i) != 0
		}
	}
}
