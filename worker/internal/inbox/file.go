package inbox

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	fileFormat = 1
	// saveDelay keeps the disk out of the way of a turn's first token, and gathers a burst of changes.
	saveDelay = 500 * time.Millisecond
)

type file struct {
	Format  int                   `json:"format"`
	Entries []protocol.InboxEntry `json:"entries"`
}

// load reads the file. The sessions themselves are the truth, so one that cannot be read costs only reminders.
func (b *Inbox) load() {
	var stored file
	raw, err := os.ReadFile(b.File)
	if err == nil {
		err = json.Unmarshal(raw, &stored)
	}
	if err != nil || stored.Format != fileFormat {
		if !errors.Is(err, fs.ErrNotExist) {
			b.Log.Warn("the inbox could not be read, and starts empty", "format", stored.Format, "error", err)
		}
		return
	}
	for _, e := range stored.Entries {
		// Whatever was working or waiting ended with its process.
		if e.Need == "" || e.Need.Waits() {
			e.Need, e.Detail = protocol.NeedInterrupted, ""
		}
		b.entries[e.Session] = &entry{InboxEntry: e}
	}
}

func (b *Inbox) keepSaved() {
	defer close(b.saved)
	for {
		select {
		case <-b.unsaved:
		case <-b.ctx.Done():
			if len(b.unsaved) == 0 {
				return
			}
			continue
		}
		select {
		case <-time.After(saveDelay):
		case <-b.ctx.Done():
		}
		if err := b.save(); err != nil {
			b.Log.Warn("the inbox could not be saved", "error", err)
		}
	}
}

func (b *Inbox) save() error {
	stored := file{Format: fileFormat}
	b.mu.Lock()
	for _, e := range b.entries {
		stored.Entries = append(stored.Entries, e.InboxEntry)
	}
	b.mu.Unlock()
	raw, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	dir, name := filepath.Split(b.File)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	folder, err := home.OpenFolder(dir, ".")
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Replace(name, raw)
}
