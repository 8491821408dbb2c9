package worker

import (
	"crypto/rand"
	"mime"
	"net/http"
	"time"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

const (
	downloadPath = "/download/"
	downloadTTL  = time.Minute
)

// download is an export that a browser is about to fetch. A transcript can be far too large for a socket's
// message, and a worker on another origin gets no cookie, so the address itself is the credential.
type download struct {
	user *user
	protocol.ExportArgs
}

func (s *socket) export(args protocol.ExportArgs) (protocol.Download, error) {
	if err := transcript.CheckFormat(args.Format); err != nil {
		return protocol.Download{}, protocol.Errorf(protocol.CodeInvalid, "%v", err)
	}
	if _, err := s.user.library.Title(s.ctx, args.Session); err != nil {
		return protocol.Download{}, err
	}
	token, downloads := rand.Text(), &s.user.worker.downloads
	downloads.Store(token, download{user: s.user, ExportArgs: args})
	time.AfterFunc(downloadTTL, func() { downloads.Delete(token) })
	return protocol.Download{Path: downloadPath + token}, nil
}

func (w *Worker) serveDownload(rw http.ResponseWriter, r *http.Request) {
	stored, _ := w.downloads.LoadAndDelete(r.PathValue("token"))
	d, ok := stored.(download)
	if !ok || d.user.ctx.Err() != nil {
		refuse(rw, http.StatusNotFound, protocol.Errorf(protocol.CodeNotFound, "This download has been used or has expired. Export the session again."))
		return
	}
	header := rw.Header()
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.Session + "." + d.Format}))
	header.Set("Cache-Control", "no-store")
	if err := d.user.library.Export(r.Context(), rw, d.Session, d.Format, 0); err != nil {
		w.Log.Warn("an export failed", "user", d.user.id, "error", err)
		// A cut connection tells the browser that the file is not whole.
		panic(http.ErrAbortHandler)
	}
}
