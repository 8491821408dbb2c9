package replica

import (
	"bytes"
	"fmt"
	"io"
	"math"

	"github.com/tidwall/gjson"
)

// forkLog reads a log as its fork has it: the same, but for the id in its first event. The runtime knows a
// loaded session by that id too, and would close a fork together with its parent.
type forkLog struct {
	// head ends with the fork's id, and rest is all that follows the parent's.
	head []byte
	rest io.ReaderAt
	size int64
}

// asFork returns the first size bytes of a log for the fork with that id.
func asFork(log io.ReaderAt, size int64, id string) forkLog {
	start := make([]byte, min(size, 4<<10))
	n, _ := log.ReadAt(start, 0) // One that cannot be read fails when it is copied.
	first, _, _ := bytes.Cut(start[:n], []byte("\n"))
	parent := gjson.GetBytes(first, "data.sessionId")
	if parent.Type != gjson.String || gjson.GetBytes(first, "type").Str != "session.start" {
		return forkLog{rest: log, size: size}
	}
	end := int64(parent.Index + len(parent.Raw))
	head := fmt.Appendf(first[:parent.Index], "%q", id)
	return forkLog{head: head, rest: io.NewSectionReader(log, end, math.MaxInt64-end), size: size - end + int64(len(head))}
}

func (l forkLog) ReadAt(p []byte, offset int64) (int, error) {
	inHead := min(offset, int64(len(l.head)))
	n := copy(p, l.head[inHead:])
	if n == len(p) {
		return n, nil
	}
	more, err := l.rest.ReadAt(p[n:], offset-inHead)
	return n + more, err
}
