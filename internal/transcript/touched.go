package transcript

import "strings"

// Touched returns the files that the event says were written.
func (e Event) Touched() []string {
	var paths []string
	switch e.Type {
	case "tool.execution_start":
		if name := e.Str("toolName"); name == "edit" || name == "create" {
			paths = append(paths, strings.Clone(e.Str("arguments.path")))
		}
	case "tool.execution_complete":
		// Looking for the word is much quicker than stepping over the tool's output.
		if strings.Contains(e.Data.Raw, `fileEdits"`) {
			for _, path := range e.Data.Get("fileEdits.#.path").Array() {
				paths = append(paths, strings.Clone(path.Str))
			}
		}
	}
	return paths
}
