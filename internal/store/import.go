package store

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/digest"
	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// Import replaces some of a session's files on whatever revision it is at, for the older sync API.
// It reports whether the session is new.
func (s *Sessions) Import(ctx context.Context, id string, files map[string]string) (created bool, err error) {
	if err := checkID(id); err != nil {
		return false, err
	}
	commit, data, err := commitOf(files)
	if err != nil {
		return false, err
	}
	batch := protocol.Batch{}
	err = s.view(ctx, func(c *catalog) error {
		old, err := c.row(ctx, id)
		if err != nil {
			return err
		}
		batch.Catalog, commit.Revision = c.ID, protocol.Revision{Session: id, Base: old.Rev}
		created = old.Snapshot == ""
		return s.checkImport(ctx, old, files)
	})
	if err != nil {
		return false, err
	}
	for len(data) > protocol.MaxSyncDataBytes {
		pack := data[:protocol.MaxSyncDataBytes]
		upload := protocol.PackUpload{Revision: commit.Revision, Hash: frame.Hash(pack)}
		if err := s.Upload(ctx, upload, pack); err != nil {
			return false, err
		}
		commit.Packs, data = append(commit.Packs, protocol.Pack{Hash: upload.Hash, Size: int64(len(pack))}), data[len(pack):]
	}
	commit.Inline = protocol.Pack{Hash: frame.Hash(data), Size: int64(len(data))}
	batch.Commits = []protocol.Commit{commit}
	results, err := s.Commit(ctx, batch, data)
	if err == nil && results[0].Error != nil {
		err = results[0].Error
	}
	return created, err
}

// checkImport protects what that API's clients know nothing of: deletions, and a stored conversation.
func (s *Sessions) checkImport(ctx context.Context, old row, files map[string]string) error {
	var w home.Workspace
	if text := files[home.WorkspaceFile]; len(text) <= maxDescribedBytes {
		w, _ = home.ParseWorkspace([]byte(text)) // Without a time, it counts as unchanged.
	}
	if old.Deleted && old.Summary.UpdatedAt > 0 && w.Updated().UnixMilli() <= old.Summary.UpdatedAt {
		return protocol.Errorf(protocol.CodeConflict, "This session was deleted on the server, and has not changed since.")
	}
	log, sent := files[home.LogFile]
	if !sent {
		return nil
	}
	snap, err := s.snapshot(ctx, old)
	if err != nil {
		return err
	}
	if stored := snap.file(home.LogFile); stored.Size > 0 && frame.Hash([]byte(log[:min(int64(len(log)), stored.Size)])) != stored.Hash {
		return protocol.Errorf(protocol.CodeConflict, "The server has turns that this %s lacks. Use hangar sync, which keeps both.", home.LogFile)
	}
	return nil
}

func commitOf(files map[string]string) (commit protocol.Commit, data []byte, err error) {
	var all bytes.Buffer
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !protocol.SafePath(name) {
			return commit, nil, protocol.Errorf(protocol.CodeInvalid, "Invalid file path: %.260q.", name)
		}
		// That client sends the locks of a live session along.
		if protocol.StaysLocal(name) || protocol.StaysStored(name) || name == protocol.JournalFile {
			continue
		}
		text := files[name]
		all.WriteString(text)
		hash := frame.Hash(all.Bytes()[all.Len()-len(text):])
		commit.Writes = append(commit.Writes, protocol.Write{Path: name, Length: int64(len(text)), Hash: hash})
		if name == home.LogFile {
			before := all.Len()
			if commit.Facts, _, err = digest.Log(strings.NewReader(text), 0, transcript.Place{}, &all); err != nil {
				return commit, nil, err
			}
			commit.Writes = append(commit.Writes, protocol.Write{Path: protocol.SearchFile, Length: int64(all.Len() - before)})
		}
	}
	if commit.Writes == nil {
		return commit, nil, protocol.Errorf(protocol.CodeInvalid, "The session has no files.")
	}
	return commit, all.Bytes(), nil
}
