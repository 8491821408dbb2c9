package replica

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// resumeBytes is more than a session.resume event takes.
const resumeBytes = 64 << 10

// storedLog wants a part of the server's log.
func (j *job) storedLog(from, to int64, w io.Writer) *want {
	return &want{
		Session: j.ID, Path: home.LogFile, Born: j.remote[home.LogFile].Born, Offset: from, Length: to - from,
		write: func(data []byte) error { _, err := w.Write(data); return err },
	}
}

func (a *api) readOne(ctx context.Context, w *want) error {
	if err := a.read(ctx, []*want{w}); err != nil {
		return err
	}
	return w.err
}

// isOldCopy looks at a log that has changed here alone, and reports whether it was put back from a backup.
// A rewind cuts before a prompt and a repair at a damaged line, but a backup ends where the session was next resumed.
func (p *pass) isOldCopy(ctx context.Context, j *job) (bool, error) {
	stored := j.remote[home.LogFile]
	if extends, err := j.logExtendsStored(); err != nil || extends {
		return false, err
	}
	if stored.Born == 0 {
		return false, errStale // The record does not say enough to read the stored log, and a second look asks.
	}
	log, err := j.folder.Open(home.LogFile)
	if err != nil {
		return false, err
	}
	defer log.Close()
	compared := &comparison{local: log}
	err = p.api.readOne(ctx, j.storedLog(0, min(stored.Size, j.local(home.LogFile).Size), compared))
	if err != nil && !errors.Is(err, errParted) {
		return false, err
	}
	if j.shared, err = completeSize(log, compared.same); err != nil {
		return false, err
	}
	var next bytes.Buffer
	err = p.api.readOne(ctx, j.storedLog(j.shared, min(stored.Size, j.shared+resumeBytes), &next))
	line, _, _ := bytes.Cut(next.Bytes(), []byte{'\n'})
	if err != nil || !gjson.ValidBytes(line) || gjson.GetBytes(line, "type").Str != "session.resume" {
		return false, err
	}
	// The same event may be here in another spelling.
	var ours bytes.Buffer
	err = copyRange(&ours, log, j.shared, min(j.local(home.LogFile).Size, j.shared+resumeBytes))
	return gjson.GetBytes(ours.Bytes(), "id").Str != gjson.GetBytes(line, "id").Str, err
}

// addDropped adds to protocol.DroppedFile the lines of the stored log that its replacement lacks. They go in
// the commit that replaces it, so the server is never without them.
func (u *upload) addDropped(ctx context.Context, from *api, log io.ReaderAt) error {
	j, before := u.job, u.written
	seed, seen := maphash.MakeSeed(), map[uint64]bool{}
	// A rewind writes the events that stay afresh, with 1 for 1.0.
	respell := strings.NewReplacer(".0,", ",", ".0}", "}", ".0]", "]")
	isNew := func(line []byte) bool {
		hash := maphash.String(seed, respell.Replace(string(line)))
		defer func() { seen[hash] = true }()
		return len(line) > 0 && !seen[hash]
	}
	ours := io.NewSectionReader(log, j.shared, j.local(home.LogFile).Size-j.shared)
	if err := eachLine(ours, func(line []byte) error { isNew(line); return nil }); err != nil {
		return err
	}
	theirs, download := io.Pipe()
	defer theirs.Close()
	stored := j.storedLog(j.shared, j.remote[home.LogFile].Size, download)
	go func() { download.CloseWithError(from.readOne(ctx, stored)) }()
	err := eachLine(theirs, func(line []byte) error {
		if !isNew(line) {
			return nil
		}
		if gjson.ValidBytes(line) && gjson.GetBytes(line, "type").Str == "user.message" {
			u.droppedTurns++
		}
		_, err := u.Write(append(line, '\n'))
		return err
	})
	if u.written > before {
		u.Writes = append(u.Writes, protocol.Write{Path: protocol.DroppedFile, Append: true, Length: u.written - before})
	}
	return err
}

func eachLine(text io.Reader, visit func(line []byte) error) error {
	for lines := bufio.NewReader(text); ; {
		line, err := lines.ReadBytes('\n')
		// Not errors.Is: a download's lost connection wraps io.EOF, and is not the end.
		if err != nil && err != io.EOF {
			return err
		}
		if failed := visit(bytes.TrimSuffix(line, []byte{'\n'})); failed != nil || err != nil {
			return failed
		}
	}
}

// Dropped writes the events that a session's stored log once held, until a rewind or a rewrite took them out.
func (r *Replica) Dropped(ctx context.Context, id string, w io.Writer) error {
	var manifests []protocol.Manifest
	if _, err := r.api.call(ctx, protocol.SyncManifestsPath, protocol.ManifestsQuery{Sessions: []string{id}}, &manifests); err != nil {
		return err
	}
	if len(manifests) != 1 || len(manifests[0].Files) == 0 {
		return fmt.Errorf("%w on the server: %s", home.ErrNotFound, id)
	}
	for _, f := range manifests[0].Files {
		if f.Path == protocol.DroppedFile && f.Size <= protocol.MaxSessionBytes {
			return r.api.readOne(ctx, &want{
				Session: id, Path: f.Path, Born: f.Born, Length: f.Size,
				write: func(data []byte) error { _, err := w.Write(data); return err },
			})
		}
	}
	return nil
}
