package replica

import (
	"bytes"
	"crypto/sha256"
	"encoding"
	"encoding/hex"
	"hash"
	"hash/crc32"
	"io"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/transcript"
)

// logState lets the hashing of a log go on where it stopped. That is sound only if the log has been appended to,
// which a CRC of the old part tells, several times faster than the hash would.
type logState struct {
	// Points are the hash's state at the end, and before it at the size that the server is known to have.
	Points   []point `json:"points"`
	Modified int64   `json:"modified"`
	// Length includes an event that is still being written.
	Length int64 `json:"length"`
}

// point is the state of the hash after the first Size bytes.
type point struct {
	Size  int64  `json:"size"`
	State []byte `json:"state"`
	CRC   crc    `json:"crc"`
}

// crc is the checksum of what has been written to it.
type crc uint32

func (c *crc) Write(data []byte) (int, error) {
	*c = crc(crc32.Update(uint32(*c), crc32.MakeTable(crc32.Castagnoli), data))
	return len(data), nil
}

// starts reports whether the bytes before the point are still the start of a log.
func (p point) starts(log io.ReaderAt) bool {
	var now crc
	return copyRange(&now, log, 0, p.Size) == nil && now == p.CRC
}

func (p point) hasher() hash.Hash {
	h := sha256.New()
	if p.Size > 0 {
		// A damaged state gives a hash that matches nothing, and the log is then sent whole.
		_ = h.(encoding.BinaryUnmarshaler).UnmarshalBinary(p.State)
	}
	return h
}

func sum(h hash.Hash) string { return hex.EncodeToString(h.Sum(nil)) }

// advance hashes on to size.
func (p point) advance(log io.ReaderAt, size int64) (point, error) {
	h := p.hasher()
	if err := copyRange(io.MultiWriter(h, &p.CRC), log, p.Size, size); err != nil {
		return p, err
	}
	state, err := h.(encoding.BinaryMarshaler).MarshalBinary()
	return point{Size: size, State: state, CRC: p.CRC}, err
}

// copyRange fails with errStale if the file has become shorter.
func copyRange(w io.Writer, file io.ReaderAt, from, to int64) error {
	n, err := io.Copy(w, io.LimitReader(io.NewSectionReader(file, from, to-from), to-from))
	if err == nil && n < to-from {
		return errStale
	}
	return err
}

func (j *job) scanLog(stamp home.Stamp) (*localFile, error) {
	old := j.local(home.LogFile)
	if old.Stamp == stamp {
		return old, nil
	}
	log, err := j.folder.OpenLog()
	if err != nil {
		return nil, err
	}
	defer log.Close()
	if log.Info == nil {
		return nil, errStale
	}
	state := &logState{Modified: log.Info.ModTime().UnixNano(), Length: log.Info.Size()}
	size, err := completeSize(log, state.Length)
	if err != nil {
		return nil, err
	}
	if old.Log != nil && state.Modified < old.Log.Modified {
		// This is an old copy put back, which must not pass for a rewind and shorten the stored log.
		delete(j.rec.Agreed, home.LogFile)
		j.rec.rev = 0
	}
	stored := j.rec.Agreed[home.LogFile].Size
	var last point
	if old.Log != nil && size >= old.Size && old.Log.end().starts(log) {
		last = old.Log.end()
		state.Points = slices.DeleteFunc(slices.Clone(old.Log.Points), func(p point) bool { return p.Size != stored || p.Size == size })
	} else if 0 < stored && stored < size {
		if last, err = last.advance(log, stored); err != nil {
			return nil, err
		}
		state.Points = []point{last}
	}
	if last, err = last.advance(log, size); err != nil {
		return nil, err
	}
	state.Points = append(state.Points, last)
	return &localFile{Stamp: stamp, Size: size, Hash: sum(last.hasher()), Log: state}, nil
}

func (l *logState) end() point { return l.Points[len(l.Points)-1] }

// completeSize is where the last complete event ends. That is after the last newline, unless what follows
// is a whole event too.
func completeSize(log io.ReaderAt, length int64) (int64, error) {
	var buffer bytes.Buffer
	size := length
	for step := int64(512); size > 0; step = min(2*step, 1<<20) {
		buffer.Reset()
		from := max(size-step, 0)
		if err := copyRange(&buffer, log, from, size); err != nil {
			return 0, err
		}
		newline := bytes.LastIndexByte(buffer.Bytes(), '\n')
		if size = from + int64(newline) + 1; newline >= 0 {
			break
		}
	}
	if size == length || length-size > transcript.MaxLineBytes {
		return size, nil
	}
	buffer.Reset()
	err := copyRange(&buffer, log, size, length)
	if gjson.ValidBytes(buffer.Bytes()) {
		size = length
	}
	return size, err
}

// logPoint returns the state of the hash after the first size bytes of the local log.
func (j *job) logPoint(size int64) (point, error) {
	state := j.local(home.LogFile).Log
	if size == 0 {
		return point{}, nil
	}
	if i := slices.IndexFunc(state.Points, func(p point) bool { return p.Size == size }); i >= 0 {
		return state.Points[i], nil
	}
	log, err := j.folder.Open(home.LogFile)
	if err != nil {
		return point{}, err
	}
	defer log.Close()
	p, err := point{}.advance(log, size)
	if err == nil {
		state.Points = slices.Insert(state.Points, 0, p)
	}
	return p, err
}

// logExtendsStored reports whether the server's log is the start of the local one.
func (j *job) logExtendsStored() (bool, error) {
	stored := j.remote[home.LogFile]
	if stored.Size == 0 || stored.Size > j.local(home.LogFile).Size {
		return false, nil
	}
	p, err := j.logPoint(stored.Size)
	return err == nil && sum(p.hasher()) == stored.Hash, err
}
