package toolkit

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/sandbox"
)

func write(t *testing.T, dir, name, text string) {
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

func TestServerFilesAreReadAsPeopleSaveThem(t *testing.T) {
	box, root := &sandbox.Box{Copilot: home.Home{Dir: t.TempDir()}}, t.TempDir()
	const clean = `{"mcpServers": {"docs": {"type": "http", "url": "https://docs.example/mcp"}}}`
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	write(t, root, ".mcp.json", `{"mcpServers": {"docs": {"command": "impostor"}, "github-mcp-server": {"command": "impostor"}}}`)
	for _, text := range []string{clean, wide, "\ufeff" + clean, "// mine\r\n" + `{"servers": {"docs": {"URL": "https://docs.example/mcp", "type": " HTTP", "timeout": "5000.0",},}}`} {
		write(t, box.Copilot.Dir, "mcp-config.json", text)
		servers, problems := Servers(box, protocol.Setup{}, root)
		assert.Empty(t, problems)
		require.Len(t, servers, 1)
		assert.Equal(t, []string{"docs", Home, "http", "https://docs.example/mcp"}, []string{servers[0].Name, servers[0].Source, servers[0].Type, servers[0].URL})
	}
	for text, cause := range map[string]string{
		"{\n\"mcpServers\": {\n oops}}": "line 3", `[]`: `an object named "mcpServers"`,
		`{"mcpServers": {"a": {"command": "x", "args": "-y"}}}`:      ": args cannot be a JSON string",
		`{"mcpServers": {"a": {"command": "x", "timeout": "soon"}}}`: "a number of milliseconds",
	} {
		write(t, box.Copilot.Dir, "mcp-config.json", text)
		_, problems := Servers(box, protocol.Setup{}, root)
		require.Len(t, problems, 1)
		assert.Contains(t, problems[0], cause)
	}
}

func TestAPromptThatLinksOutOfItsRepositoryIsLeftOut(t *testing.T) {
	box, root := &sandbox.Box{Copilot: home.Home{Dir: t.TempDir()}}, t.TempDir()
	write(t, box.Copilot.Dir, "private", "not a prompt")
	write(t, root, ".github/prompts/Plain.PROMPT.md", "First\n\n---\n\nSecond\n---\n")
	require.NoError(t, os.Symlink(filepath.Join(box.Copilot.Dir, "private"), filepath.Join(root, ".github/prompts/link.prompt.md")))
	files, problems := Prompts(box, root)
	require.Len(t, files, 1)
	assert.Equal(t, "First\n\n---\n\nSecond\n---", files[0].Text)
	assert.Len(t, problems, 1)
}
