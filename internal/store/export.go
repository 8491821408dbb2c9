package store

import (
	"context"
	"errors"
	"io"
	"path"

	"github.com/hangar-project/hangar/internal/bucket"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// Export writes every file of every session, named as in a Copilot home, to the writer that create returns.
func (s *Sessions) Export(ctx context.Context, create func(name string) (io.Writer, error)) error {
	var ids []string
	var current *catalog
	err := s.view(ctx, func(c *catalog) error {
		ids, current = nil, c
		for r, err := range c.rows(ctx, 0, "") {
			if err != nil {
				return err
			}
			ids = append(ids, r.Summary.ID)
		}
		return nil
	})
	for _, id := range ids {
		if err == nil {
			err = s.exportOne(ctx, current, id, create)
		}
	}
	return err
}

func (s *Sessions) exportOne(ctx context.Context, c *catalog, id string, create func(name string) (io.Writer, error)) error {
	r, err := c.row(ctx, id)
	if err != nil {
		return err
	}
	snap, err := s.snapshot(ctx, r)
	if errors.Is(err, bucket.ErrNotFound) {
		// It has been saved again since the export began.
		err = s.visit(ctx, []string{id}, func(_ int, _ row, newer *snapshot) error { snap = newer; return nil })
	}
	if err != nil {
		return err
	}
	reader := fileReader{sessions: s, id: id}
	for _, f := range snap.Files {
		if f.Path == protocol.SearchFile {
			continue
		}
		w, err := create(path.Join(home.SessionsDir, id, f.Path))
		if err != nil {
			return err
		}
		for _, e := range f.Extents {
			data, err := reader.bytesOf(ctx, e)
			if err == nil {
				_, err = w.Write(data)
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}
