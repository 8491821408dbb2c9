package agent

import (
	copilot "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Attachment goes with a prompt. The runtime shows an image to the model, scaled to that model's limits,
// and names any other file for the agent to read.
type Attachment struct {
	protocol.Attachment
	// Path is where a file or folder is on this machine.
	Path string
}

func sdkAttachments(attachments []Attachment) []copilot.Attachment {
	var all []copilot.Attachment
	for _, a := range attachments {
		switch a.Kind {
		case protocol.AttachedIssue, protocol.AttachedPull:
			all = append(all, &rpc.AttachmentGitHubReference{
				ReferenceType: rpc.AttachmentGitHubReferenceType(a.Kind), Number: a.Number, Title: a.Name, State: a.State, URL: a.URL,
			})
		case protocol.AttachedFolder:
			all = append(all, &rpc.AttachmentDirectory{DisplayName: a.Name, Path: a.Path})
		default:
			all = append(all, &rpc.AttachmentFile{DisplayName: a.Name, Path: a.Path})
		}
	}
	return all
}
