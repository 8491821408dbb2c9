package replica

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/hangar-project/hangar/internal/digest"
	"github.com/hangar-project/hangar/internal/library"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// indexBytes is how much search text is gathered for one write to the index.
const indexBytes = 8 << 20

// ListIn makes a library list the sessions that are only on the server, as of the last Refresh.
func (r *Replica) ListIn(ctx context.Context, lib *library.Library) error {
	r.listing.Lock()
	defer r.listing.Unlock()
	rows, err := r.RemoteOnly()
	if err != nil {
		return err
	}
	return lib.SetRemote(ctx, rows)
}

// IndexIn makes those sessions searchable too. Call it after ListIn. It downloads only the text that the
// library lacks, and no log.
func (r *Replica) IndexIn(ctx context.Context, lib *library.Library) error {
	progress, err := lib.RemoteProgress(ctx)
	if err != nil || len(progress) == 0 {
		return err
	}
	entries, err := r.Entries()
	if err != nil {
		return err
	}
	var queries []textQuery
	var texts []library.RemoteText
	for _, entry := range entries {
		id := entry.Summary.ID
		cursor, listed := progress[id]
		if !listed || cursor == textCursor(entry, entry.SearchSize) {
			continue
		}
		var born, offset int64
		if _, err := fmt.Sscan(cursor, &born, &offset); err != nil || born != entry.SearchBorn || offset > entry.SearchSize {
			progress[id], offset = "", 0
		}
		if entry.SearchSize == 0 {
			texts = append(texts, library.RemoteText{ID: id, Cursor: textCursor(entry, 0)})
		}
		queries = append(queries, textQuery{entry: entry, offset: offset})
	}
	size := 0
	err = r.searchText(ctx, queries, func(entry protocol.Entry, passages []transcript.Passage, next int64) error {
		id := entry.Summary.ID
		if len(texts) == 0 || texts[len(texts)-1].ID != id {
			texts = append(texts, library.RemoteText{ID: id, After: progress[id]})
		}
		text := &texts[len(texts)-1]
		text.Passages, text.Cursor = append(text.Passages, passages...), textCursor(entry, next)
		progress[id] = text.Cursor
		for _, passage := range passages {
			size += len(passage.Text)
		}
		if size < indexBytes {
			return nil
		}
		full := texts
		texts, size = nil, 0
		return lib.AddRemoteText(ctx, full)
	})
	return errors.Join(err, lib.AddRemoteText(ctx, texts))
}

func textCursor(entry protocol.Entry, offset int64) string {
	return fmt.Sprint(entry.SearchBorn, offset)
}

// textQuery asks for a session's search text from offset on.
type textQuery struct {
	entry  protocol.Entry
	offset int64
}

// searchText downloads the search text of many sessions in few requests, and none of their logs. It calls
// found with each part in order, and with the offset to go on from. A session that was rewritten or deleted
// meanwhile is skipped: the next Refresh reports it.
func (r *Replica) searchText(ctx context.Context, queries []textQuery, found func(entry protocol.Entry, passages []transcript.Passage, next int64) error) error {
	wants := make([]*want, len(queries))
	for i, query := range queries {
		entry, next := query.entry, query.offset
		var partial []byte
		wants[i] = &want{
			Session: entry.Summary.ID, Path: protocol.SearchFile, Born: entry.SearchBorn, Offset: next, Length: entry.SearchSize - next,
			write: func(data []byte) error {
				data = append(partial, data...)
				whole := bytes.LastIndexByte(data, '\n') + 1
				passages, err := digest.Passages(data[:whole])
				if err != nil {
					return fmt.Errorf("session %s: %w", entry.Summary.ID, err)
				}
				partial, next = append([]byte(nil), data[whole:]...), next+int64(whole)
				return found(entry, passages, next)
			},
		}
	}
	errs := []error{r.api.read(ctx, wants)}
	for _, w := range wants {
		if !Is(w.err, protocol.CodeStale) {
			errs = append(errs, w.err)
		}
	}
	return errors.Join(errs...)
}
