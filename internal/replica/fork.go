package replica

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"

	"github.com/google/uuid"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// errParted stops a comparison.
var errParted = errors.New("the logs differ")

// comparison is written another log, and finds where that parts from the local one.
type comparison struct {
	local io.ReaderAt
	// same counts the bytes that are equal so far.
	same int64
}

func (c *comparison) Write(theirs []byte) (int, error) {
	ours := make([]byte, len(theirs))
	if _, err := c.local.ReadAt(ours, c.same); err != nil {
		return 0, err
	}
	if bytes.Equal(ours, theirs) {
		c.same += int64(len(ours))
		return len(ours), nil
	}
	for i := 0; ours[i] == theirs[i]; i++ {
		c.same++
	}
	return 0, errParted
}

// forkID derives an id from the log up to the end of the first event that the other side lacks. So every
// retry and every replica with that event arrives at the same fork, however far it has gone on since.
func (c *comparison) forkID(parent string) (string, error) {
	h := sha256.New()
	if err := copyRange(h, c.local, 0, c.same); err != nil {
		return "", err
	}
	rest, err := bufio.NewReader(io.NewSectionReader(c.local, c.same, math.MaxInt64-c.same)).ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	h.Write(bytes.TrimSuffix(rest, []byte{'\n'}))
	// The standard library has no version 5, which the ids of stored forks are.
	return uuid.NewSHA1(uuid.NameSpaceOID, h.Sum([]byte(parent))).String(), nil
}

// findDivergence compares a changed local log with the server's, which is not the start of it.
func (p *pass) findDivergence(ctx context.Context, j *job) error {
	local, remote := j.local(home.LogFile), j.remote[home.LogFile]
	if j.diverged = j.rec.Fork != "" && j.live; j.diverged {
		return nil
	}
	log, err := j.folder.Open(home.LogFile)
	if err != nil {
		return err
	}
	defer log.Close()
	compared := &comparison{local: log}
	theirs := j.storedLog(0, min(local.Size, remote.Size), compared)
	if err := p.api.read(ctx, []*want{theirs}); err != nil {
		return err
	}
	if theirs.err == nil && remote.Size <= local.Size {
		return errors.New("the server's log does not match its hash, so nothing was changed")
	}
	if j.diverged = errors.Is(theirs.err, errParted); !j.diverged {
		return theirs.err
	}
	if err := p.overlookClosing(ctx, j, log, compared.same); err != nil || !j.diverged {
		return err
	}
	j.rec.Fork, err = compared.forkID(j.ID)
	return err
}

// fork makes sure that another session here holds all of this one's log.
func (p *pass) fork(j *job) error {
	local := j.local(home.LogFile)
	if j.live && j.rec.Forked == local.Hash {
		j.Fork = j.rec.Fork
		return nil
	}
	log, err := j.folder.Open(home.LogFile)
	if err != nil {
		return err
	}
	defer log.Close()
	for id := j.rec.Fork; ; {
		fork, err := p.home.Open(id)
		next, forked := "", asFork(log, j.forkSize(), id)
		if errors.Is(err, home.ErrNotFound) {
			err = p.createFork(j, id, forked)
		} else if err == nil {
			next, err = j.extendFork(fork, forked)
			err = errors.Join(err, fork.Close())
		}
		if err != nil {
			return err
		}
		if next == "" {
			j.Fork, j.rec.Fork, j.rec.Forked = id, id, local.Hash
			return nil
		}
		id = next
	}
}

func (p *pass) createFork(j *job, id string, log forkLog) (err error) {
	stage, err := p.home.Stage(p.name+"-fork", id)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stage.Discard(), stage.Close()) }()
	add := func(name string, write func(io.Writer) error) error {
		if err := stage.ReplaceWith("next", write); err != nil {
			return err
		}
		return stage.Add("next", name)
	}
	for name := range j.rec.Files {
		err := add(name, func(w io.Writer) (err error) {
			if name == home.LogFile {
				return copyRange(w, log, 0, log.size)
			}
			_, _, err = j.copyFile(w, name)
			return err
		})
		if err != nil {
			return err
		}
	}
	changes := map[string]string{"id": id, "name": j.Title + " (fork " + id[:4] + ")"}
	var own bytes.Buffer
	_, _, _ = j.copyFile(&own, home.WorkspaceFile) // If it is missing or damaged, the fork starts a new one.
	text, err := home.EditWorkspace(own.Bytes(), changes)
	if err != nil {
		text, err = home.EditWorkspace(nil, changes)
	}
	if err == nil {
		err = add(home.WorkspaceFile, func(w io.Writer) error { _, err := w.Write(text); return err })
	}
	if err == nil {
		err = stage.Publish()
	}
	if errors.Is(err, fs.ErrExist) {
		return errStale
	}
	return errors.Join(err, p.home.Undismiss(id))
}

// forkSize includes a torn last event once no one can finish it, as the original is about to be replaced.
func (j *job) forkSize() int64 {
	log := j.local(home.LogFile)
	if j.live {
		return log.Size
	}
	return log.Log.Length
}

// extendFork brings an earlier fork up to date. If that has gone its own way, it returns the id to try next.
func (j *job) extendFork(fork *home.Session, log forkLog) (next string, err error) {
	theirs, err := fork.OpenOwned(home.LogFile, os.O_RDWR|os.O_APPEND|os.O_CREATE)
	if err != nil {
		return "", err
	}
	defer theirs.Close()
	length, err := theirs.Seek(0, io.SeekEnd)
	if err != nil {
		return "", err
	}
	size, compared := log.size, &comparison{local: log}
	if err = copyRange(compared, theirs, 0, min(length, size)); err == nil && length >= size {
		return "", nil
	}
	if err == nil {
		err = fork.RequireIdle()
	}
	if errors.Is(err, errParted) || errors.Is(err, home.ErrLive) {
		return compared.forkID(fork.ID)
	}
	if err != nil {
		return "", err
	}
	if err := errors.Join(copyRange(theirs, log, length, size), theirs.Sync()); err != nil {
		return "", err
	}
	for _, name := range []string{protocol.JournalFile, protocol.ChangesFile} {
		if _, ours := j.rec.Files[name]; ours {
			err = errors.Join(err, fork.ReplaceWith(name, func(w io.Writer) error {
				_, _, err := j.copyFile(w, name)
				return err
			}))
		}
	}
	return "", err
}
