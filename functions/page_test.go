package functions

import (
	"compress/gzip"
	"crypto/sha256"
	"encoding/base64"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/protocol"
)

func TestThePageCarriesItsBootAndWritesNothing(t *testing.T) {
	s := newSite(t)
	owner := s.owner()
	owner.call("PATCH /api/settings", `{"cwd":"</script><!--"}`).is(http.StatusOK)
	access := owner.connect()
	writes := s.writes.Load()

	page := owner.call("GET /s/some-id", nil, "Accept-Encoding", "br, gzip").is(http.StatusOK)
	unpacked, err := gzip.NewReader(page.Body)
	require.NoError(t, err)
	html, err := io.ReadAll(unpacked)
	require.NoError(t, err)
	assert.Contains(t, string(html), `"ticket":"ey`)
	assert.Equal(t, 2, strings.Count(string(html), "</script>"))
	sum := sha256.Sum256([]byte("go()"))
	assert.Contains(t, page.Header().Get("Content-Security-Policy"), "script-src 'self' 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"';")
	assert.Equal(t, "no-store", page.Header().Get("Cache-Control"))
	s.renew(access).is(http.StatusOK)
	assert.Equal(t, writes, s.writes.Load())
	assert.NotContains(t, s.agent().call("GET /", nil).is(http.StatusOK).Body.String(), "ticket")
}

func TestStaticFiles(t *testing.T) {
	a := newSite(t).agent()
	for accept, want := range map[string]string{"gzip, br": "brotli", "br;q=0, GZIP": "gzip", "": "plain"} {
		file := a.call("GET /assets/a-1.js", nil, "Accept-Encoding", accept).is(http.StatusOK)
		assert.Equal(t, want, file.Body.String())
		assert.Contains(t, file.Header().Get("Cache-Control"), "immutable")
		assert.Contains(t, file.Header().Get("Content-Type"), "text/javascript")
	}
	a.call("GET /sw.js", nil, "If-None-Match", a.call("GET /sw.js", nil).Header().Get("ETag")).is(http.StatusNotModified)
	for _, path := range []string{"/index.html", "/assets/", "/assets/%2e%2e/index.html", "/api/nothing"} {
		a.call("GET "+path, nil).is(http.StatusNotFound)
	}
}

func TestHTTPSHardensCookiesAndHeaders(t *testing.T) {
	s := newSite(t, "BASE_URL=https://Hangar.example/")
	a := s.agent()
	welcome := a.open(s.instances[0].OwnerLink())
	assert.True(t, welcome.decoded[protocol.Boot]().CanAddDevice)
	assert.Regexp(t, `^__Host-hangar_.*HttpOnly; Secure; SameSite=Lax`, welcome.Header().Get("Set-Cookie"))
	assert.NotEmpty(t, welcome.Header().Get("Strict-Transport-Security"))
	assert.Equal(t, "DENY", welcome.Header().Get("X-Frame-Options"))
	a.call("POST /api/ticket", nil, "Origin", "https://hangar.example").is(http.StatusOK)
	a.call("POST /api/ticket", nil, "Origin", "http://hangar.example").is(http.StatusForbidden)
}

func TestSettingsMergeAndRefuseBadInput(t *testing.T) {
	s := newSite(t)
	laptop, phone := s.owner(), s.owner()
	laptop.call("PATCH /api/settings", `{"theme":"dark"}`).is(http.StatusOK)
	phone.call("PATCH /api/settings", `{"model":"gpt-4.1"}`).is(http.StatusOK)
	for body, cause := range map[string]string{
		`{"theme":"pink"}`: "system, dark or light", `{"model":"x","colour":1}`: "colour", `{"cwd":"a\n"}`: "one line", `{`: "JSON",
		strings.Repeat("[", 33): "nested", strings.Repeat(" ", 65<<10): "64 KiB",
	} {
		assert.Contains(t, laptop.call("PATCH /api/settings", body).Body.String(), cause)
	}
	assert.Equal(t, protocol.Settings{Theme: "dark", Model: "gpt-4.1"}, laptop.call("GET /api/settings", nil).decoded[protocol.Settings]())
}
