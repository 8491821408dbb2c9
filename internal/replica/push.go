package replica

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/internal/digest"
	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// upload is a commit being put together. What is written to it becomes the commit's data: full packs are
// sent at once, and the rest goes with the commit.
type upload struct {
	protocol.Commit
	job  *job
	turn transcript.Place
	// droppedTurns is for the outcome, once the commit has succeeded.
	droppedTurns int

	buffer  bytes.Buffer
	written int64
	send    func(pack []byte) error
}

func (u *upload) Write(data []byte) (int, error) {
	u.written += int64(len(data))
	for u.buffer.Write(data); u.buffer.Len() >= protocol.MaxSyncDataBytes; {
		if err := u.send(bytes.Clone(u.buffer.Next(protocol.MaxSyncDataBytes))); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

// weight is at least the bytes that the commit takes in a request. Each value in its JSON counts for so many
// that a request which is not too large has not too many either.
func (u *upload) weight() int {
	const value = protocol.MaxSyncBodyBytes / protocol.MaxJSONValues
	weight := u.buffer.Len() + 6*len(u.Generated) + value*(3*len(u.Packs)+len(u.Facts.Touched)+20)
	return weight + (len(u.Writes)+len(u.Remove))*max(protocol.MaxSyncPathBytes+128, 5*value)
}

func (p *pass) push(ctx context.Context, jobs []*job) error {
	var ready []*upload
	weight := 0
	err := each(ctx, jobs, func(ctx context.Context, j *job) error {
		paths := j.outgoing()
		if len(paths) == 0 {
			return nil
		}
		if p.lease == 0 && p.LeasedElsewhere(j.ID) {
			j.Waiting = errLeased
			return nil
		}
		u, err := p.prepare(ctx, j, paths)
		if errors.Is(err, fs.ErrNotExist) {
			return errStale
		}
		if err != nil {
			return err
		}
		if weight+u.weight() > frame.MaxWire {
			if err := p.commit(ctx, ready); err != nil {
				return err
			}
			ready, weight = nil, 0
		}
		ready, weight = append(ready, u), weight+u.weight()
		return nil
	})
	if err != nil {
		return err
	}
	return p.commit(ctx, ready)
}

// prepare reads the changed files, and uploads whatever does not fit in the commit itself.
func (p *pass) prepare(ctx context.Context, j *job, paths []string) (*upload, error) {
	u := &upload{job: j, Revision: protocol.Revision{Session: j.ID, Base: j.entry.Rev}, Lease: p.lease}
	u.Generated = p.generated()[j.ID]
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(transfers)
	var staged []string
	u.send = func(pack []byte) error {
		if u.Packs == nil {
			// An earlier attempt may have got part of the way.
			if _, err := p.api.call(ctx, protocol.SyncStagedPath, u.Revision, &staged); err != nil {
				return err
			}
		}
		hash := frame.Hash(pack)
		u.Packs = append(u.Packs, protocol.Pack{Hash: hash, Size: int64(len(pack))})
		group.Go(func() (err error) {
			if !slices.Contains(staged, hash) {
				_, err = p.api.call(ctx, protocol.SyncPackPath, protocol.PackUpload{Revision: u.Revision, Hash: hash}, new(any), pack)
			}
			p.advance(0, int64(len(pack)))
			return err
		})
		return ctx.Err()
	}
	err := u.addAll(ctx, p.api, paths)
	if failed := group.Wait(); failed != nil {
		return nil, failed
	}
	u.Inline = protocol.Pack{Hash: frame.Hash(u.buffer.Bytes()), Size: int64(u.buffer.Len())}
	return u, err
}

func (u *upload) addAll(ctx context.Context, server *api, paths []string) (err error) {
	for _, path := range paths {
		switch {
		case u.job.local(path).Hash == "":
			u.Remove = append(u.Remove, path)
		case path == home.LogFile:
			err = u.addLog(ctx, server)
		default:
			// The hash is of the bytes that are sent, so a file that keeps changing still gets through.
			write := protocol.Write{Path: path}
			write.Length, write.Hash, err = u.job.copyFile(u, path)
			u.Writes = append(u.Writes, write)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// addLog adds what the server lacks of the log, and the search text of that.
func (u *upload) addLog(ctx context.Context, server *api) error {
	j, local := u.job, u.job.local(home.LogFile)
	extends, err := j.logExtendsStored()
	if err != nil {
		return err
	}
	var start point
	if extends {
		if start, err = j.logPoint(j.remote[home.LogFile].Size); err != nil {
			return err
		}
		u.turn, _ = transcript.ParsePlace(j.rec.Turn) // It only makes a match open at the right turn.
	}
	log, err := j.folder.Open(home.LogFile)
	if err != nil {
		return err
	}
	defer log.Close()
	if !extends && j.remote[home.LogFile].Size > 0 {
		if err := u.addDropped(ctx, server, log); err != nil {
			return err
		}
	}
	h, length := start.hasher(), local.Size-start.Size
	if err := copyRange(io.MultiWriter(h, u), log, start.Size, local.Size); err != nil {
		return err
	}
	if sum(h) != local.Hash {
		delete(j.rec.Files, home.LogFile)
		return errStale
	}
	before := u.written
	u.Facts, u.turn, err = digest.Log(io.NewSectionReader(log, start.Size, length), start.Size, u.turn, u)
	u.Writes = append(u.Writes,
		protocol.Write{Path: home.LogFile, Append: extends, Length: length, Hash: local.Hash},
		protocol.Write{Path: protocol.SearchFile, Append: extends, Length: u.written - before})
	return err
}

// commit sends uploads in one request.
func (p *pass) commit(ctx context.Context, uploads []*upload) error {
	if len(uploads) == 0 {
		return nil
	}
	cursor, err := p.state.cursor()
	if err != nil {
		return outage{err}
	}
	batch := protocol.Batch{Catalog: cursor.Catalog}
	var jobs []*job
	var data [][]byte
	for _, u := range uploads {
		u.noteSent()
		batch.Commits, jobs, data = append(batch.Commits, u.Commit), append(jobs, u.job), append(data, u.buffer.Bytes())
	}
	if err := p.state.save(jobs); err != nil {
		return outage{err}
	}
	var results []protocol.CommitResult
	_, err = p.api.call(ctx, protocol.SyncCommitPath, batch, &results, data...)
	if Is(err, protocol.CodeStale) {
		// This is another catalog, so all records are void, and these jobs must not bring theirs back.
		for _, j := range jobs {
			j.rec, j.entry, j.Err = record{}, protocol.Entry{}, errStale
		}
		_, _, err = p.Refresh(ctx)
		return err
	}
	if err == nil && len(results) != len(uploads) {
		err = fmt.Errorf("the server sent %d results for %d commits", len(results), len(uploads))
	}
	if err != nil {
		return outage{err}
	}
	for i, u := range uploads {
		u.conclude(results[i])
		p.advance(0, u.Inline.Size)
	}
	return nil
}

func (u *upload) noteSent() {
	j := u.job
	j.rec.Sent, j.rec.rev = map[string]agreement{}, 0
	for _, w := range u.Writes {
		sent := agreement{Local: w.Hash, Remote: w.Hash, Size: w.Length}
		switch w.Path {
		case protocol.SearchFile, protocol.DroppedFile:
			continue
		case home.LogFile:
			sent.Size = j.local(w.Path).Size
		case home.WorkspaceFile:
			sent.Name = ownName(j.workspace)
		}
		j.rec.Sent[w.Path] = sent
	}
}

func (u *upload) conclude(result protocol.CommitResult) {
	j := u.job
	switch {
	case result.Error != nil && result.Error.Code == protocol.CodeLeased:
		j.Waiting = result.Error
	case result.Error != nil:
		j.Err = result.Error
	case result.Entry == nil || result.Entry.Summary.ID != j.ID:
		j.Err = errors.New("the server did not say what became of the commit")
	default:
		for path, sent := range j.rec.Sent {
			if j.rec.Agreed[path] = sent; path == home.LogFile {
				j.rec.Turn = u.turn.String()
			}
		}
		for _, path := range u.Remove {
			delete(j.rec.Agreed, path)
		}
		j.DroppedTurns = u.droppedTurns
		j.entry, j.rec.Sent, j.Pushed, j.Bytes = *result.Entry, nil, true, j.Bytes+u.written
	}
}
