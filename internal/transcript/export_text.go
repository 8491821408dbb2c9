package transcript

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/protocol"
)

// exportVersion is the version of the JSON format.
const exportVersion = 1

type markdownFormat struct{}

func (markdownFormat) begin(w *bufio.Writer, e Export) {
	fmt.Fprintf(w, "# %s\n", display.Line(e.Title))
}

func (markdownFormat) item(w *bufio.Writer, item protocol.Item) error {
	level, body := "###", strings.TrimSpace(WithAttachments(item))
	if item.Kind == protocol.KindUser {
		level = "##"
	}
	if item.Tool != nil {
		body = strings.TrimRight(strings.Join(toolBlocks(item), "\n"), "\n")
		fence := fenceFor(body)
		body = fence + "\n" + body + "\n" + fence
	}
	_, err := fmt.Fprintf(w, "\n%s %s\n\n%s\n", level, display.Line(heading(item)), display.Text(body))
	return err
}

func (markdownFormat) end(*bufio.Writer) {}

// fenceFor returns a code fence that nothing in the text can close.
func fenceFor(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence
}

type jsonFormat struct{ separator string }

func (*jsonFormat) begin(w *bufio.Writer, e Export) {
	id, _ := PrintableJSON(e.ID) // A string always encodes.
	title, _ := PrintableJSON(e.Title)
	fmt.Fprintf(w, `{"version":%d,"id":%s,"title":%s,"items":[`, exportVersion, id, title)
}

func (f *jsonFormat) item(w *bufio.Writer, item protocol.Item) error {
	line, err := PrintableJSON(item)
	if err == nil {
		_, err = fmt.Fprintf(w, "%s\n%s", f.separator, line)
	}
	f.separator = ","
	return err
}

func (*jsonFormat) end(w *bufio.Writer) { fmt.Fprint(w, "\n]}\n") }

// PrintableJSON encodes a value on one line. It also escapes the control characters that JSON allows raw,
// which a terminal would obey.
func PrintableJSON(value any) (string, error) {
	var encoded, escaped strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	rest := strings.TrimSuffix(encoded.String(), "\n")
	if !strings.ContainsFunc(rest, unicode.IsControl) {
		return rest, err
	}
	for _, r := range rest {
		if unicode.IsControl(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String(), err
}
