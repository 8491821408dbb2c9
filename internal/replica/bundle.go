package replica

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

// An archive is a tar.gz that starts with bundleMarker, and goes on with session-state/<id>/<path>.
const (
	bundleMarker  = "hangar-bundle"
	bundleVersion = "1\n"
	// An archive may expand to maxExpansion times its size, and to expansionFloor whatever its size.
	maxExpansion   = 200
	expansionFloor = 64 << 20
)

// WriteBundle writes an archive of all that a push would send, and returns an outcome for each session.
func WriteBundle(ctx context.Context, h home.Home, w io.Writer, exclude func(protocol.Summary) bool) ([]Outcome, error) {
	ids, err := h.IDs()
	if err != nil {
		return nil, err
	}
	zipped, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // The level is valid.
	archive := tar.NewWriter(zipped)
	if err := addMember(archive, bundleMarker, strings.NewReader(bundleVersion), int64(len(bundleVersion))); err != nil {
		return nil, err
	}
	p := &pass{Replica: &Replica{home: h}, Exclude: exclude}
	var outcomes []Outcome
	for _, id := range slices.Sorted(slices.Values(ids)) {
		j := &job{ID: id}
		if j.Err = p.open(ctx, j); j.Err != nil {
			outcomes = append(outcomes, j.Outcome)
		} else if !j.idle && !j.isDraft() {
			err, j.Err = j.archive(archive), j.unfit
			outcomes = append(outcomes, j.Outcome)
		}
		if j.folder != nil {
			err = errors.Join(err, j.folder.Close())
		}
		if err = errors.Join(err, ctx.Err()); err != nil {
			return nil, fmt.Errorf("session %s: %w", id, err)
		}
	}
	return outcomes, errors.Join(archive.Close(), zipped.Close())
}

func (j *job) archive(archive *tar.Writer) error {
	for _, name := range slices.Sorted(maps.Keys(j.rec.Files)) {
		err := j.withFile(name, func(file *os.File) error {
			info, err := file.Stat()
			if err != nil {
				return err
			}
			size := info.Size()
			if name == home.LogFile {
				size = j.local(name).Size
			}
			j.Bytes += size
			return addMember(archive, path.Join(home.SessionsDir, j.ID, name), file, size)
		})
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func addMember(archive *tar.Writer, name string, content io.ReaderAt, size int64) error {
	if err := archive.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o600, ModTime: time.Now()}); err != nil {
		return err
	}
	return copyRange(archive, content, 0, size)
}

// ExtractBundle unpacks an archive of size bytes into an empty home, of which a push then uploads it.
func ExtractBundle(r io.Reader, size int64, h home.Home) error {
	unzipped, err := gzip.NewReader(r)
	if err != nil {
		return fmt.Errorf("it is not an archive of hangar bundle-sessions: %w", err)
	}
	limited := &io.LimitedReader{R: unzipped, N: max(maxExpansion*size, expansionFloor)}
	if err = extractAll(tar.NewReader(limited), h); err == nil {
		_, err = io.Copy(io.Discard, limited) // The checksum is at the very end.
	}
	if limited.N == 0 {
		return fmt.Errorf("it expands to more than %d times its size; push the home itself instead", maxExpansion)
	}
	return err
}

func extractAll(archive *tar.Reader, h home.Home) error {
	first, err := archive.Next()
	version, _ := io.ReadAll(io.LimitReader(archive, 8))
	if err != nil || first.Name != bundleMarker || string(version) != bundleVersion {
		return errors.New("it is not an archive of this version of hangar bundle-sessions")
	}
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = extract(archive, header, h)
		}
		if err != nil {
			return err
		}
	}
}

func extract(content io.Reader, header *tar.Header, h home.Home) error {
	inSessions, ok := strings.CutPrefix(header.Name, home.SessionsDir+"/")
	id, name, _ := strings.Cut(inSessions, "/")
	// A sparse file would expand past any bound on the archive.
	_, sparse := header.PAXRecords["GNU.sparse.size"]
	_, sparseToo := header.PAXRecords["GNU.sparse.realsize"]
	if !ok || !home.ValidID(id) || !protocol.SafePath(name) || protocol.StaysLocal(name) || header.Typeflag != tar.TypeReg || sparse || sparseToo {
		return fmt.Errorf("it holds %.300q, which is not a session's file", header.Name)
	}
	folder, err := h.Create(id)
	if err != nil {
		return err
	}
	defer folder.Close()
	if err := folder.MakeAll(path.Dir(name)); err != nil {
		return err
	}
	file, err := folder.OpenOwned(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
