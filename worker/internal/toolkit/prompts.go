package toolkit

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

const (
	promptSuffix = ".prompt.md"
	// maxPromptFiles bounds one folder's prompts, all of which go to the browser with their text.
	maxPromptFiles = 200
	maxPromptBytes = 64 << 10
)

var frontMatter = regexp.MustCompile(`(?sm)\A\s*---[ \t]*\n(.*?)^---[ \t]*$`)

// Prompts returns the prompt files of a repository and of the home, and what is wrong with the others.
func Prompts(box *sandbox.Box, root string) (files []protocol.PromptFile, problems []string) {
	for _, place := range []struct{ source, dir, folder string }{{Repository, root, ".github/prompts"}, {Home, box.Copilot.Dir, "prompts"}} {
		names := promptNames(box, place.dir, place.folder)
		if len(names) > maxPromptFiles {
			problems = append(problems, fmt.Sprintf("%s has %d prompts. Only the first %d are offered.", filepath.Join(place.dir, place.folder), len(names), maxPromptFiles))
			names = names[:maxPromptFiles]
		}
		for _, name := range names {
			file := protocol.PromptFile{Name: name[:len(name)-len(promptSuffix)], Source: place.source, Path: filepath.Join(place.dir, place.folder, name)}
			text, err := readText(box, place.dir, filepath.Join(place.folder, name))
			if len(text) > maxPromptBytes {
				err = fmt.Errorf("it is larger than %d KB", maxPromptBytes>>10)
			}
			if err != nil {
				problems = append(problems, fmt.Sprintf("%s was left out: %v.", file.Path, err))
				continue
			}
			file.Description, file.Text = parsePrompt(text)
			files = append(files, file)
		}
	}
	return files, problems
}

func promptNames(box *sandbox.Box, dir, name string) []string {
	folder, err := box.Open(dir)
	if err != nil {
		return nil
	}
	defer folder.Close()
	names, _ := folder.Names(name) // Most have no such folder.
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool {
		return len(name) <= len(promptSuffix) || !strings.EqualFold(name[len(name)-len(promptSuffix):], promptSuffix)
	})
}

func parsePrompt(text string) (description, body string) {
	var head struct{ Description string }
	if match := frontMatter.FindStringSubmatch(text); match != nil {
		_ = yaml.Unmarshal([]byte(match[1]), &head) // A prompt works without its description.
		text = text[len(match[0]):]
	}
	return strings.TrimSpace(head.Description), strings.TrimSpace(text)
}
