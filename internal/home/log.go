package home

import (
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/hangar-project/hangar/internal/transcript"
)

// Log is a session's event log, as long as it was when it was opened. Close it after use.
type Log struct {
	transcript.Log
	// Info is nil for a session that has no log, which reads as empty.
	Info fs.FileInfo
	file *os.File
}

// OpenLog opens the session's event log.
func (s *Session) OpenLog() (*Log, error) {
	file, info, err := s.openRegular(LogFile, os.O_RDONLY)
	if errors.Is(err, fs.ErrNotExist) {
		return &Log{Log: transcript.NewLog(strings.NewReader(""), 0)}, nil
	}
	if err != nil {
		return nil, err
	}
	return &Log{Log: transcript.NewLog(file, info.Size()), Info: info, file: file}, nil
}

// Close releases the file.
func (l *Log) Close() error {
	if l.file == nil {
		return nil
	}
	return l.file.Close()
}
