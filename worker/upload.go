package worker

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"math"
	"net/http"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/upload"
)

const (
	uploadPath = "/upload/"
	// maxOpenUploads bounds one user's uploads that are announced and not finished.
	maxOpenUploads = 20
	// uploadTimeout lets the largest upload through at 100 kbit/s.
	uploadTimeout = 15 * time.Minute
)

// announced is an upload whose bytes a browser is about to send. As for a download, the address is the credential.
type announced struct {
	user     *user
	manifest upload.Manifest
}

func (s *socket) upload(args protocol.UploadArgs) (protocol.Upload, error) {
	manifest, err := upload.Check(args.Files)
	if err != nil {
		return protocol.Upload{}, err
	}
	u := s.user
	if u.openUploads.Add(1) > maxOpenUploads {
		u.openUploads.Add(-1)
		return protocol.Upload{}, protocol.Errorf(protocol.CodeLimit, "%s was not attached: %d uploads are under way, which is the limit.", manifest.Attachment.Name, maxOpenUploads)
	}
	token := rand.Text()
	u.worker.uploads.Store(token, announced{user: u, manifest: manifest})
	time.AfterFunc(downloadTTL, func() {
		if _, unused := u.worker.uploads.LoadAndDelete(token); unused {
			u.openUploads.Add(-1)
		}
	})
	return protocol.Upload{Path: uploadPath + token, Attachment: manifest.Attachment, Skipped: manifest.Skipped}, nil
}

// forOurPage lets the app's own page use a route when the worker has another origin, and no other page.
func (w *Worker) forOurPage(next http.HandlerFunc) http.HandlerFunc {
	return func(rw http.ResponseWriter, r *http.Request) {
		// A download by a link has no origin, and its page cannot read the reply.
		if origin := r.Header.Get("Origin"); origin != "" {
			if err := w.origins.CheckOrigin(r); err != nil {
				refuse(rw, http.StatusForbidden, err)
				return
			}
			rw.Header().Set("Access-Control-Allow-Origin", origin)
		}
		next(rw, r)
	}
}

// servePreflight answers the question that a browser asks before an upload whose progress it reports.
func servePreflight(rw http.ResponseWriter, _ *http.Request) { rw.WriteHeader(http.StatusNoContent) }

func (w *Worker) serveUpload(rw http.ResponseWriter, r *http.Request) {
	stored, _ := w.uploads.LoadAndDelete(r.PathValue("token"))
	a, ok := stored.(announced)
	if ok {
		defer a.user.openUploads.Add(-1)
	}
	if !ok || a.user.ctx.Err() != nil {
		refuse(rw, http.StatusNotFound, protocol.Errorf(protocol.CodeNotFound, "This upload has been used or has expired. Attach the file again."))
		return
	}
	_ = http.NewResponseController(rw).SetReadDeadline(time.Now().Add(uploadTimeout)) // Else the server's own applies.
	err := upload.Shelf{State: a.user.box.State}.Put(a.manifest, r.Body)
	if err == nil {
		rw.WriteHeader(http.StatusNoContent)
		return
	}
	// A browser that is still sending would see a broken connection instead of the reason.
	_, _ = io.CopyN(io.Discard, r.Body, protocol.MaxUploadBytes)
	if _, refused := errors.AsType[*protocol.Error](err); refused {
		refuse(rw, http.StatusBadRequest, err)
		return
	}
	w.Log.Warn("an upload failed", "user", a.user.id, "error", err)
	refuse(rw, http.StatusServiceUnavailable, protocol.Errorf(protocol.CodeUnavailable, "%s was not attached: the server could not store it.", a.manifest.Attachment.Name))
}

func (s *socket) attachment(args protocol.AttachmentArgs) (protocol.Download, error) {
	inside, err := upload.Place(args.Attachment)
	if err != nil {
		return protocol.Download{}, err
	}
	copyTo := func(w io.Writer, limit int64) error {
		folder, err := s.user.box.Copilot.Open(args.Session)
		if err != nil {
			return err
		}
		defer folder.Close()
		file, err := folder.Open(inside)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = io.Copy(w, io.LimitReader(file, limit))
		return err
	}
	if copyTo(io.Discard, 0) != nil {
		return protocol.Download{}, protocol.Errorf(protocol.CodeNotFound, "%s is no longer in this session.", args.Attachment.Name)
	}
	return s.user.offer(args.Attachment.Name, func(_ context.Context, w io.Writer) error { return copyTo(w, math.MaxInt64) }), nil
}
