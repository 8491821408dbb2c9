package toolkit

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/egress"
	"github.com/hangar-project/hangar/internal/protocol"
)

func TestAWebhookIsBoundedAndSendsOnlyWhatItDeclares(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/endless":
			for r.Context().Err() == nil {
				_, _ = io.WriteString(w, strings.Repeat("x", 4096))
			}
		case "/silent":
			<-r.Context().Done()
		case "/moved":
			http.Redirect(w, r, "/", http.StatusFound)
		default:
			_, _ = io.WriteString(w, r.URL.RawQuery)
		}
	}))
	defer server.Close()
	call := func(path string, arguments map[string]any) (string, error) {
		hook := protocol.Webhook{URL: server.URL + path, Method: http.MethodGet, Parameters: []protocol.Parameter{
			{Name: "q", Type: "string", Required: true}, {Name: "n", Type: "integer"},
		}}
		if path == "/silent" {
			hook.Timeout = 1
		}
		reply, err := Call(t.Context(), egress.Guard{AllowLocal: true}, hook, arguments)
		return reply.Body, err
	}

	body, err := call("/?team=a", map[string]any{"q": "a&team=b", "n": 1e7, "team": "b"})
	require.NoError(t, err)
	assert.Equal(t, "team=a&n=10000000&q=a%26team%3Db", body)
	fine := map[string]any{"q": ""}
	body, err = call("/endless", fine)
	require.NoError(t, err)
	assert.Equal(t, "\n[The reply was cut off at 64 KB.]", body[protocol.MaxWebhookReplyBytes:])

	_, err = call("/silent", fine)
	require.ErrorContains(t, err, "did not answer within 1 s")
	_, err = call("/moved", fine)
	require.ErrorContains(t, err, "redirect")
	_, err = call("/", nil)
	require.ErrorContains(t, err, "q is required")
	_, err = call("/", map[string]any{"q": "", "n": 1.5})
	require.ErrorContains(t, err, "n must be of type integer")
}
