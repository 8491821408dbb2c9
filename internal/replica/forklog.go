package replica

import (
	"bytes"
	"io"
)

// forkLog reads a log as its fork has it: the same, but for the id in its first event. The runtime knows a
// loaded session by that id too, and would close a fork together with its parent.
type forkLog struct {
	io.ReaderAt
	// id takes the place of as many bytes from at on.
	id string
	at int64
}

// asFork keeps every offset, so it leaves alone a parent's id that is not as long as the fork's, a UUID.
func asFork(log io.ReaderAt, parent, id string) io.ReaderAt {
	const key = `"sessionId":"`
	head := make([]byte, 4<<10)
	n, _ := log.ReadAt(head, 0) // A log may be shorter, and one that cannot be read fails when it is copied.
	first, _, _ := bytes.Cut(head[:n], []byte("\n"))
	at := bytes.Index(first, []byte(key+parent+`"`))
	if at < 0 || len(parent) != len(id) {
		return log
	}
	return forkLog{ReaderAt: log, id: id, at: int64(at + len(key))}
}

func (l forkLog) ReadAt(p []byte, offset int64) (int, error) {
	n, err := l.ReaderAt.ReadAt(p, offset)
	if from, to := max(l.at, offset), min(l.at+int64(len(l.id)), offset+int64(n)); from < to {
		copy(p[from-offset:to-offset], l.id[from-l.at:])
	}
	return n, err
}
