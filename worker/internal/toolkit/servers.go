package toolkit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/jsonc"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/setup"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

// Own is the source of the servers in a Setup.
const Own = "settings"

// Server is an MCP server, in the form that files and the runtime use.
type Server struct {
	Name   string `json:"-"`
	Source string `json:"-"`
	Path   string `json:"-"`

	Type    string            `json:"type"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitzero"`
	Env     map[string]string `json:"env,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`
	Tools   []string          `json:"tools"`
	// Timeout is in milliseconds.
	Timeout int `json:"timeout,omitempty"`
}

// Servers returns the servers of a Setup, the home and a repository, and what is wrong with the entries that it
// left out. Of two with one name the first wins, so a repository cannot pose as a server that the user knows.
func Servers(box *sandbox.Box, saved protocol.Setup, root string) (servers []Server, problems []string) {
	taken := map[string]bool{}
	add := func(server Server) {
		if !taken[server.Name] && (server.Name != protocol.GitHubServer || server.Source != Repository) {
			servers, taken[server.Name] = append(servers, server), true
		}
	}
	for _, own := range saved.Servers {
		server := Server{
			Name: own.Name, Source: Own, Type: own.Type, URL: own.URL, Headers: values(own.Headers),
			Command: own.Command, Args: own.Args, Env: values(own.Env), Tools: own.Tools, Timeout: 1000 * own.Timeout,
		}
		add(server.withDefaults())
	}
	for _, file := range []struct{ source, dir, name string }{
		{Home, box.Copilot.Dir, "mcp-config.json"}, {Repository, root, ".mcp.json"}, {Repository, root, ".github/mcp.json"},
	} {
		path := filepath.Join(file.dir, file.name)
		var entries map[string]json.RawMessage
		text, err := readText(box, file.dir, file.name)
		if err == nil {
			entries, err = parseEntries(text)
		}
		if err != nil {
			problems = append(problems, fmt.Sprintf("%s could not be read: %v.", path, err))
		}
		for _, name := range slices.Sorted(maps.Keys(entries)) {
			if server, err := parseServer(name, entries[name]); err != nil {
				problems = append(problems, fmt.Sprintf("%q in %s was left out: %v.", name, path, err))
			} else {
				server.Name, server.Source, server.Path = name, file.source, path
				add(server)
			}
		}
	}
	return servers, problems
}

// parseEntries takes comments and trailing commas, as the CLI does, and VS Code's name for the list.
func parseEntries(text string) (map[string]json.RawMessage, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var file struct{ MCPServers, Servers map[string]json.RawMessage }
	err := json.Unmarshal(jsonc.ToJSON([]byte(text)), &file)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d: %w", 1+strings.Count(text[:min(int(syntax.Offset), len(text))], "\n"), err)
	}
	switch {
	case err != nil, file.MCPServers == nil && file.Servers == nil:
		return nil, errors.New(`it must hold an object named "mcpServers"`)
	case file.MCPServers == nil:
		return file.Servers, nil
	}
	return file.MCPServers, nil
}

// unusableName matches the names that the runtime refuses.
var unusableName = regexp.MustCompile(`^\s*$|[\pC}]|^/|/$|//`)

// parseServer refuses all that the runtime would, which drops every server that it is given if one is wrong.
func parseServer(name string, entry json.RawMessage) (server Server, err error) {
	// People write 5000.0 and "5000" too.
	loose := struct {
		*Server
		Timeout any `json:"timeout"`
	}{Server: &server}
	err = json.Unmarshal(entry, &loose)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return server, fmt.Errorf("%s cannot be a JSON %s", cmp.Or(strings.TrimPrefix(wrong.Field, "Server."), "an entry"), wrong.Value)
	}
	if loose.Timeout != nil {
		milliseconds, err := strconv.ParseFloat(fmt.Sprint(loose.Timeout), 64)
		if err != nil || !(milliseconds >= 0) {
			return server, errors.New("its timeout must be a number of milliseconds")
		}
		server.Timeout = int(min(milliseconds, math.MaxInt32))
	}
	server = server.withDefaults()
	switch remote := server.Type == "http" || server.Type == "sse"; {
	case unusableName.MatchString(name):
		return server, errors.New("its name is empty, or has a } or a misplaced /")
	case !remote && server.Type != "stdio":
		return server, fmt.Errorf("its type is %q, and must be http, sse or stdio", server.Type)
	case remote && server.URL == "":
		return server, errors.New("it has no url")
	case remote && !setup.IsURL(server.URL):
		return server, errors.New("its url must look like https://example.com/path")
	case !remote && server.Command == "":
		return server, errors.New("it has no command")
	}
	return server, err
}

func (s Server) withDefaults() Server {
	switch s.Type = strings.ToLower(strings.TrimSpace(s.Type)); {
	case s.Type == "streamable-http", s.Type == "" && s.URL != "":
		s.Type = "http"
	case s.Type == "local", s.Type == "":
		s.Type = "stdio"
	}
	if s.Type == "stdio" {
		s.URL, s.Args = "", append([]string{}, s.Args...)
	}
	if s.Tools == nil {
		s.Tools = []string{"*"}
	}
	return s
}

func values(secrets []protocol.Secret) map[string]string {
	byName := map[string]string{}
	for _, secret := range secrets {
		byName[secret.Name] = secret.Value
	}
	return byName
}
