package live

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/wake"
)

// feedBytes is about how much a viewer can miss and still catch up without a snapshot.
const feedBytes = 256 << 10

// feed numbers a session's changes and keeps the recent ones. Viewers read it at their own pace, so a
// slow one holds nobody up and has no queue that could overflow.
type feed struct {
	// epoch changes whenever the transcript is read afresh, which makes every earlier cursor too old.
	epoch string
	// first is the number of changes[0].
	first   int
	changes []protocol.Change
	bytes   int
	// added counts the changes of all epochs.
	added int
	// state counts the changes to everything but the items.
	state   int
	viewers []*Viewer
}

func (f *feed) restart() {
	f.epoch, f.first, f.changes, f.bytes = rand.Text()[:8], 0, nil, 0
	f.wake()
}

func (f *feed) add(change protocol.Change) {
	change.Add = strings.Clone(change.Add) // It would keep its whole event in memory.
	f.changes = append(f.changes, change)
	f.bytes += weight(change)
	f.added++
	for f.bytes > feedBytes && len(f.changes) > 1 {
		f.bytes -= weight(f.changes[0])
		f.changes[0] = protocol.Change{}
		f.changes = f.changes[1:]
		f.first++
	}
	f.wake()
}

func weight(change protocol.Change) int {
	const overhead = 100
	switch item := change.Put; {
	case item == nil:
		return overhead + len(change.Add)
	case item.Tool == nil:
		return overhead + len(item.Text)
	default:
		return overhead + len(item.Text) + len(item.Tool.Command) + len(item.Tool.Arguments) + len(item.Tool.Diff)
	}
}

func (f *feed) stateChanged() {
	f.state++
	f.wake()
}

func (f *feed) wake() {
	for _, v := range f.viewers {
		v.changed.Send()
	}
}

// stamp notes when the event came that has just been applied, for the viewers that have changes to take.
func (f *feed) stamp(received time.Time) {
	for _, v := range f.viewers {
		if v.received.IsZero() && v.taken < f.added {
			v.received = received
		}
	}
}

func (f *feed) cursor() string { return fmt.Sprintf("%s.%d", f.epoch, f.first+len(f.changes)) }

// since returns the changes after a cursor, with neighbours merged, or false if the cursor is too old.
func (f *feed) since(cursor string) ([]protocol.Change, bool) {
	epoch, number, _ := strings.Cut(cursor, ".")
	next, err := strconv.Atoi(number)
	if err != nil || epoch != f.epoch || next < f.first || next > f.first+len(f.changes) {
		return nil, false
	}
	var merged []protocol.Change
	for rest := f.changes[next-f.first:]; len(rest) > 0; {
		change, n := rest[0], 1
		switch {
		case change.Add != "":
			var text strings.Builder
			for n = 0; n < len(rest) && rest[n].To == change.To && rest[n].Add != ""; n++ {
				text.WriteString(rest[n].Add)
			}
			change.Add = text.String()
		case change.Put != nil:
			for ; n < len(rest) && rest[n].Put != nil && rest[n].Put.ID == change.Put.ID; n++ {
				change = rest[n]
			}
		}
		merged, rest = append(merged, change), rest[n:]
	}
	return merged, true
}

// Viewer is one tab's or device's position in a session.
type Viewer struct {
	session *Session
	changed wake.Signal
	cursor  string
	state   int
	// taken is the feed's added at the last update, and received when the first live event since then came.
	taken    int
	received time.Time
}

// Watch starts a viewer at the cursor of the last update that its client applied, or at "".
func (s *Session) Watch(cursor string) *Viewer {
	s.mu.Lock()
	defer s.mu.Unlock()
	v := &Viewer{session: s, changed: wake.New(), cursor: cursor, state: -1}
	v.changed.Send()
	s.feed.viewers = append(s.feed.viewers, v)
	return v
}

// Changed receives when Update may have something.
func (v *Viewer) Changed() <-chan struct{} { return v.changed }

// Update returns all that has happened since the last one, or nil. If live events led to it,
// received is when the first of them came from the runtime.
func (v *Viewer) Update() (update *protocol.Update, received time.Time) {
	s := v.session
	s.mu.Lock()
	defer s.mu.Unlock()
	received, v.received, v.taken = v.received, time.Time{}, s.feed.added
	update = &protocol.Update{Cursor: s.feed.cursor()}
	if update.Cursor == v.cursor && v.state == s.feed.state {
		return nil, received
	}
	var ok bool
	if update.Changes, ok = s.feed.since(v.cursor); !ok {
		update.Snapshot = &protocol.Page{Items: s.reducer.Items(), Before: s.start.String()}
	}
	if v.state != s.feed.state {
		update.Session, update.Now = new(s.shown), time.Now().UnixMilli()
	}
	v.cursor, v.state = update.Cursor, s.feed.state
	return update, received
}

// Close ends the watch. The session goes on.
func (v *Viewer) Close() {
	s := v.session
	s.mu.Lock()
	defer s.mu.Unlock()
	s.feed.viewers = slices.DeleteFunc(s.feed.viewers, func(other *Viewer) bool { return other == v })
}
