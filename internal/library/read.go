package library

import (
	"cmp"
	"context"
	"hash/crc32"
	"io"
	"iter"
	"slices"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/transcript"
)

const (
	// stepBytes is how much of one log goes into one update, which bounds memory on a log of any size.
	stepBytes = 16 << 20
	// A caller that is not to be kept waiting reads this much of so many logs, and leaves the rest to the background.
	promptStepBytes = 256 << 10
	promptSessions  = 32
	// sealBytes is how much of a log's read part is compared to tell an append from a rewrite.
	sealBytes = 1 << 10
)

// cursor is how far a session has been read. Lists do not need it, so it is kept apart from the entry.
type cursor struct {
	offset int64
	// The log was this file, with this size and time, and seal is a checksum of what came just before offset.
	identity, seal uint64
	size, modified int64
	// prompts are the hashes of the ids of the user's messages, since a damaged log may repeat one.
	prompts []home.Stamp
	files   []string
	// notes is a checksum of the text of the notes.
	notes uint64
}

func (c *cursor) code(to *codec) {
	for _, n := range []*int64{&c.offset, &c.size, &c.modified} {
		to.number(n)
	}
	for _, n := range []*uint64{&c.identity, &c.seal, &c.notes} {
		to.number(n)
	}
	for i := range to.length(&c.prompts) {
		to.number(&c.prompts[i])
	}
	for i := range to.length(&c.files) {
		to.text(&c.files[i])
	}
}

// continues reports whether the log has at most been appended to since the cursor was left.
func (c *cursor) continues(log *home.Log) bool {
	if log.Info == nil || log.Identity() != c.identity || log.Size() < c.size {
		return false
	}
	if log.Size() == c.size {
		return log.Info.ModTime().UnixNano() == c.modified
	}
	return seal(log, c.offset) == c.seal
}

func seal(log *home.Log, offset int64) uint64 {
	var last [sealBytes]byte
	from := max(0, offset-sealBytes)
	n, _ := io.ReadFull(io.NewSectionReader(log, from, offset-from), last[:]) // A failed read gives another sum.
	return uint64(crc32.ChecksumIEEE(last[:n]))
}

func (ix *index) cursor(ctx context.Context, e *entry) (cursor, error) {
	var c cursor
	if !e.begun {
		return c, nil
	}
	body, err := ix.blob(ctx, `SELECT body FROM cursors WHERE id = ?`, e.id)
	if body == nil {
		return c, err
	}
	from := codec{reading: true, in: string(body)}
	if c.code(&from); from.broken {
		return c, errDamaged
	}
	return c, nil
}

// unread returns those of some sessions that have more to be read, newest first. nil stands for all sessions.
func (ix *index) unread(ids []string) []*entry {
	var unread []*entry
	if ids == nil {
		unread = ix.where(func(e *entry) bool { return e.unread })
	}
	for _, id := range ids {
		if e := ix.entry(id); e != nil && e.unread {
			unread = append(unread, e)
		}
	}
	slices.SortFunc(unread, func(a, b *entry) int { return cmp.Compare(b.updated, a.updated) })
	return unread
}

// readAll reads some sessions to their ends. nil stands for all sessions.
func (p *pass) readAll(ctx context.Context, ids []string) error {
	for unread := p.unread(ids); len(unread) > 0; unread = p.unread(ids) {
		if err := p.readStep(ctx, unread, stepBytes); err != nil {
			return err
		}
	}
	return nil
}

// readSome reads what takes a moment, and leaves the rest to the background.
func (l *Library) readSome(ctx context.Context, p *pass, unread []*entry) error {
	if err := p.readStep(ctx, unread[:min(len(unread), promptSessions)], promptStepBytes); err != nil {
		return err
	}
	if slices.ContainsFunc(unread, func(e *entry) bool { e = p.entry(e.id); return e != nil && e.unread }) {
		l.catchUp()
	}
	return nil
}

func (p *pass) readStep(ctx context.Context, unread []*entry, limit int64) error {
	store := storeOf(p.home)
	defer store.close()
	return p.apply(ctx, p.workers, len(unread), func(i int) (*update, error) {
		if e := p.entry(unread[i].id); e != nil && e.unread {
			return p.read(ctx, e, store, limit)
		}
		return nil, nil
	})
}

// read takes in a session's notes and about limit more bytes of its log. What cannot be read is passed over
// until it changes. An error is the index's.
func (p *pass) read(ctx context.Context, old *entry, store *store, limit int64) (*update, error) {
	e := *old
	e.unread, e.begun = false, true
	u := &update{id: e.id, old: old, next: &e}
	session, err := p.scanner.Open(e.id)
	if err != nil {
		return u, nil
	}
	defer session.Close()
	c, err := p.cursor(ctx, old)
	if err != nil {
		return nil, err
	}
	if log, err := session.OpenLog(); err == nil {
		defer log.Close()
		if err := p.readLog(ctx, u, &c, log, limit); err != nil {
			return nil, err
		}
	}

	notes := readNotes(ctx, session, &e, store)
	e.files = len(union(c.files, notes.files))
	text := notes.text(e.title)
	if sum := uint64(stampOf(text)); sum != c.notes {
		if c.notes, e.notes = sum, 0; text != "" {
			u.notes = new(newDoc([]transcript.Passage{{Text: text}}))
		}
	}
	var to codec
	c.code(&to)
	u.cursor = to.out
	return u, nil
}

func (p *pass) readLog(ctx context.Context, u *update, c *cursor, log *home.Log, limit int64) error {
	e := u.next
	if !c.continues(log) {
		*c = cursor{notes: c.notes}
		e.docs, e.progress = nil, transcript.Finished
	}
	if c.offset < log.Size() {
		kept, turn, err := p.reopen(ctx, e)
		if err != nil {
			return err
		}
		for passage, err := range transcript.Passages(c.advance(log, e, limit), turn) {
			if err != nil {
				// What came before stays searchable, and doctor names the cause.
				break
			}
			kept = appendPassage(kept, passage)
		}
		u.docs = newDocs(kept)
	}
	e.turns = len(c.prompts)
	if log.Info != nil {
		c.identity, c.seal = log.Identity(), seal(log, c.offset)
		c.size, c.modified = log.Size(), log.Info.ModTime().UnixNano()
	}
	return nil
}

// advance yields the next records of a log, and counts them in. If it stops at the limit, e stays unread.
func (c *cursor) advance(log *home.Log, e *entry, limit int64) iter.Seq2[transcript.Record, error] {
	return func(yield func(transcript.Record, error) bool) {
		prompts := make(map[home.Stamp]bool, len(c.prompts))
		for _, prompt := range c.prompts {
			prompts[prompt] = true
		}
		var touched []string
		defer func() { c.files = union(c.files, touched) }()
		stop := c.offset + limit
		for record, err := range log.Records(c.offset) {
			if err != nil {
				yield(record, err)
				return
			}
			if record.Start >= stop {
				e.unread = true
				return
			}
			c.offset = record.End
			if event := record.Event; event.IsPrompt() {
				id := stampOf(event.ID)
				if prompts[id] {
					continue
				}
				prompts[id], c.prompts = true, append(c.prompts, id)
			}
			e.progress.Apply(record.Event)
			touched = append(touched, record.Event.Touched()...)
			if !yield(record, nil) {
				return
			}
		}
	}
}

// union returns the texts that are in either list, sorted and without the empty one.
func union(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.DeleteFunc(slices.Compact(all), func(s string) bool { return s == "" })
}
