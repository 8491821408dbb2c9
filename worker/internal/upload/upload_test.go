package upload

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
)

type files = []protocol.UploadFile

func TestARefusalNamesTheFileAndTheReason(t *testing.T) {
	var many files
	for i := range protocol.MaxFolderFiles + 1 {
		many = append(many, protocol.UploadFile{Path: fmt.Sprintf("src/%d.go", i)})
	}
	for want, upload := range map[string]files{
		"setup.EXE was not attached: .exe is not a supported type": {{Path: "setup.EXE"}},
		"big.csv was not attached: it is larger than the limit":    {{Path: "big.csv", Size: protocol.MaxUploadBytes + 1}},
		"logs was not attached: it is larger than the limit":       {{Path: "logs/a.log", Size: 1 << 62}, {Path: "logs/b.log", Size: 1 << 62}},
		"src was not attached: it has more than 1,000 files":       many,
		"bin was not attached: it holds no images":                 {{Path: "bin/a.dll"}},
		"a/../../b.txt was not attached: its name":                 {{Path: "a/../../b.txt"}},
		"xx.txt was not attached: its name is too long":            {{Path: strings.Repeat("x", 230) + ".txt"}},
		"b/c.txt was not attached: an upload is one file":          {{Path: "a/c.txt"}, {Path: "b/c.txt"}},
		"a was not attached: an upload is one file":                {{Path: "d/a"}, {Path: "d/a/b.txt"}},
	} {
		_, err := Check(upload)
		assert.ErrorContains(t, err, want)
	}
	for _, name := range []string{"IMG_1.JPG", "Makefile", ".gitignore", "résumé (2).pdf", "a.tar.csv"} {
		_, err := Check(files{{Path: name, Size: protocol.MaxUploadBytes}})
		assert.NoError(t, err)
	}
}

// keep takes one file through the shelf into a session, and returns what the session then holds.
func keep(t *testing.T, name string, size int, content string) (string, error) {
	shelf, dir := Shelf{State: t.TempDir()}, t.TempDir()
	m, err := Check(files{{Path: name, Size: int64(size)}})
	require.NoError(t, err)
	if err := shelf.Put(m, strings.NewReader(content)); err != nil {
		left, _ := os.ReadDir(filepath.Join(shelf.State, shelfDir))
		assert.Empty(t, left)
		return "", err
	}
	session, err := home.OpenFolder(dir, ".")
	require.NoError(t, err)
	defer session.Close()
	require.NoError(t, shelf.Copy(m.Attachment, session))
	kept, err := session.ReadFile(place(m.Attachment.Upload, name))
	return string(kept), err
}

func TestTextWithAByteOrderMarkBecomesUTF8AndAllElseStaysAsItIs(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.csv", "\xff\xfe\xe9\x00\n\x00", "é\n"},
		{"a.csv", "\xfe\xff\x00\xe9\x00\n", "é\n"},
		{"a.csv", "\ufeffé\n", "é\n"},
		{"a.csv", "\xe9\r\n", "\xe9\r\n"},
		{"a.txt", "", ""},
		{"a.txt", "x", "x"},
		{"a.pdf", "\xff\xfe\x00", "\xff\xfe\x00"},
	} {
		kept, err := keep(t, c.name, len(c.content), c.content)
		require.NoError(t, err)
		assert.Equal(t, c.want, kept)
	}
}

func TestWhatIsNotAsAnnouncedIsNotKept(t *testing.T) {
	_, err := keep(t, "a.txt", 5, "four")
	assert.ErrorContains(t, err, "only part of it arrived")
	_, err = keep(t, "a.txt", 3, "four")
	assert.ErrorContains(t, err, "longer than was announced")
	_, err = keep(t, "a.png", 4, "four")
	assert.ErrorContains(t, err, "a.png was not attached: it is not the image")
}

func TestAnUploadThatIsNeverSentGoes(t *testing.T) {
	shelf := Shelf{State: t.TempDir()}
	put := func() string {
		m, err := Check(files{{Path: "a.txt"}})
		require.NoError(t, err)
		require.NoError(t, shelf.Put(m, strings.NewReader("")))
		return filepath.Join(shelf.State, shelfDir, m.Attachment.Upload)
	}
	old, large, recent := put(), put(), put()
	require.NoError(t, os.Chtimes(old, time.Time{}, time.Now().Add(-shelfLife-time.Hour)))
	put()
	assert.NoFileExists(t, old)
	require.NoError(t, os.Truncate(large, shelfBytes))
	require.NoError(t, os.Chtimes(large, time.Time{}, time.Now().Add(-time.Hour)))
	put()
	assert.NoFileExists(t, large)
	assert.FileExists(t, recent)
}
