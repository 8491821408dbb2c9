package replica

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// incoming is one file to take from the server.
type incoming struct {
	file protocol.File
	// from is where the local log ends, if the server's is thought to go on from there.
	from   int64
	merge  bool
	remove bool
	want   *want
}

// staged names the download. It is the same after an interruption, so that what has arrived is kept.
func (in *incoming) staged() string {
	return frame.Hash(fmt.Appendln(nil, in.file.Path, in.file.Born, in.from))[:32]
}

// pull forks, downloads into a folder beside each session, checks every hash and only then installs.
func (p *pass) pull(ctx context.Context, jobs []*job) error {
	defer func() {
		for _, j := range jobs {
			if j.stage != nil {
				_ = j.stage.Close() // Nothing is buffered in it.
			}
		}
	}()
	var wants []*want
	err := each(ctx, jobs, func(_ context.Context, j *job) (err error) {
		if j.diverged {
			if err := p.fork(j); err != nil {
				return err
			}
		}
		if len(j.incoming) == 0 {
			return nil
		}
		if j.stage, err = p.home.Stage(p.name, j.ID); err != nil {
			return err
		}
		for _, in := range j.incoming {
			if !in.remove {
				if in.want, err = p.download(j, in); err != nil {
					return err
				}
				wants = append(wants, in.want)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := p.api.read(ctx, wants); err != nil {
		return err
	}
	return each(ctx, jobs, func(_ context.Context, j *job) error {
		if j.stage == nil {
			return nil
		}
		return errors.Join(p.install(j), j.stage.Discard())
	})
}

func (p *pass) download(j *job, in *incoming) (*want, error) {
	name := in.staged()
	file, err := j.stage.OpenOwned(name, os.O_WRONLY|os.O_CREATE)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	arrived, err := file.Seek(0, io.SeekEnd)
	offset := min(in.from+arrived, in.file.Size)
	return &want{
		Session: j.ID, Path: in.file.Path, Born: in.file.Born, Offset: offset, Length: in.file.Size - offset,
		write: func(data []byte) error {
			file, err := j.stage.OpenOwned(name, os.O_WRONLY|os.O_APPEND)
			if err != nil {
				return err
			}
			_, err = file.Write(data)
			j.Bytes += int64(len(data))
			p.advance(0, int64(len(data)))
			return errors.Join(err, file.Close())
		},
	}, err
}

// verify checks a download against its hash, and makes it durable: a file that a crash had cut short
// would later be taken for an edit.
func (j *job) verify(in *incoming) error {
	if in.want.err != nil {
		return in.want.err
	}
	start, err := j.logPoint(in.from)
	if err != nil {
		return err
	}
	file, err := j.stage.OpenOwned(in.staged(), os.O_RDWR)
	if err != nil {
		return err
	}
	defer file.Close()
	h := start.hasher()
	if _, err := io.Copy(h, file); err != nil {
		return err
	}
	if sum(h) == in.file.Hash {
		return file.Sync()
	}
	if !j.misguessed {
		j.misguessed = true
		return errStale
	}
	return fmt.Errorf("%s from the server does not match its hash, so nothing was changed", in.file.Path)
}

func (p *pass) install(j *job) error {
	for _, in := range j.incoming {
		if !in.remove {
			if err := j.verify(in); err != nil {
				return err
			}
		}
	}
	if j.folder == nil {
		return p.installNew(j)
	}
	// The download took time, in which the session may have been opened or edited.
	before := j.rec.Files
	if err := p.scan(j); err != nil {
		return err
	}
	for _, in := range j.incoming {
		was := before[in.file.Path]
		if now := j.rec.Files[in.file.Path]; j.live || (was == nil) != (now == nil) || was != nil && was.Hash != now.Hash {
			return errStale
		}
	}
	for _, in := range j.incoming {
		if err := j.installFile(in); err != nil {
			return err
		}
	}
	j.Pulled, j.diverged, j.incoming, j.rec.Fork, j.rec.Forked = true, false, nil, "", ""
	return p.scan(j)
}

// installNew makes the session appear in one step.
func (p *pass) installNew(j *job) (err error) {
	for _, in := range j.incoming {
		if err := j.stage.Add(in.staged(), in.file.Path); err != nil {
			return err
		}
	}
	if err := j.stage.Publish(); errors.Is(err, fs.ErrExist) {
		return errStale
	} else if err != nil {
		return err
	}
	if j.folder, err = p.home.Open(j.ID); err != nil {
		return err
	}
	j.workspace, _ = j.folder.Workspace() // A damaged one travels as it is.
	for _, in := range j.incoming {
		j.agree(in.file.Path, in.file.Hash)
	}
	j.Pulled, j.incoming = true, nil
	return errors.Join(p.home.Undismiss(j.ID), p.scan(j))
}

func (j *job) installFile(in *incoming) (err error) {
	name, local := in.file.Path, in.file.Hash
	switch {
	case in.remove:
		err = j.folder.Remove(name)
	case in.from > 0:
		err = j.appendLog(in)
	case name == home.LogFile:
		err = j.replaceLog(in)
	case name == home.WorkspaceFile:
		return j.installWorkspace(in)
	case in.merge:
		err = j.merge(in)
	default:
		err = j.replace(in)
	}
	if err == nil {
		j.agree(name, local)
	}
	return err
}

func (j *job) replace(in *incoming) error {
	if isDatabase(in.file.Path) {
		// SQLite would apply what is left of the old database to the new one.
		for _, suffix := range []string{"-wal", "-shm", "-journal"} {
			if err := j.folder.RemoveAll(in.file.Path + suffix); err != nil {
				return err
			}
		}
	}
	return j.stage.MoveTo(in.staged(), in.file.Path)
}

// appendLog may be cut short by a crash. The log is then still the start of the server's, and the next
// pull completes it. It writes at a fixed place, so that a server and a command on one home may both do it.
func (j *job) appendLog(in *incoming) error {
	tail, err := j.stage.Open(in.staged())
	if err != nil {
		return err
	}
	defer tail.Close()
	log, err := j.folder.OpenOwned(home.LogFile, os.O_WRONLY)
	if err != nil {
		return err
	}
	if in.from < j.local(home.LogFile).Size {
		err = log.Truncate(in.from)
	}
	if err == nil {
		_, err = io.Copy(io.NewOffsetWriter(log, in.from), tail)
	}
	return errors.Join(err, log.Sync(), log.Close())
}

// replaceLog keeps the old log beside the new, unless a fork has it.
func (j *job) replaceLog(in *incoming) error {
	if !j.diverged && j.has(home.LogFile) {
		_, hash, err := j.copyFile(io.Discard, home.LogFile)
		if err != nil {
			return err
		}
		if err := j.folder.Rename(home.LogFile, home.LogFile+".backup-before-sync-"+hash[:12]); err != nil {
			return err
		}
	}
	return j.replace(in)
}
