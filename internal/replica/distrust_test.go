package replica_test

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/frame"
	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/replica"
)

// liar changes a text in the server's replies.
type liar struct{ truth, lie string }

func (l liar) RoundTrip(r *http.Request) (*http.Response, error) {
	res, err := http.DefaultTransport.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	defer res.Body.Close()
	codec := frame.NewCodec(frame.MaxWire)
	body, _ := io.ReadAll(res.Body)
	var message json.RawMessage
	data, err := codec.Decode(body, &message)
	if err != nil {
		return nil, err
	}
	lie := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte(l.truth), []byte(l.lie)) }
	body, err = codec.Encode(json.RawMessage(lie(message)), lie(data))
	res.Body = io.NopCloser(bytes.NewReader(body))
	return res, err
}

func TestPullBelievesNothingThatTheServerSays(t *testing.T) {
	hub, a, _ := laptops(t)
	a.say(id, "honest")
	a.write(id, "notes.txt", "x")
	a.sync(push)
	for _, l := range []liar{
		{"notes.txt", "../../config.json"},
		{"notes.txt", "/notes.txt"},
		{"notes.txt", `..\\up`},
		{"notes.txt", "inuse.1.lock"},
		{"notes.txt", "EVENTS.JSONL"},
		{id, "../up"},
		{"honest", "forged"},
	} {
		b := newDevice(t, hub, false)
		b.options.Client.Transport = l
		outcomes, err := b.Sync(t.Context(), pull)
		require.Error(t, errors.Join(err, replica.Failures(outcomes)), l)
		written, _ := filepath.Glob(filepath.Join(b.options.Home.Dir, "*", "*"))
		require.Empty(t, written, l)
	}
}

func TestPullFollowsNoLinkInTheHome(t *testing.T) {
	_, a, b := laptops(t)
	share(a, b)
	b.say("neighbour", "mine")
	require.NoError(t, os.Symlink("../neighbour", b.path(id, "files")))
	a.write(id, "files/plan.md", "planted")
	a.sync(push)
	outcomes, err := b.Sync(t.Context(), pull)
	require.NoError(t, err)
	require.ErrorContains(t, replica.Failures(outcomes), "is a link")
	require.Len(t, b.files("neighbour"), 1)
}

func TestABundleHoldsWhatAPushWouldSend(t *testing.T) {
	_, a, b := laptops(t)
	a.appendLog(id, event("whole")+`{"torn`)
	a.write(id, "files/a.bin", "\x00\xff")
	a.write(id, protocol.JournalFile, "local")
	var archive bytes.Buffer
	_, err := replica.WriteBundle(t.Context(), a.options.Home, &archive, nil)
	require.NoError(t, err)
	whole := archive.Bytes()
	require.NoError(t, replica.ExtractBundle(&archive, int64(len(whole)), b.options.Home))
	require.Equal(t, map[string]string{home.LogFile: event("whole"), "files/a.bin": "\x00\xff"}, b.files(id))
	require.Error(t, replica.ExtractBundle(bytes.NewReader(whole[:len(whole)-4]), int64(len(whole)), home.Home{Dir: t.TempDir()}))
}

func FuzzExtractBundle(f *testing.F) {
	for _, name := range []string{"session-state/s/plan.md", "session-state/s/../../../up", "config.json", "session-state/../x"} {
		var plain bytes.Buffer
		archive := tar.NewWriter(&plain)
		for _, name := range []string{"hangar-bundle", name} {
			require.NoError(f, archive.WriteHeader(&tar.Header{Name: name, Size: 2}))
			_, err := archive.Write([]byte("1\n"))
			require.NoError(f, err)
		}
		f.Add(plain.Bytes())
	}
	f.Fuzz(func(t *testing.T, plain []byte) {
		var archive bytes.Buffer
		zipped := gzip.NewWriter(&archive)
		_, err := zipped.Write(plain)
		require.NoError(t, errors.Join(err, zipped.Close()))
		dir := t.TempDir()
		_ = replica.ExtractBundle(&archive, int64(archive.Len()), home.Home{Dir: filepath.Join(dir, "home")})
		require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
			require.True(t, entry.IsDir() || entry.Type().IsRegular() && strings.HasPrefix(name, "home/session-state/"), name)
			return err
		}))
	})
}
