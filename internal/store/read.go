package store

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Manifests returns the manifests of the first of the sessions, as many as fit a reply and at least one.
// That of an unknown session has no revision.
func (s *Sessions) Manifests(ctx context.Context, query protocol.ManifestsQuery) ([]protocol.Manifest, error) {
	if err := checkCount(len(query.Sessions)); err != nil {
		return nil, err
	}
	manifests := make([]protocol.Manifest, len(query.Sessions))
	err := s.visit(ctx, query.Sessions, func(i int, r row, snap *snapshot) error {
		manifests[i] = protocol.Manifest{Entry: r.Entry}
		for _, f := range snap.Files {
			manifests[i].Files = append(manifests[i].Files, f.File)
		}
		return nil
	})
	size := 0
	for i, manifest := range manifests {
		if size += jsonSize(manifest); size > pageBytes && i > 0 {
			return manifests[:i], err
		}
	}
	return manifests, err
}

// Read returns the data of each range in turn.
func (s *Sessions) Read(ctx context.Context, ranges []protocol.Range) (protocol.ReadResult, []byte, error) {
	var result protocol.ReadResult
	if err := checkCount(len(ranges)); err != nil {
		return result, nil, err
	}
	var ids []string
	indexes := map[string][]int{}
	starts := make([]int64, len(ranges)+1)
	for i, r := range ranges {
		if r.Offset < 0 || r.Length < 0 || r.Length > protocol.MaxSyncDataBytes-starts[i] {
			return result, nil, protocol.Errorf(protocol.CodeLimit, "One request may read from 0 to %d bytes. Split it.", protocol.MaxSyncDataBytes)
		}
		starts[i+1] = starts[i] + r.Length
		if indexes[r.Session] == nil {
			ids = append(ids, r.Session)
		}
		indexes[r.Session] = append(indexes[r.Session], i)
	}
	data, stale := make([]byte, starts[len(ranges)]), make([]bool, len(ranges))
	err := s.visit(ctx, ids, func(n int, _ row, snap *snapshot) error {
		reader := fileReader{sessions: s, id: ids[n]}
		for _, i := range indexes[ids[n]] {
			r, f, into := ranges[i], snap.file(ranges[i].Path), data[starts[i]:starts[i+1]]
			if stale[i] = f.Born != r.Born || r.Offset > f.Size-r.Length; stale[i] {
				clear(into)
			} else if err := reader.readAt(ctx, f, into, r.Offset); err != nil {
				return err
			}
		}
		return nil
	})
	for i := range stale {
		if stale[i] {
			result.Stale = append(result.Stale, i)
		}
	}
	return result, data, err
}

// visit calls step, in parallel, with the current snapshot of each session. A session that a commit
// replaces meanwhile is visited again, and the others are not.
func (s *Sessions) visit(ctx context.Context, ids []string, step func(int, row, *snapshot) error) error {
	done := make([]bool, len(ids))
	return s.view(ctx, func(c *catalog) error {
		var group errgroup.Group
		group.SetLimit(parallelBlobs)
		for i, id := range ids {
			if done[i] {
				continue
			}
			group.Go(func() error {
				r, err := c.row(ctx, id)
				if err != nil {
					return err
				}
				snap, err := s.snapshot(ctx, r)
				if err == nil {
					err = step(i, r, snap)
				}
				done[i] = err == nil
				return err
			})
		}
		return group.Wait()
	})
}

// fileReader reads one session's files. It keeps the last pack, which the next extent is often in too.
type fileReader struct {
	sessions *Sessions
	id       string
	pack     string
	data     []byte
}

// readAt fills into, which must lie within the file.
func (r *fileReader) readAt(ctx context.Context, f *storedFile, into []byte, offset int64) error {
	for _, e := range f.Extents {
		if len(into) == 0 {
			break
		}
		if offset >= e.Length {
			offset -= e.Length
			continue
		}
		data, err := r.bytesOf(ctx, e)
		if err != nil {
			return err
		}
		into, offset = into[copy(into, data[offset:]):], 0
	}
	return nil
}

func (r *fileReader) bytesOf(ctx context.Context, e extent) ([]byte, error) {
	if e.Pack == "" {
		return e.data, nil
	}
	if e.Pack != r.pack {
		data, _, err := r.sessions.load(ctx, r.sessions.sessionDir(r.id)+e.Pack, &struct{}{})
		if err != nil {
			return nil, err
		}
		r.pack, r.data = e.Pack, data
	}
	if e.Offset+e.Length > int64(len(r.data)) {
		return nil, fmt.Errorf("pack %s of session %s is shorter than its commit said", e.Pack, r.id)
	}
	return r.data[e.Offset : e.Offset+e.Length], nil
}
