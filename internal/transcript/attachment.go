package transcript

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

// UploadsDir is where a session's folder keeps uploads, each in a folder named by its id.
const UploadsDir = "files/uploads/"

// IsImage reports whether the runtime would show a file of this name to a model as an image.
func IsImage(name string) bool {
	return slices.Contains([]string{".png", ".jpg", ".jpeg", ".gif", ".webp"}, strings.ToLower(path.Ext(name)))
}

// FileKind is the kind of attachment that a file of this name is.
func FileKind(name string) protocol.AttachmentKind {
	if IsImage(name) {
		return protocol.AttachedImage
	}
	return protocol.AttachedFile
}

// attachments returns what came with a prompt, apart from the files that its text mentions. It is nil for nothing.
func attachments(e Event) *[]protocol.Attachment {
	var all []protocol.Attachment
	for _, entry := range e.Data.Get("attachments").Array() {
		text := func(key string) string { return strings.Clone(entry.Get(key).Str) }
		// The log may come from another machine, so only the end of the path means anything here.
		dir, base := path.Split(strings.ReplaceAll(text("path"), `\`, "/"))
		a := protocol.Attachment{Name: cmp.Or(text("displayName"), base, text("title"), text("url"), text("type"))}
		a.Kind = FileKind(a.Name)
		switch text("type") {
		case "directory":
			a.Kind = protocol.AttachedFolder
		case "github_reference":
			a.Kind, a.URL, a.Number, a.State = protocol.AttachedIssue, text("url"), entry.Get("number").Int(), text("state")
			if text("referenceType") == "pr" {
				a.Kind = protocol.AttachedPull
			}
		}
		if above, id := path.Split(strings.TrimSuffix(dir, "/")); strings.HasSuffix(above, "/"+UploadsDir) {
			a.Name, a.Upload = base, id
		} else if a.URL == "" && strings.HasPrefix(a.Name, "@") {
			continue
		}
		all = append(all, a)
	}
	if all == nil {
		return nil
	}
	return &all
}

// WithAttachments returns an item's text, and under it a line for each attachment, for where only text can be shown.
func WithAttachments(item protocol.Item) string {
	if item.Attachments == nil {
		return item.Text
	}
	lines := []string{item.Text, ""}
	for _, a := range *item.Attachments {
		lines = append(lines, strings.TrimSpace("Attached: "+a.Name+" "+a.URL))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
