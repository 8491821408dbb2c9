package functions

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"
)

func (p *page) serveFile(w http.ResponseWriter, r *request) error {
	name := strings.TrimPrefix(r.URL.Path, "/")
	if info, err := fs.Stat(p.files, name); err != nil || info.IsDir() || name == "index.html" {
		return notFound(w, r)
	}
	h, stored := w.Header(), name
	for _, packed := range [][2]string{{"br", ".br"}, {"gzip", ".gz"}} {
		if _, err := fs.Stat(p.files, name+packed[1]); err == nil && accepts(r, packed[0]) {
			stored += packed[1]
			h.Set("Content-Encoding", packed[0])
			break
		}
	}
	body, err := fs.ReadFile(p.files, stored)
	if err != nil {
		return err
	}
	h.Set("Content-Type", contentType(name))
	h.Set("Vary", "Accept-Encoding")
	h.Set("Content-Security-Policy", p.policy) // a service worker runs under its own file's policy
	if strings.HasPrefix(name, "assets/") {
		h.Set("Cache-Control", "public, max-age=31536000, immutable")
	} else {
		h.Set("Cache-Control", "no-cache")
		h.Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(body)))
	}
	http.ServeContent(w, r.Request, "", time.Time{}, bytes.NewReader(body))
	return nil
}

// contentType does not leave the page's own files to the system's table, which is slow to load and on
// Windows often wrong.
func contentType(name string) string {
	switch ext := path.Ext(name); ext {
	case ".js":
		return "text/javascript; charset=utf-8"
	case ".css":
		return "text/css; charset=utf-8"
	case ".png":
		return "image/png"
	case ".webmanifest":
		return "application/manifest+json"
	default:
		return cmp.Or(mime.TypeByExtension(ext), "text/plain; charset=utf-8")
	}
}

func accepts(r *request, encoding string) bool {
	for entry := range strings.SplitSeq(r.Header.Get("Accept-Encoding"), ",") {
		if name, params, _ := mime.ParseMediaType(entry); name == encoding {
			quality, _ := strconv.ParseFloat(cmp.Or(params["q"], "1"), 64)
			return quality > 0
		}
	}
	return false
}
