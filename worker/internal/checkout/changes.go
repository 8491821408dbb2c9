package checkout

import (
	"context"
	"errors"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

const (
	maxChangedFiles = 10_000
	maxDiffBytes    = 1 << 20
)

// diffIndex is the plumbing form of git diff, which neither refreshes the index nor follows display settings.
// Looking inside a submodule would run git there, with that repository's filters.
func diffIndex(args ...string) []string {
	return append([]string{"diff-index", "--find-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=dirty"}, args...)
}

// Changes lists the files that differ in the repository around a directory, untracked ones included.
func Changes(ctx context.Context, box *sandbox.Box, args protocol.ChangesArgs) (protocol.ChangedFiles, error) {
	var changes protocol.ChangedFiles
	r, err := around(ctx, box, args.Dir)
	if err != nil {
		return changes, err
	}
	var untracked []string
	var group errgroup.Group
	group.Go(func() (err error) {
		untracked, _, err = r.list(ctx, "ls-files", "--others", "--exclude-standard", "-z")
		return err
	})
	group.Go(func() (err error) {
		if changes.Base, changes.Trunk, err = r.base(ctx, args.Uncommitted); err != nil {
			return err
		}
		fields, clipped, err := r.list(ctx, diffIndex("--raw", "--numstat", "-z", changes.Base, "--")...)
		if clipped {
			return protocol.Errorf(protocol.CodeLimit, "So many files have changed that their list is past the limit of %d MB.", maxListBytes>>20)
		}
		changes.Files = parseChanges(fields)
		return err
	})
	if err := group.Wait(); err != nil {
		return changes, err
	}
	for _, path := range untracked {
		changes.Files = append(changes.Files, protocol.ChangedFile{Path: path, Status: protocol.FileUntracked})
	}
	// The cut comes before the sort, so that a folder that should be ignored does not push out real changes.
	changes.More = max(0, len(changes.Files)-maxChangedFiles)
	changes.Files = changes.Files[:len(changes.Files)-changes.More]
	slices.SortStableFunc(changes.Files, func(a, b protocol.ChangedFile) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

// base returns what to compare with, and the default branch if HEAD has commits that it lacks.
func (r *repository) base(ctx context.Context, uncommitted bool) (base, trunk string, err error) {
	head, err := r.line(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	if err != nil {
		// Before the first commit, everything is new.
		empty, err := r.line(ctx, "hash-object", "-t", "tree", "--stdin")
		return empty, "", err
	}
	for _, trunk := range []string{"origin/HEAD", "origin/main", "origin/master", "main", "master"} {
		fork, err := r.line(ctx, "merge-base", trunk, head)
		if err != nil {
			continue
		}
		if fork == head {
			break
		}
		if uncommitted {
			fork = head
		}
		trunk, err = r.line(ctx, "rev-parse", "--abbrev-ref", trunk)
		return fork, trunk, err
	}
	return head, "", nil
}

// parseChanges reads the records of --raw and then those of --numstat. Only the second kind says that a
// file really differs: the first lists files that were merely touched, too.
func parseChanges(fields []string) []protocol.ChangedFile {
	next := func() (field string) {
		if len(fields) > 0 {
			field, fields = fields[0], fields[1:]
		}
		return field
	}
	var files []protocol.ChangedFile
	statuses := map[string]protocol.FileStatus{}
	for len(fields) > 0 {
		record := next()
		if strings.HasPrefix(record, ":") {
			status := protocol.FileModified
			switch letter := strings.TrimRight(record, "0123456789"); letter[len(letter)-1] {
			case 'A':
				status = protocol.FileAdded
			case 'D':
				status = protocol.FileDeleted
			case 'R':
				status = protocol.FileRenamed
				next()
			}
			statuses[next()] = status
			continue
		}
		var file protocol.ChangedFile
		added, rest, _ := strings.Cut(record, "\t")
		removed, path, _ := strings.Cut(rest, "\t")
		if file.Path = path; path == "" {
			file.From, file.Path = next(), next()
		}
		// A binary file has dashes, which count as no lines.
		file.Added, _ = strconv.Atoi(added)
		file.Removed, _ = strconv.Atoi(removed)
		file.Status = statuses[file.Path]
		files = append(files, file)
	}
	return files
}

var objectName = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// Diff returns the diff of one file that Changes listed.
func Diff(ctx context.Context, box *sandbox.Box, args protocol.DiffArgs) (diff protocol.Diff, err error) {
	file := args.File
	if !objectName.MatchString(args.Base) || file.Path == "" {
		return diff, protocol.Errorf(protocol.CodeInvalid, "A diff needs a base and a file from the list of changes.")
	}
	r, err := around(ctx, box, args.Dir)
	if err != nil {
		return diff, err
	}
	if file.Status == protocol.FileUntracked {
		return r.diffUntracked(ctx, file.Path)
	}
	paths := []string{file.Path}
	if file.From != "" {
		paths = append(paths, file.From)
	}
	diff.Text, diff.Clipped, err = r.run(ctx, maxDiffBytes, append(diffIndex("--patch", args.Base, "--"), paths...)...)
	return diff, err
}

func (r *repository) diffUntracked(ctx context.Context, path string) (diff protocol.Diff, err error) {
	// --no-index reads any path. git lists none that is outside the repository, ignored or behind a link.
	listed, _, err := r.list(ctx, "ls-files", "--others", "--exclude-standard", "-z", "--", path)
	if err != nil || !slices.Contains(listed, path) {
		return diff, protocol.Errorf(protocol.CodeNotFound, "%.300s is no longer an untracked file. Refresh the list.", path)
	}
	diff.Text, diff.Clipped, err = r.run(ctx, maxDiffBytes, "diff", "--no-index", "--no-color", "--no-ext-diff", "--no-textconv", "--", "/dev/null", "./"+path)
	// Status 1 means that there is a difference, or that the path is a repository or a link to a folder.
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		err = nil
	}
	return diff, err
}
