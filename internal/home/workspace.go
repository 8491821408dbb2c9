package home

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// TimeLayout is how the CLI writes a time, in UTC.
const TimeLayout = "2006-01-02T15:04:05.000Z"

// maxWorkspaceKeys bounds the decoder, which compares each key with every other.
const maxWorkspaceKeys = 1000

// Workspace is what workspace.yaml says about a session. Any field may be empty.
type Workspace struct {
	Cwd        string `yaml:"cwd"`
	GitRoot    string `yaml:"git_root"`
	Repository string `yaml:"repository"`
	Branch     string `yaml:"branch"`
	// Name is the user's own if UserNamed is set, and otherwise automatic. Older CLIs write Summary instead.
	Name      string `yaml:"name"`
	UserNamed bool   `yaml:"user_named"`
	Summary   string `yaml:"summary"`
	// The times are kept as they were written. UpdatedAt does not move on every turn.
	CreatedAt string `yaml:"created_at"`
	UpdatedAt string `yaml:"updated_at"`
}

// Workspace reads workspace.yaml. A session without one has the zero Workspace.
func (s *Session) Workspace() (Workspace, error) {
	text, err := s.workspaceText()
	if err != nil {
		return Workspace{}, err
	}
	w, err := ParseWorkspace(text)
	if err != nil {
		return w, s.unparsable(err)
	}
	return w, nil
}

// ParseWorkspace reads the content of a workspace.yaml.
// If only some values have the wrong type, the others come with the error.
func ParseWorkspace(text []byte) (Workspace, error) {
	var w Workspace
	document, err := parseMapping(text)
	if err != nil {
		return w, err
	}
	fields := document.Content[0]
	if flag := valueOf(fields, "user_named"); flag != nil {
		// A quoted "true" would not decode.
		flag.Tag, flag.Style = "", 0
	}
	err = fields.Decode(&w)
	return w, err
}

// Title is what to call a session on one line. generated is the summary in the CLI's database, if any.
func (w Workspace) Title(id, generated string) string {
	if name := OneLine(w.Name); w.UserNamed && name != "" {
		return name
	}
	return cmp.Or(OneLine(generated), OneLine(w.Name), OneLine(w.Summary), id[:min(len(id), 8)])
}

// Project is the name of the working directory, which may be a path of another OS, or else of the repository.
func (w Workspace) Project() string {
	if place := cmp.Or(w.Cwd, w.GitRoot, w.Repository); place != "" {
		return path.Base(strings.ReplaceAll(place, `\`, "/"))
	}
	return ""
}

// Updated is UpdatedAt, or else CreatedAt, or else the zero time.
func (w Workspace) Updated() time.Time {
	for _, written := range []string{w.UpdatedAt, w.CreatedAt} {
		// Besides RFC 3339 there is SQLite's spelling, and what people type.
		written = strings.Replace(strings.ReplaceAll(strings.ToUpper(written), "/", "-"), " ", "T", 1)
		for _, rest := range []string{"T15:04:05Z07:00", "T15:04:05Z0700", "T15:04:05 Z07:00", "T15:04:05", "T15:04Z07:00", ""} {
			if t, err := time.Parse("2006-1-2"+rest, written); err == nil {
				return t
			}
		}
	}
	return time.Time{}
}

// OneLine joins the words of a text with single spaces.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// SetName gives the session the user's own name. The rest of workspace.yaml stays, and a file that
// cannot be parsed is left alone.
func (s *Session) SetName(name string, now time.Time) error {
	text, err := s.workspaceText()
	if err != nil {
		return err
	}
	changes := map[string]string{"name": name, "updated_at": now.UTC().Format(TimeLayout)}
	if len(bytes.TrimSpace(text)) == 0 {
		changes["id"] = s.ID
	}
	if text, err = EditWorkspace(text, changes); err != nil {
		return s.unparsable(err)
	}
	return s.Replace(WorkspaceFile, text)
}

// EditWorkspace sets keys in the content of a workspace.yaml, and leaves the rest. A name that it sets is
// the user's own. An empty value adds no key.
func EditWorkspace(text []byte, changes map[string]string) ([]byte, error) {
	document, err := parseMapping(text)
	if err != nil {
		return nil, err
	}
	fields := document.Content[0]
	// Only decoding notices a key that is there twice.
	if err := fields.Decode(&map[string]yaml.Node{}); err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(changes)) {
		switch value := changes[key]; {
		case key == "updated_at":
			set(fields, key, "!!timestamp", value)
		case key == "name":
			set(fields, key, "!!str", value)
			set(fields, "user_named", "!!bool", "true")
		case value != "" || valueOf(fields, key) != nil:
			set(fields, key, "!!str", value)
		}
	}
	// By default long lines would be folded and lists lose their indent, in keys that were not edited too.
	return yaml.Dump(document, yaml.WithV3Defaults(), yaml.WithIndent(2), yaml.WithLineWidth(-1))
}

func (s *Session) workspaceText() ([]byte, error) {
	text, err := s.ReadFile(WorkspaceFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

func (s *Session) unparsable(err error) error {
	return fmt.Errorf("%s of session %s cannot be parsed; correct it in an editor: %w", WorkspaceFile, s.ID, err)
}

// parseMapping returns a document that holds one mapping.
func parseMapping(text []byte) (*yaml.Node, error) {
	var document, more yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	// Writing the file back would lose a second document.
	if err := decoder.Decode(&more); !errors.Is(err, io.EOF) && (err != nil || more.Content[0].Tag != "!!null") {
		return nil, errors.New("it holds more than one document")
	}
	if len(document.Content) == 0 {
		return &yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}, nil
	}
	if document.Content[0].Kind != yaml.MappingNode {
		return nil, errors.New("it does not hold keys and values")
	}
	if len(document.Content[0].Content) > 2*maxWorkspaceKeys {
		return nil, fmt.Errorf("it has more than %d keys", maxWorkspaceKeys)
	}
	return &document, nil
}

func valueOf(fields *yaml.Node, key string) *yaml.Node {
	for i := 0; i+1 < len(fields.Content); i += 2 {
		if fields.Content[i].Value == key {
			return fields.Content[i+1]
		}
	}
	return nil
}

func set(fields *yaml.Node, key, tag, value string) {
	node := valueOf(fields, key)
	if node == nil {
		node = new(yaml.Node)
		fields.Content = append(fields.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, node)
	}
	*node = yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: value, Anchor: node.Anchor, LineComment: node.LineComment}
}
