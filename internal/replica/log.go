package replica

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding"
	"encoding/hex"
	"hash"
	"io"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/transcript"
)

const (
	// alwaysHashBytes is the size up to which a changed log is hashed from its start.
	alwaysHashBytes = 4 << 20
	// edgeBytes of a larger log's start and old end must be the same for a change to count as an append.
	edgeBytes = 64 << 10
	// verifyAfter is how long such a log has to rest before it is hashed in full after all.
	verifyAfter = 10 * time.Minute
)

// logState lets the hashing of a large log go on where it stopped.
//
// Every event has a random id, so a rewrite that changes any length before the old end shows at the edge,
// and one through a new file shows in the identity. What is left is an edit in place, of the same length,
// together with an append. The full hash at rest finds that.
type logState struct {
	// Points are the hash's state at the end, and before it at the size that the server is known to have.
	Points   []point `json:"points"`
	Identity uint64  `json:"identity"`
	Edges    string  `json:"edges,omitempty"`
	Modified int64   `json:"modified"`
	// Length includes an event that is still being written.
	Length     int64 `json:"length"`
	Unverified bool  `json:"unverified,omitempty"`
}

// point is the state of the hash after the first Size bytes.
type point struct {
	Size  int64  `json:"size"`
	State []byte `json:"state"`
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
	if err := copyRange(h, log, p.Size, size); err != nil {
		return p, err
	}
	state, err := h.(encoding.BinaryMarshaler).MarshalBinary()
	return point{Size: size, State: state}, err
}

// copyRange fails with errStale if the file has become shorter.
func copyRange(w io.Writer, file io.ReaderAt, from, to int64) error {
	n, err := io.Copy(w, io.LimitReader(io.NewSectionReader(file, from, to-from), to-from))
	if err == nil && n < to-from {
		return errStale
	}
	return err
}

// due is when to hash the log in full, in Unix seconds, or zero.
func (l *logState) due() int64 {
	if l == nil || !l.Unverified {
		return 0
	}
	return time.Unix(0, l.Modified).Add(verifyAfter).Unix()
}

func (j *job) scanLog(stamp home.Stamp) (*localFile, error) {
	old := j.local(home.LogFile)
	if due := old.Log.due(); old.Stamp == stamp && (due == 0 || time.Now().Unix() < due) {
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
	state := &logState{Identity: log.Identity(), Modified: log.Info.ModTime().UnixNano(), Length: log.Info.Size()}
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
	if time.Since(log.Info.ModTime()) < verifyAfter && old.Stamp != stamp && old.grewInto(log, state, size) {
		last, state.Unverified = old.Log.Points[len(old.Log.Points)-1], true
		state.Points = slices.DeleteFunc(slices.Clone(old.Log.Points), func(p point) bool { return p.Size != stored && p.Size != last.Size })
	} else if 0 < stored && stored < size {
		if last, err = last.advance(log, stored); err != nil {
			return nil, err
		}
		state.Points = []point{last}
	}
	if last, err = last.advance(log, size); err != nil {
		return nil, err
	}
	state.Points, state.Edges = append(state.Points, last), edges(log, size)
	return &localFile{Stamp: stamp, Size: size, Hash: sum(last.hasher()), Log: state}, nil
}

func (old *localFile) grewInto(log io.ReaderAt, now *logState, size int64) bool {
	was := old.Log
	return was != nil && was.Edges != "" && was.Identity == now.Identity && size >= old.Size &&
		(now.Length > was.Length || now.Modified == was.Modified) && edges(log, old.Size) == was.Edges
}

// edges hashes both ends of the first size bytes. It is empty for a small log, and for one that cannot be read.
func edges(log io.ReaderAt, size int64) string {
	h := sha256.New()
	if size <= alwaysHashBytes || cmp.Or(copyRange(h, log, 0, edgeBytes), copyRange(h, log, size-edgeBytes, size)) != nil {
		return ""
	}
	return sum(h)
}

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
