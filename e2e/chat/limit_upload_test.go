//go:build linux

package chat

import (
	"fmt"
	"io"
	"math"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"

	"github.com/hangar-project/hangar/internal/protocol"
)

func TestUploadLimitsHoldUnderAMemoryCap(t *testing.T) {
	w := serve(t)
	tab := w.newChat()
	// The runtime has started, and so is not capped with the server.
	tab.Ask("<<say ready>>")
	const memory, openUploads = 256 << 20, 20
	require.NoError(t, unix.Prlimit(w.server.Pid(), unix.RLIMIT_DATA, &unix.Rlimit{Cur: memory, Max: memory}, nil))
	announce := func(files ...protocol.UploadFile) (upload protocol.Upload, err error) {
		err = tab.Try(protocol.OpUpload, protocol.UploadArgs{Files: files}, &upload)
		return upload, err
	}
	folder := func(files int, size int64) (all []protocol.UploadFile) {
		for n := range files {
			all = append(all, protocol.UploadFile{Path: fmt.Sprintf("logs/%d.txt", n), Size: size})
		}
		return all
	}
	largest := protocol.UploadFile{Path: "big.txt", Size: protocol.MaxUploadBytes}

	for _, c := range []struct {
		files []protocol.UploadFile
		want  string
	}{
		{[]protocol.UploadFile{{Path: "big.txt", Size: largest.Size + 1}}, "big.txt was not attached: it is larger than the limit of 10 MB"},
		{folder(2, math.MaxInt64), "logs was not attached: it is larger than the limit of 10 MB"},
		{folder(protocol.MaxFolderFiles+1, 1), "more than 1,000 files"},
		{[]protocol.UploadFile{{Path: strings.Repeat("deep/", 100_000) + "a.txt"}}, "its name is too long"},
		{[]protocol.UploadFile{{Path: "setup.exe", Size: 1}}, ".exe is not a supported type"},
	} {
		_, err := announce(c.files...)
		assert.ErrorContains(t, err, c.want)
	}

	overlong, err := announce(largest)
	require.NoError(t, err)
	assert.Equal(t, http.StatusBadRequest, statusOf(t, w, "POST "+overlong.Path, endless{}))
	_, err = tab.SendWith("x", overlong.Attachment)
	assert.ErrorContains(t, err, "no longer on the server", "nothing of it was kept")

	// Were their bytes held in memory, as many uploads as may be under way would not fit under the cap.
	uploads := make([]protocol.Upload, openUploads)
	for i := range uploads {
		uploads[i], err = announce(largest)
		require.NoError(t, err)
	}
	_, err = announce(largest)
	assert.ErrorContains(t, err, "20 uploads are under way")
	var senders errgroup.Group
	var attachments []protocol.Attachment
	for _, upload := range uploads {
		attachments = append(attachments, upload.Attachment)
		senders.Go(func() error {
			response, err := http.Post(w.server.URL+upload.Path, "", io.LimitReader(endless{}, largest.Size))
			if err != nil {
				return err
			}
			assert.Equal(t, http.StatusNoContent, response.StatusCode)
			return response.Body.Close()
		})
	}
	require.NoError(t, senders.Wait())
	_, err = tab.SendWith("x", attachments[:protocol.MaxUploads+1]...)
	assert.ErrorContains(t, err, "a message takes 5 uploads")
	assert.Equal(t, "still here", tab.Ask("<<say still here>>"))
}
