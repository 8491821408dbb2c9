package store

import (
	"path"
	"slices"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// apply changes the snapshot as a commit says, taking the new bytes from source.
func (snap *snapshot) apply(commit protocol.Commit, source []extent) error {
	for _, name := range commit.Remove {
		if i, ok := snap.find(name); ok && name != home.LogFile && name != protocol.DroppedFile {
			snap.Files = slices.Delete(snap.Files, i, i+1)
		}
	}
	mismatch := protocol.Errorf(protocol.CodeInvalid, "The lengths of the files do not add up to the data that was sent.")
	for _, w := range commit.Writes {
		i, ok := snap.find(w.Path)
		if !ok {
			snap.Files = slices.Insert(snap.Files, i, nil)
		}
		if !ok || !w.Append {
			snap.Files[i] = &storedFile{Path: w.Path, Born: commit.Revision.Base + 1}
			if w.Path == home.LogFile {
				snap.Facts = protocol.LogFacts{}
			}
		}
		snap.Files[i].Hash = w.Hash
		for left := w.Length; left > 0; {
			if len(source) == 0 {
				return mismatch
			}
			var piece extent
			if piece, source[0] = source[0].cut(left); source[0].Length == 0 {
				source = source[1:]
			}
			snap.Files[i].add(piece)
			left -= piece.Length
		}
	}
	if len(source) > 0 {
		return mismatch
	}
	snap.addFacts(commit)
	return snap.checkLimits()
}

// cut splits off at most n bytes.
func (e extent) cut(n int64) (first, rest extent) {
	n = min(n, e.Length)
	if e.Pack == "" {
		return extent{Length: n, data: slices.Clip(e.data[:n])}, extent{Length: e.Length - n, data: e.data[n:]}
	}
	return extent{Pack: e.Pack, Offset: e.Offset, Length: n}, extent{Pack: e.Pack, Offset: e.Offset + n, Length: e.Length - n}
}

func (snap *snapshot) checkLimits() error {
	if len(snap.Files) > protocol.MaxSessionFiles {
		return errTooManyFiles()
	}
	var total int64
	for _, f := range snap.Files {
		total += f.Size
		for dir := path.Dir(f.Path); dir != "."; dir = path.Dir(dir) {
			if _, clash := snap.find(dir); clash {
				return protocol.Errorf(protocol.CodeInvalid, "%q would be both a file and a folder. Rename one of them.", dir)
			}
		}
	}
	if total > protocol.MaxSessionBytes {
		return protocol.Errorf(protocol.CodeLimit, "A session may hold %d GiB. Move large files out of its folder.", protocol.MaxSessionBytes>>30)
	}
	return nil
}

func errTooManyFiles() error {
	return protocol.Errorf(protocol.CodeLimit, "A session may have %d files. Move some out of its folder.", protocol.MaxSessionFiles)
}
