package worker

import (
	"context"
	"crypto/rand"
	"io"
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

// download is an export or an attachment that a browser is about to fetch. A transcript can be far too large for a socket's
// message, and a worker on another origin gets no cookie, so the address itself is the credential.
type download struct {
	user  *user
	name  string
	write func(context.Context, io.Writer) error
}

func (s *socket) export(args protocol.ExportArgs) (protocol.Download, error) {
	if err := transcript.CheckFormat(args.Format); err != nil {
		return protocol.Download{}, protocol.Errorf(protocol.CodeInvalid, "%v", err)
	}
	if _, err := s.user.library.Title(s.ctx, args.Session); err != nil {
		return protocol.Download{}, err
	}
	return s.user.offer(args.Session+"."+args.Format, func(ctx context.Context, w io.Writer) error {
		return s.user.library.Export(ctx, w, args.Session, args.Format, 0)
	}), nil
}

func (u *user) offer(name string, write func(context.Context, io.Writer) error) protocol.Download {
	token, downloads := rand.Text(), &u.worker.downloads
	downloads.Store(token, download{user: u, name: name, write: write})
	time.AfterFunc(downloadTTL, func() { downloads.Delete(token) })
	return protocol.Download{Path: downloadPath + token}
}

func (w *Worker) serveDownload(rw http.ResponseWriter, r *http.Request) {
	stored, _ := w.downloads.LoadAndDelete(r.PathValue("token"))
	d, ok := stored.(download)
	if !ok || d.user.ctx.Err() != nil {
		refuse(rw, http.StatusNotFound, protocol.Errorf(protocol.CodeNotFound, "This download has been used or has expired. Ask for it again."))
		return
	}
	header := rw.Header()
	header.Set("Content-Type", "application/octet-stream")
	header.Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.name}))
	header.Set("Cache-Control", "no-store")
	if err := d.write(r.Context(), rw); err != nil {
		w.Log.Warn("a download failed", "user", d.user.id, "error", err)
		// A cut connection tells the browser that the file is not whole.
		panic(http.ErrAbortHandler)
	}
}
