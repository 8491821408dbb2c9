//go:build unix

package home

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const nonBlocking = syscall.O_NONBLOCK

func ours(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}

// inherit gives a file that root made to the owner of a folder, whose runtime could not open it otherwise.
func inherit(folder *os.Root, file *os.File) error {
	if os.Geteuid() != 0 {
		return nil
	}
	info, err := folder.Stat(".")
	if err != nil {
		return err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Uid != 0 {
		return file.Chown(int(stat.Uid), int(stat.Gid))
	}
	return nil
}

// foreignLink reports whether a file that only root may read has been linked into another user's folder.
func foreignLink(folder *os.Root, file fs.FileInfo) bool {
	stat, ok := file.Sys().(*syscall.Stat_t)
	if !ok || stat.Nlink < 2 || os.Geteuid() != 0 {
		return false
	}
	info, err := folder.Stat(".")
	if err != nil {
		return true
	}
	owner, ok := info.Sys().(*syscall.Stat_t)
	return ok && owner.Uid != 0 && owner.Uid != stat.Uid
}

// osLocked reports whether a process has an flock on a file, if that can be known. It reads and changes
// nothing, so a link among the path's folders gains nobody anything.
func osLocked(path string) (held, known bool) {
	fd, err := unix.Open(path, unix.O_RDONLY|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return false, false
	}
	defer unix.Close(fd)
	// A shared lock, so that two who ask at once do not take each other for the holder.
	err = unix.Flock(fd, unix.LOCK_SH|unix.LOCK_NB)
	held = errors.Is(err, unix.EWOULDBLOCK)
	return held, held || err == nil
}

func syncFolder(root *os.Root, name string) error {
	folder, err := root.OpenFile(name, os.O_RDONLY|nonBlocking, 0)
	if err != nil {
		return err
	}
	defer folder.Close()
	return folder.Sync()
}

// stat takes one system call where os.Root takes three. It may pass through a link, which is harmless:
// the result only decides whether to read the session again.
func (s *Scanner) stat(path string) fileState {
	var stat unix.Stat_t
	if unix.Fstatat(int(s.fd), path, &stat, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return fileState{}
	}
	return fileState{size: stat.Size, modified: stat.Mtim.Nano(), changed: stat.Ctim.Nano()}
}

// Identity tells the log's file from one that has been renamed into its place.
func (l *Log) Identity() uint64 {
	if l.Info == nil {
		return 0
	}
	if stat, ok := l.Info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
