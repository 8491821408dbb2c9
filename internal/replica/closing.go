package replica

import (
	"bytes"
	"context"
	"io"

	"github.com/tidwall/gjson"

	"github.com/hangar-project/hangar/internal/home"
)

// closingBytes bounds the end of a log that is looked at for being no more than a closing.
const closingBytes = 256 << 10

// onlyCloses reports whether events say nothing but that a process opened the session or let go of it.
// A terminal or a worker that was left idle writes those long after another device has carried on, and they
// must not make a fork.
func onlyCloses(events []byte) bool {
	for line := range bytes.Lines(events) {
		switch gjson.GetBytes(line, "type").Str {
		case "session.shutdown", "session.resume", "session.usage_checkpoint":
		default:
			return false
		}
	}
	return true
}

// closedAt returns the size of the log that both sides agreed on, if this side has only closed it since.
// The server's new events can then take the closing's place, with no need to compare the logs.
func (j *job) closedAt() (int64, error) {
	agreed := j.rec.Agreed[home.LogFile].Size
	if j.misguessed || j.remote[home.LogFile].Size <= agreed {
		return 0, nil
	}
	if closed, err := j.onlyClosed(); !closed {
		return 0, err
	}
	return agreed, nil
}

// onlyClosed reports whether this side's log is the one that both sides agreed on, and then a closing.
func (j *job) onlyClosed() (bool, error) {
	local, agreed := j.local(home.LogFile), j.rec.Agreed[home.LogFile]
	added := local.Size - agreed.Size
	if agreed.Size == 0 || added <= 0 || added > closingBytes || local.Log.Length != local.Size {
		return false, nil
	}
	start, err := j.logPoint(agreed.Size)
	if err != nil || sum(start.hasher()) != agreed.Remote {
		return false, err
	}
	log, err := j.folder.Open(home.LogFile)
	if err != nil {
		return false, err
	}
	defer log.Close()
	var tail bytes.Buffer
	err = copyRange(&tail, log, agreed.Size, local.Size)
	return err == nil && onlyCloses(tail.Bytes()), err
}

// overlookClosing ends the divergence of two logs that are the same up to an offset, if one of them is only
// closed from there on. The other then replaces it.
func (p *pass) overlookClosing(ctx context.Context, j *job, log io.ReaderAt, same int64) error {
	local, remote := j.local(home.LogFile), j.remote[home.LogFile]
	var ours, theirs bytes.Buffer
	from := max(0, same-closingBytes)
	if err := copyRange(&ours, log, from, min(local.Size, same+closingBytes)); err != nil {
		return err
	}
	ours.Next(bytes.LastIndexByte(ours.Bytes()[:same-from], '\n') + 1)
	parted := min(local.Size, same+closingBytes) - int64(ours.Len())
	if local.Size-parted <= closingBytes && onlyCloses(ours.Bytes()) {
		j.diverged = false
		return nil
	}
	if remote.Size-parted > closingBytes {
		return nil
	}
	err := p.api.readOne(ctx, j.storedLog(parted, remote.Size, &theirs))
	if err == nil && onlyCloses(theirs.Bytes()) {
		j.diverged, j.prevails = false, true
		j.agree(home.LogFile, remote.Hash)
	}
	return err
}
