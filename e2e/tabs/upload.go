package tabs

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Upload sends one file, or a folder's files, given by path, to the worker at an address.
func (tab *Tab) Upload(worker string, files map[string]string) (protocol.Attachment, error) {
	tab.t.Helper()
	var args protocol.UploadArgs
	for _, path := range slices.Sorted(maps.Keys(files)) {
		args.Files = append(args.Files, protocol.UploadFile{Path: path, Size: int64(len(files[path]))})
	}
	var upload protocol.Upload
	if err := tab.Try(protocol.OpUpload, args, &upload); err != nil {
		return upload.Attachment, err
	}
	var body strings.Builder
	for _, file := range args.Files {
		if !slices.Contains(upload.Skipped, file.Path) {
			body.WriteString(files[file.Path])
		}
	}
	status, reply := tab.fetch(http.MethodPost, worker+upload.Path, body.String())
	if status == http.StatusNoContent {
		return upload.Attachment, nil
	}
	refusal := &protocol.Error{}
	require.NoError(tab.t, json.Unmarshal(reply, refusal))
	return upload.Attachment, refusal
}

// Download fetches a file that was attached to a session.
func (tab *Tab) Download(worker, session string, attachment protocol.Attachment) (string, error) {
	tab.t.Helper()
	var download protocol.Download
	if err := tab.Try(protocol.OpAttachment, protocol.AttachmentArgs{Session: session, Attachment: attachment}, &download); err != nil {
		return "", err
	}
	status, reply := tab.fetch(http.MethodGet, worker+download.Path, "")
	require.Equal(tab.t, http.StatusOK, status)
	return string(reply), nil
}

// SendWith is Send with attachments, and returns the refusal, if any.
func (tab *Tab) SendWith(text string, attachments ...protocol.Attachment) (protocol.Prompt, error) {
	prompt := protocol.Prompt{ID: rand.Text(), Text: text, Attachments: attachments}
	err := tab.Try(protocol.OpPrompt, protocol.PromptArgs{Session: tab.Session.ID, Prompt: prompt, New: tab.draft}, nil)
	if err == nil {
		tab.draft = nil
	}
	return prompt, err
}

func (tab *Tab) fetch(method, url, body string) (status int, reply []byte) {
	tab.t.Helper()
	request, err := http.NewRequestWithContext(tab.t.Context(), method, url, strings.NewReader(body))
	require.NoError(tab.t, err)
	response, err := http.DefaultClient.Do(request)
	require.NoError(tab.t, err)
	defer response.Body.Close()
	reply, err = io.ReadAll(response.Body)
	require.NoError(tab.t, err)
	return response.StatusCode, reply
}
