package functions

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/hangar-project/hangar/internal/protocol"
)

// page is the web app: index.html, cut where the Boot goes, and the files beside it.
type page struct {
	files      fs.FS
	head, tail []byte
	// policy is the content security policy, up to where the user's worker goes.
	policy string
	// build names index.html, and so every asset: each name has the hashes of all that the file imports.
	build protocol.Build
	// A compressor is a megabyte, too much to allocate for each page.
	compressors sync.Pool
}

func loadPage(files fs.FS) (*page, error) {
	index, err := fs.ReadFile(files, "index.html")
	if err != nil {
		return nil, fmt.Errorf("cannot read the page: %w", err)
	}
	head, tail, ok := bytes.Cut(index, []byte("<!--boot-->"))
	if !ok {
		return nil, errors.New("the page has no <!--boot--> placeholder: rebuild it with `npm run build`")
	}
	policy := "default-src 'none'; script-src 'self'" + inlineHashes(index, "script") + "; style-src 'self'" + inlineHashes(index, "style") +
		"; img-src 'self' data: blob:; font-src 'self'; manifest-src 'self'; worker-src 'self'" +
		"; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; connect-src 'self'"
	p := &page{files: files, head: head, tail: tail, policy: policy}
	p.build.Build = fmt.Sprintf("%.8x", sha256.Sum256(index))
	p.compressors.New = func() any { return gzip.NewWriter(nil) }
	return p, nil
}

func inlineHashes(html []byte, tag string) string {
	var sources strings.Builder
	for _, element := range regexp.MustCompile(`(?s)<`+tag+`\b[^>]*>(.*?)</`+tag+`>`).FindAllSubmatch(html, -1) {
		// A browser hashes the text after it has normalised line ends.
		if text := bytes.ReplaceAll(element[1], []byte("\r\n"), []byte("\n")); len(text) > 0 {
			sum := sha256.Sum256(text)
			sources.WriteString(" 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'")
		}
	}
	return sources.String()
}

func (s *Server) servePage(w http.ResponseWriter, r *request) error {
	boot, err := s.boot(r)
	if err != nil {
		return err
	}
	if r.caller != nil && s.cfg.PreviousSecret != "" {
		s.setSessionCookie(w, r.caller) // moves the browser to the current secret
	}
	// Marshal escapes '<', so no setting can close the element.
	data, err := json.Marshal(boot)
	if err != nil {
		return err
	}
	h := w.Header()
	h.Set("Content-Security-Policy", s.page.policy+" "+strings.Join(s.workerSources(r), " "))
	h.Set("Content-Type", "text/html; charset=utf-8")
	h.Set("Vary", "Accept-Encoding")
	body := fmt.Appendf(nil, `%s<script type="application/json" id="boot">%s</script>%s`, s.page.head, data, s.page.tail)
	if accepts(r, "gzip") {
		h.Set("Content-Encoding", "gzip")
		body = s.page.compress(body)
	}
	h.Set("Content-Length", strconv.Itoa(len(body)))
	_, err = w.Write(body)
	return err
}

// workerSources names the sockets, which Safari does not count as 'self'. It lists every worker, because a
// user's may change while the page is open, and signing in does not load the page again.
func (s *Server) workerSources(r *request) []string {
	socket := func(origin string) string { return "ws" + strings.TrimPrefix(origin, "http") }
	var sources []string
	for _, worker := range s.cfg.WorkerURLs {
		sources = append(sources, worker, socket(worker))
	}
	switch {
	case sources != nil:
		return sources
	case s.secure() || strings.ContainsAny(r.Host, "[;,'*"): // a policy cannot name an IPv6 address
		return []string{socket(s.cfg.BaseURL)}
	default:
		return []string{"ws://" + r.Host}
	}
}

func (p *page) compress(plain []byte) []byte {
	var packed bytes.Buffer
	z := p.compressors.Get().(*gzip.Writer)
	defer p.compressors.Put(z)
	z.Reset(&packed)
	_, _ = z.Write(plain) // a buffer does not fail
	_ = z.Close()
	return packed.Bytes()
}

func (s *Server) getBoot(w http.ResponseWriter, r *request) error {
	boot, err := s.boot(r)
	if err != nil {
		return err
	}
	return writeJSON(w, boot)
}

func (s *Server) getBuild(w http.ResponseWriter, _ *request) error { return writeJSON(w, s.page.build) }

func (s *Server) boot(r *request) (*protocol.Boot, error) {
	boot := &protocol.Boot{
		DeviceFlow: s.cfg.GitHub.ClientID != "", WebFlow: s.cfg.GitHub.ClientSecret != "",
		CanAddDevice: s.canAddDevice(), Team: s.cfg.Team, Version: s.version, Build: s.page.build,
	}
	if r.caller == nil {
		return boot, nil
	}
	if s.onOpen != nil {
		s.onOpen(r.caller.User)
	}
	account, err := s.auth.Account(r.Context(), r.caller)
	boot.User, boot.Settings = &r.caller.User, &account.Settings
	// Without a ticket the page still opens. It then asks for one, and shows why there is none.
	boot.Ticket, _ = s.auth.Ticket(r.Context(), r.caller)
	return boot, err
}
