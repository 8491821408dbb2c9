package live

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/agent"
	"github.com/hangar-project/hangar/worker/internal/upload"
)

const (
	maxMentions       = 50
	maxReferenceBytes = 2048
)

func isReference(a protocol.Attachment) bool {
	return a.Kind == protocol.AttachedIssue || a.Kind == protocol.AttachedPull
}

func uploadsOf(prompt protocol.Prompt) []protocol.Attachment {
	return slices.DeleteFunc(slices.Clone(prompt.Attachments), isReference)
}

func checkAttachments(prompt protocol.Prompt) error {
	uploads := uploadsOf(prompt)
	switch {
	case len(uploads) > protocol.MaxUploads:
		return protocol.Errorf(protocol.CodeLimit, "%.300s is one too many: a message takes %d uploads.", uploads[protocol.MaxUploads].Name, protocol.MaxUploads)
	case len(prompt.Attachments)-len(uploads) > protocol.MaxReferences:
		return protocol.Errorf(protocol.CodeLimit, "A message takes %d issues and pull requests.", protocol.MaxReferences)
	}
	for _, a := range prompt.Attachments {
		if len(a.Kind)+len(a.Name)+len(a.Upload)+len(a.URL)+len(a.State) > maxReferenceBytes {
			return protocol.Errorf(protocol.CodeLimit, "An attachment's name and address may be at most %d bytes long.", maxReferenceBytes)
		}
	}
	return nil
}

// keepUploads copies a prompt's uploads into the session's folder. That comes before the journal, so that
// an acknowledged prompt has its files after a crash, and outside the lock, since a folder takes a while.
func (s *Session) keepUploads(prompt protocol.Prompt) error {
	uploads := uploadsOf(prompt)
	if len(uploads) == 0 {
		return nil
	}
	s.mu.Lock()
	err := s.refuseIfHeld()
	// A draft's folder is otherwise removed whenever the runtime lets go of it.
	s.disk.existed = true
	s.mu.Unlock()
	if err != nil {
		return err
	}
	folder, err := s.pool.Box.Copilot.Create(s.id)
	if err != nil {
		return err
	}
	defer folder.Close()
	for _, a := range uploads {
		if err := s.shelf().Copy(a, folder.Folder); err != nil {
			return fmt.Errorf("keeping %s: %w", a.Name, err)
		}
	}
	return nil
}

func (s *Session) shelf() upload.Shelf { return upload.Shelf{State: s.pool.Box.State} }

// attachments says where a prompt's attachments are, and adds the files that its text mentions.
func (s *Session) attachments(prompt protocol.Prompt, cwd string) []agent.Attachment {
	var all []agent.Attachment
	for _, a := range prompt.Attachments {
		// The agent can write to the journal, so the place is checked again.
		if inside, err := upload.Place(a); err == nil || isReference(a) {
			all = append(all, agent.Attachment{Attachment: a, Path: filepath.Join(s.pool.Box.Copilot.Dir, home.SessionsDir, s.id, inside)})
		}
	}
	if !strings.Contains(prompt.Text, "@") {
		return all
	}
	folder, err := s.pool.Box.Open(cwd)
	if err != nil {
		return all // The mentions are still in the text.
	}
	defer folder.Close()
	return append(all, mentioned(prompt.Text, folder, cwd)...)
}

var mention = regexp.MustCompile(`(?:^|[\s(])@(?:"([^"\n]+)"|(\S+))`)

// mentioned returns the files and folders that a text names as @path or @"a path", if they are inside cwd.
func mentioned(text string, folder home.Folder, cwd string) []agent.Attachment {
	var found []agent.Attachment
	for _, match := range mention.FindAllStringSubmatch(text, maxMentions) {
		// What ends a sentence may also end a name.
		for _, name := range []string{match[1] + match[2], strings.TrimRight(match[2], ".,;:!?)")} {
			info, err := folder.Stat(filepath.FromSlash(name))
			if err != nil || !info.IsDir() && !info.Mode().IsRegular() {
				continue
			}
			a := agent.Attachment{Kind: protocol.AttachedFile, Name: "@" + name, Path: filepath.Join(cwd, name)}
			if info.IsDir() {
				a.Kind = protocol.AttachedFolder
			}
			if !slices.Contains(found, a) {
				found = append(found, a)
			}
			break
		}
	}
	return found
}
