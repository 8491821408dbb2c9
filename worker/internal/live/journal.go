package live

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	journalVersion = 1
	// journalLimit is how far the journal grows during a turn before it is rewritten.
	journalLimit = 1 << 20
)

// journal keeps, in the session's folder, what the runtime's log does not have: acknowledged prompts, text that
// is still being streamed, and the ids that it left out. It is removed when there are none.
type journal struct {
	home home.Home
	id   string
	file *os.File
	// written counts the bytes appended since the last rewrite.
	written int
	// owed is streamed text that the disk had no room for. It is written before anything else.
	owed []journalLine
}

// journalLine is one line of the journal: the version, the whole queue, or more of an item's text.
type journalLine struct {
	Version int              `json:"version,omitempty"`
	Queue   *[]queued        `json:"queue,omitempty"`
	Options protocol.Options `json:"options,omitzero"`
	Ran     []string         `json:"ran,omitempty"`

	Item string            `json:"item,omitempty"`
	Kind protocol.ItemKind `json:"kind,omitempty"`
	At   int64             `json:"at,omitempty"`
	Add  string            `json:"add,omitempty"`
}

// journalled is what a journal says.
type journalled struct {
	queue    []queued
	options  protocol.Options
	streamed []protocol.Item
	// ran are the ids of prompts that are in the log without them.
	ran []string
}

// saveQueue returns once the queue would survive the death of this process.
func (j *journal) saveQueue(waiting []queued, options protocol.Options) error {
	if err := j.pay(); err != nil {
		return err
	}
	return j.append(queueLine(journalled{queue: waiting, options: options}))
}

// queueLine never has a nil queue, which would be read back as no queue's line at all.
func queueLine(state journalled) journalLine {
	return journalLine{Queue: new(append([]queued{}, state.queue...)), Options: state.options, Ran: state.ran}
}

// syncJournal returns once the journal would survive a power cut. It waits for the disk without the lock,
// so that the turn starts meanwhile.
func (s *Session) syncJournal() {
	s.mu.Lock()
	file := s.journal.file
	s.mu.Unlock()
	// A journal that was closed meanwhile has been rewritten, which is durable.
	if err := file.Sync(); err != nil && file != nil && !errors.Is(err, os.ErrClosed) {
		s.pool.Log.Warn("the journal could not be synced", "session", s.id, "error", err)
	}
}

// saveText returns once the text would survive the death of this process. After an error it still survives
// that of the runtime.
func (j *journal) saveText(item protocol.Item) error {
	j.owed = append(j.owed, textLine(item))
	return j.pay()
}

func (j *journal) pay() error {
	for ; len(j.owed) > 0; j.owed = j.owed[1:] {
		if err := j.append(j.owed[0]); err != nil {
			return err
		}
	}
	return nil
}

func textLine(item protocol.Item) journalLine {
	return journalLine{Item: item.ID, Kind: item.Kind, At: item.At, Add: item.Text}
}

func (j *journal) append(line journalLine) error {
	lines := []journalLine{line}
	if j.file == nil {
		folder, err := j.home.Create(j.id)
		if err != nil {
			return err
		}
		defer folder.Close()
		if j.file, err = folder.OpenOwned(protocol.JournalFile, os.O_WRONLY|os.O_APPEND|os.O_CREATE); err != nil {
			return err
		}
		lines = []journalLine{{Version: journalVersion}, line}
	}
	n, err := j.file.Write(encodeJournal(lines))
	j.written += n
	return err
}

// encodeJournal starts each line with its newline, so that a torn write spoils no later line.
func encodeJournal(lines []journalLine) []byte {
	var text []byte
	for _, line := range lines {
		encoded, _ := json.Marshal(line) // Strings and numbers always encode.
		text = append(append(text, '\n'), encoded...)
	}
	return text
}

// rewrite replaces the journal with just what the log still lacks.
func (j *journal) rewrite(state journalled) (err error) {
	j.close()
	defer func() {
		if j.written = 0; err == nil {
			j.owed = nil
		}
	}()
	folder, err := j.home.Open(j.id)
	if err != nil {
		return err
	}
	defer folder.Close()
	if len(state.queue)+len(state.streamed)+len(state.ran) == 0 {
		if err := folder.Remove(protocol.JournalFile); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	lines := []journalLine{{Version: journalVersion}, queueLine(state)}
	for _, item := range state.streamed {
		lines = append(lines, textLine(item))
	}
	return folder.Replace(protocol.JournalFile, encodeJournal(lines))
}

func (j *journal) close() {
	if j.file != nil {
		_ = j.file.Close() // Its writes have been checked.
		j.file = nil
	}
}

func (j *journal) read(folder *home.Session) (journalled, error) {
	text, err := folder.ReadFile(protocol.JournalFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return journalled{}, err
	}
	text = append(text, encodeJournal(j.owed)...)
	var state journalled
	texts := map[string]*strings.Builder{}
	for encoded := range bytes.Lines(text) {
		var line journalLine
		switch {
		case json.Unmarshal(encoded, &line) != nil: // A write was torn, and so never acknowledged.
		case line.Version > journalVersion:
			return journalled{}, fmt.Errorf("%s has version %d, which needs a newer Hangar", protocol.JournalFile, line.Version)
		case line.Queue != nil:
			state.queue, state.options, state.ran = *line.Queue, line.Options, append(state.ran, line.Ran...)
		case line.Kind == protocol.KindAssistant || line.Kind == protocol.KindReasoning:
			texts[line.Item] = &strings.Builder{}
			state.streamed = append(state.streamed, protocol.Item{ID: line.Item, Kind: line.Kind, At: line.At})
		}
		if streamed := texts[line.Item]; streamed != nil {
			streamed.WriteString(line.Add)
		}
	}
	for i, item := range state.streamed {
		state.streamed[i].Text = texts[item.ID].String()
	}
	return state, nil
}
