package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// mount gives the process its own view of the files. What is the user's, and the tools, keep their paths,
// even below a folder that only root may enter: such a folder is replaced by an empty one.
func (p plan) mount() error {
	if !p.Mounts {
		return nil
	}
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return fmt.Errorf("making a mount namespace: %w", err)
	}
	unix.Umask(0)
	if err := mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	// All that is to be shown is opened before anything covers it.
	kept := slices.Sorted(slices.Values(slices.Concat(p.Own, p.Tools)))
	kept = slices.DeleteFunc(kept, func(path string) bool { return resolved(path) == "" })
	sources := map[string]*os.File{}
	for _, path := range slices.AppendSeq(slices.Clone(kept), maps.Values(p.Over)) {
		var err error
		if sources[path], err = os.OpenFile(path, unix.O_PATH, 0); err != nil {
			return err
		}
	}
	errs := []error{hide(p.Hidden), cover("/var/tmp", "1777"), cover("/dev/shm", "1777")}
	for target, source := range p.Over {
		errs = append(errs, bind(sources[source], target))
	}
	for _, path := range kept {
		errs = append(errs, reveal(sources[path], path))
	}
	if p.PIDs {
		errs = append(errs, mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""))
	}
	return errors.Join(errs...)
}

func hide(paths []string) error {
	var errs []error
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			errs = append(errs, mount(os.DevNull, path, "", unix.MS_BIND, ""))
		} else {
			errs = append(errs, cover(path, "755"))
		}
	}
	return errors.Join(errs...)
}

// cover puts an empty folder in memory over one that exists.
func cover(dir, mode string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return mount("tmpfs", dir, "tmpfs", unix.MS_NOSUID|unix.MS_NODEV, "size=256m,mode="+mode)
}

// reveal makes source reachable at path, if it no longer is.
func reveal(source *os.File, path string) error {
	info, err := source.Stat()
	if err != nil {
		return err
	}
	for _, dir := range ancestors(path) {
		found, err := place(dir, true)
		if err == nil && found.Mode()&0o001 == 0 {
			err = cover(dir, "755")
		}
		if err != nil {
			return err
		}
	}
	if found, err := place(path, info.IsDir()); err != nil || os.SameFile(found, info) {
		return err
	}
	return bind(source, path)
}

// place returns what is at a path, and puts an empty folder or file there if nothing is.
// The user's /tmp is sticky: they cannot touch what root has put there, but may have taken a name first.
func place(path string, isDir bool) (fs.FileInfo, error) {
	planted := func(info fs.FileInfo) bool { return filepath.Dir(path) == "/tmp" && owner(info) != 0 }
	info, err := os.Lstat(path)
	if err == nil && !planted(info) {
		return info, nil
	}
	if err == nil {
		_ = os.RemoveAll(path) // The look below decides.
	}
	if isDir {
		err = os.Mkdir(path, 0o755)
	} else {
		err = unix.Mknod(path, unix.S_IFREG|0o644, 0)
	}
	// Another of the user's commands may be starting too.
	if info, _ = os.Lstat(path); info == nil || planted(info) {
		return nil, errors.Join(fmt.Errorf("%s cannot be shown to the agent", path), err)
	}
	return info, nil
}

func bind(source *os.File, target string) error {
	return mount(fmt.Sprint("/proc/self/fd/", source.Fd()), target, "", unix.MS_BIND|unix.MS_REC, "")
}

func mount(source, target, kind string, flags uintptr, options string) error {
	if err := unix.Mount(source, target, kind, flags, options); err != nil {
		return fmt.Errorf("mounting %s: %w", target, err)
	}
	return nil
}
