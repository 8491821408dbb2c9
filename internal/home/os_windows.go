package home

import (
	"io/fs"
	"os"
	"syscall"
)

// Windows has no FIFOs among files, and Hangar never runs there for another user.
const nonBlocking = 0

func ours(fs.FileInfo) bool { return true }

func inherit(*os.Root, *os.File) error { return nil }

func foreignLink(*os.Root, fs.FileInfo) bool { return false }

// osLocked leaves it to the pid, since Hangar runs in no Windows container.
func osLocked(string) (held, known bool) { return false, false }

// syncFolder does nothing, since Windows cannot flush a folder.
func syncFolder(*os.Root, string) error { return nil }

func (s *Scanner) stat(path string) fileState {
	info, err := s.Root.Lstat(path)
	if err != nil {
		return fileState{}
	}
	modified := info.ModTime().UnixNano()
	return fileState{size: info.Size(), modified: modified, changed: modified}
}

// Identity tells the log's file from one that has been renamed into its place.
func (l *Log) Identity() uint64 {
	if l.Info == nil {
		return 0
	}
	if data, ok := l.Info.Sys().(*syscall.Win32FileAttributeData); ok {
		return uint64(data.CreationTime.Nanoseconds())
	}
	return 0
}
