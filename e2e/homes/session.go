// Package homes writes synthetic Copilot homes in the layout of Copilot CLI 1.0.102. The same seed gives the
// same files. It shares no code with the product, so that the two cannot agree on a mistake.
package homes

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
	"uuid"

	"go.yaml.in/yaml/v4"
)

// Workspace is a session's workspace.yaml, without the times.
type Workspace struct {
	ID         string `yaml:"id"`
	Cwd        string `yaml:"cwd,omitempty"`
	GitRoot    string `yaml:"git_root,omitempty"`
	Repository string `yaml:"repository,omitempty"`
	Branch     string `yaml:"branch,omitempty"`
	Name       string `yaml:"name"`
	UserNamed  bool   `yaml:"user_named"`
}

// Data is the payload of an event, or the arguments of a tool.
type Data = map[string]any

// Tool is a call that the agent made.
type Tool struct {
	Name      string
	Arguments Data
	Output    string
	// Diff is what an edit changed.
	Diff   string
	Failed bool
}

// Shell is a call of the bash tool.
func Shell(command, output string) Tool {
	return Tool{Name: "bash", Arguments: Data{"command": command, "description": "Run"}, Output: output}
}

// Session is a session being written: add turns, then Save. Both can be repeated.
type Session struct {
	Workspace
	// Files are saved beside the log, by relative path.
	Files map[string]string

	rng          *rand.Rand
	created, now time.Time
	parent       *string
	unsaved      [][]byte
	turns        []exchange
}

// NewSession starts a session at a moment. Its ids come from seed, and so does its own unless w has one.
func NewSession(seed uint64, at time.Time, w Workspace) *Session {
	s := &Session{Workspace: w, Files: map[string]string{}, rng: newRand(seed), created: at, now: at}
	if s.ID == "" {
		s.ID = s.newID()
	}
	s.Event("session.start", Data{
		"sessionId": s.ID, "version": 1, "producer": "copilot-agent", "copilotVersion": "1.0.102", "startTime": stamp(at),
		"context": Data{"cwd": w.Cwd, "gitRoot": w.GitRoot, "repository": w.Repository, "branch": w.Branch},
	})
	return s
}

// Event adds any event to the log.
func (s *Session) Event(kind string, data Data) *Session {
	id := s.newID()
	s.now = s.now.Add(1307 * time.Millisecond)
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(struct {
		Type      string  `json:"type"`
		Data      Data    `json:"data"`
		ID        string  `json:"id"`
		Timestamp string  `json:"timestamp"`
		ParentID  *string `json:"parentId"`
	}{kind, data, id, stamp(s.now), s.parent})
	if err != nil {
		panic(fmt.Sprintf("the data of a %s event is not JSON: %v", kind, err))
	}
	s.parent = &id
	s.unsaved = append(s.unsaved, line.Bytes())
	return s
}

// Turn adds a prompt, the tools that the agent called, and its answer.
func (s *Session) Turn(prompt, answer string, tools ...Tool) *Session {
	s.turns = append(s.turns, exchange{prompt, answer})
	s.ask(prompt)
	for _, tool := range tools {
		end := Data{"toolCallId": s.call(tool), "success": !tool.Failed}
		switch {
		case tool.Failed:
			end["error"] = Data{"message": tool.Output}
		case tool.Diff != "":
			end["result"] = Data{"content": tool.Output, "detailedContent": tool.Diff}
			end["toolTelemetry"] = Data{"metrics": Data{"linesAdded": strings.Count(tool.Diff, "\n+") - 1}}
		default:
			end["result"] = Data{"content": tool.Output}
		}
		s.Event("tool.execution_complete", end)
	}
	s.Event("assistant.message", Data{"messageId": s.newID(), "content": answer, "toolRequests": []Data{}})
	return s.Event("assistant.turn_end", Data{"turnId": "0"})
}

// Interrupted adds a turn whose process was killed while tool ran.
func (s *Session) Interrupted(prompt string, tool Tool) *Session {
	s.ask(prompt)
	s.call(tool)
	return s
}

func (s *Session) ask(prompt string) {
	s.Event("user.message", Data{"content": prompt}).Event("assistant.turn_start", Data{"turnId": "0"})
}

func (s *Session) call(tool Tool) (id string) {
	id = "call_" + s.newID()[:8]
	request := Data{"toolCallId": id, "name": tool.Name, "arguments": tool.Arguments, "type": "function"}
	s.Event("assistant.message", Data{"messageId": s.newID(), "content": "", "toolRequests": []Data{request}})
	s.Event("tool.execution_start", Data{"toolCallId": id, "toolName": tool.Name, "arguments": tool.Arguments})
	return id
}

// Dir returns the session's folder in a home.
func (s *Session) Dir(home string) string { return filepath.Join(home, "session-state", s.ID) }

// Save appends the new events to the log in home, and writes the other files. It dates them all by the session's
// own clock, as if they had been written then.
func (s *Session) Save(home string) error {
	workspace, err := yaml.Marshal(s.Workspace)
	if err != nil {
		return err
	}
	workspace = fmt.Appendf(workspace, "summary_count: 0\ncreated_at: %s\nupdated_at: %s\n", stamp(s.created), stamp(s.now))
	err = errors.Join(
		s.write(home, "workspace.yaml", os.O_TRUNC, workspace),
		s.write(home, "events.jsonl", os.O_APPEND, bytes.Join(s.unsaved, nil)),
	)
	s.unsaved = nil
	for name, text := range s.Files {
		err = errors.Join(err, s.write(home, name, os.O_TRUNC, []byte(text)))
	}
	return err
}

func (s *Session) write(home, name string, mode int, data []byte) error {
	path := filepath.Join(s.Dir(home), name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close(), os.Chtimes(path, s.now, s.now))
}

func (s *Session) newID() string {
	var id uuid.UUID
	binary.BigEndian.PutUint64(id[:8], s.rng.Uint64())
	binary.BigEndian.PutUint64(id[8:], s.rng.Uint64())
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80 // version 4
	return id.String()
}

func newRand(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func stamp(moment time.Time) string { return moment.UTC().Format("2006-01-02T15:04:05.000Z") }
