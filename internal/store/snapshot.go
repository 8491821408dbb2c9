package store

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// Once a snapshot holds sealAbove bytes itself, the largest pieces move to packs until sealDownTo are left.
// So a commit rewrites a bounded amount, and a session has about one pack per megabyte however often it is saved.
const (
	sealAbove  = 1 << 20
	sealDownTo = 128 << 10
)

// snapshot is a session at one revision: its files, and those of their bytes that are in no pack.
// Most sessions are one snapshot and nothing else.
type snapshot struct {
	// Session tells the sweep whose snapshot this is when no row does.
	Session string        `json:"session"`
	Files   []*storedFile `json:"files"`
	// Packs has the stored size of each pack that an extent refers to.
	Packs     map[string]int64  `json:"packs,omitempty"`
	Facts     protocol.LogFacts `json:"facts"`
	Generated string            `json:"generated,omitempty"`

	blob blob
}

type storedFile struct {
	protocol.File
	Extents []extent `json:"extents,omitempty"`
}

// extent is a run of a file's bytes, in a pack or else in the snapshot.
type extent struct {
	Pack   string `json:"pack,omitempty"`
	Offset int64  `json:"offset,omitempty"`
	Length int64  `json:"length"`

	data []byte
}

func (s *Sessions) snapshot(ctx context.Context, r row) (*snapshot, error) {
	snap := &snapshot{Packs: map[string]int64{}}
	if r.Snapshot == "" {
		return snap, nil
	}
	data, stored, err := s.load(ctx, s.sessionDir(r.Summary.ID)+r.Snapshot, snap)
	if err != nil {
		return nil, err
	}
	snap.blob = stored
	for _, e := range snap.inline() {
		if e.Length < 0 || e.Length > int64(len(data)) {
			return nil, fmt.Errorf("%s is shorter than it says", stored.key)
		}
		e.data, data = slices.Clip(data[:e.Length]), data[e.Length:]
	}
	return snap, nil
}

func (snap *snapshot) find(path string) (int, bool) {
	return slices.BinarySearchFunc(snap.Files, path, func(f *storedFile, path string) int { return cmp.Compare(f.Path, path) })
}

// file returns an empty file for a path that the snapshot lacks.
func (snap *snapshot) file(path string) *storedFile {
	if i, ok := snap.find(path); ok {
		return snap.Files[i]
	}
	return &storedFile{}
}

func (snap *snapshot) inline() []*extent {
	var inline []*extent
	for _, f := range snap.Files {
		for i := range f.Extents {
			if f.Extents[i].Pack == "" {
				inline = append(inline, &f.Extents[i])
			}
		}
	}
	return inline
}

func (f *storedFile) add(e extent) {
	f.Size += e.Length
	if n := len(f.Extents); n > 0 && e.Pack == "" && f.Extents[n-1].Pack == "" {
		f.Extents[n-1].data = append(f.Extents[n-1].data, e.data...)
		f.Extents[n-1].Length += e.Length
		return
	}
	f.Extents = append(f.Extents, e)
}

// seal moves the snapshot's largest pieces into new packs, if it holds too much.
func (s *Sessions) seal(ctx context.Context, revision protocol.Revision, snap *snapshot) error {
	inline := snap.inline()
	var held int64
	for _, e := range inline {
		held += e.Length
	}
	if held <= sealAbove {
		return nil
	}
	slices.SortStableFunc(inline, func(a, b *extent) int { return cmp.Compare(b.Length, a.Length) })
	for held > sealDownTo {
		var data []byte
		var moved []*extent
		for held > sealDownTo && len(data) < sealAbove {
			e := inline[0]
			e.Offset, data = int64(len(data)), append(data, e.data...)
			inline, moved, held = inline[1:], append(moved, e), held-e.Length
		}
		name := blobName(revision.Base, frame.Hash(data))
		body, err := s.codec.Encode(nil, data)
		if err != nil {
			return err
		}
		if _, err := s.create(ctx, s.sessionDir(revision.Session)+name, body); err != nil {
			return err
		}
		snap.Packs[name] = int64(len(body))
		for _, e := range moved {
			e.Pack, e.data = name, nil
		}
	}
	return nil
}

// prune forgets the packs that no file uses any more, and reports whether there were any.
func (snap *snapshot) prune() bool {
	used := map[string]bool{}
	for _, f := range snap.Files {
		for _, e := range f.Extents {
			used[e.Pack] = true
		}
	}
	before := len(snap.Packs)
	maps.DeleteFunc(snap.Packs, func(name string, _ int64) bool { return !used[name] })
	return len(snap.Packs) < before
}

// encode returns the snapshot's blob, and the row that refers to it.
func (s *Sessions) encode(ctx context.Context, revision protocol.Revision, snap *snapshot) ([]byte, row, error) {
	snap.Session = revision.Session
	var data [][]byte
	for _, e := range snap.inline() {
		data = append(data, e.data)
	}
	body, err := s.codec.Encode(snap, data...)
	if err != nil {
		return nil, row{}, err
	}
	r, err := s.describe(ctx, revision.Session, snap)
	r.LogSize, r.LogHash = snap.file(home.LogFile).Size, snap.file(home.LogFile).Hash
	r.Snapshot, r.Blobs, r.Bytes = blobName(revision.Base, frame.Hash(body)), 1+len(snap.Packs), int64(len(body))
	for _, size := range snap.Packs {
		r.Bytes += size
	}
	return body, r, err
}
