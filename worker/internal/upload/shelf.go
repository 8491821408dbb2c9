package upload

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	// shelfDir has the version of the format: one zip for each upload, named by its id.
	shelfDir = "uploads-1"
	// Past shelfBytes or shelfLife, the oldest uploads that were never sent are dropped.
	shelfBytes = 200 << 20
	shelfLife  = 7 * 24 * time.Hour
	// writers is how many files are written at once, so that a disk can share its flushes among them.
	writers = 16
)

// Shelf holds one user's uploads until a prompt takes them. A new chat has no folder of its own before that.
type Shelf struct {
	// State is a directory that only the worker uses.
	State string
}

func (s Shelf) open() (home.Folder, error) {
	if err := os.MkdirAll(filepath.Join(s.State, shelfDir), 0o700); err != nil {
		return home.Folder{}, err
	}
	return home.OpenFolder(s.State, shelfDir)
}

// Put reads the bytes of a manifest's files. It keeps all of them or none.
func (s Shelf) Put(m Manifest, body io.Reader) error {
	shelf, err := s.open()
	if err != nil {
		return err
	}
	defer shelf.Close()
	defer prune(shelf)
	return shelf.ReplaceWith(m.Attachment.Upload, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		for _, file := range m.files {
			if err := m.store(archive, file, body); err != nil {
				return err
			}
		}
		if n, _ := io.ReadFull(body, make([]byte, 1)); n > 0 {
			return refuse(protocol.CodeInvalid, m.Attachment.Name, "it is longer than was announced")
		}
		return archive.Close()
	})
}

func (m Manifest) store(archive *zip.Writer, file protocol.UploadFile, body io.Reader) error {
	const sniffBytes = 512
	rest := &io.LimitedReader{R: body, N: file.Size}
	head, _ := io.ReadAll(io.LimitReader(rest, sniffBytes)) // A failure leaves bytes missing, which is found below.
	// The runtime would leave such an image out without a word.
	if m.Attachment.Kind == protocol.AttachedImage && !strings.HasPrefix(http.DetectContentType(head), "image/") {
		return refuse(protocol.CodeInvalid, file.Path, "it is not the image that its name says. Save it as PNG or JPEG")
	}
	content := io.MultiReader(bytes.NewReader(head), rest)
	if isText(file.Path) {
		// Windows saves text as UTF-16, which the agent's tools cannot read.
		content = transform.NewReader(content, unicode.BOMOverride(transform.Nop))
	}
	w, err := archive.CreateHeader(&zip.FileHeader{Name: file.Path})
	if err == nil {
		_, err = io.Copy(w, content)
	}
	if err == nil && rest.N > 0 {
		return refuse(protocol.CodeInvalid, file.Path, "only part of it arrived")
	}
	return err
}

// prune drops what is past the shelf's limits. What it fails to drop now goes with the next upload.
func prune(shelf home.Folder) {
	names, _ := shelf.Names(".")
	var uploads []fs.FileInfo
	for _, name := range names {
		if info, err := shelf.Lstat(name); err == nil {
			uploads = append(uploads, info)
		}
	}
	slices.SortFunc(uploads, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	const leastCharge = 64 << 10 // bounds the number of tiny uploads too
	var total int64
	for _, info := range uploads {
		if total += max(info.Size(), leastCharge); total > shelfBytes || time.Since(info.ModTime()) > shelfLife {
			_ = shelf.Remove(info.Name())
		}
	}
}

// Copy makes an upload part of a session, durably. One that has left the shelf must be in the session already.
func (s Shelf) Copy(a protocol.Attachment, session home.Folder) error {
	inside, err := Place(a)
	if err != nil {
		return err
	}
	archive, err := zip.OpenReader(filepath.Join(s.State, shelfDir, a.Upload))
	if err == nil {
		defer archive.Close()
		err = unpack(archive.File, a.Upload, session)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	if err != nil {
		return err
	}
	if _, err := session.Lstat(inside); err != nil {
		return protocol.Errorf(protocol.CodeNotFound, "%s is no longer on the server. Remove it, and attach it again.", a.Name)
	}
	return nil
}

func unpack(files []*zip.File, id string, session home.Folder) error {
	var group errgroup.Group
	group.SetLimit(writers)
	for _, file := range files {
		name := place(id, file.Name)
		if err := session.MakeAll(path.Dir(name)); err != nil {
			return errors.Join(err, group.Wait())
		}
		group.Go(func() error {
			content, err := file.Open()
			if err != nil {
				return err
			}
			defer content.Close()
			return session.ReplaceWith(name, func(w io.Writer) error {
				_, err := io.Copy(w, content) //nolint:gosec // The archive is our own, and not compressed.
				return err
			})
		})
	}
	return group.Wait()
}

// Drop takes an upload that a session now has off the shelf.
func (s Shelf) Drop(a protocol.Attachment) {
	if _, err := Place(a); err == nil {
		_ = os.Remove(filepath.Join(s.State, shelfDir, a.Upload)) // If it stays, it is pruned.
	}
}
