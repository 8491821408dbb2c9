package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"unicode"

	"github.com/hangar-project/hangar/internal/protocol"
)

// exportVersion is the version of the JSON format.
const exportVersion = 1

type jsonFormat struct {
	separator string
	buffer    bytes.Buffer
}

func (*jsonFormat) begin(w *bufio.Writer, e Export) {
	id, _ := PrintableJSON(e.ID) // A string always encodes.
	title, _ := PrintableJSON(e.Title)
	fmt.Fprintf(w, `{"version":%d,"id":%s,"title":%s,"items":[`, exportVersion, id, title)
}

// item writes the text apart from the rest, as the encoder would hold several copies of a large one.
func (f *jsonFormat) item(w *bufio.Writer, item protocol.Item) error {
	rest, err := encodePrintable(&f.buffer, struct {
		protocol.Item
		Text string `json:"text,omitempty"`
	}{Item: item})
	if err != nil {
		return err
	}
	fmt.Fprintf(w, "%s\n%s,\"text\":\"", f.separator, rest[:len(rest)-1])
	f.separator = ","
	for piece := range pieces(item.Text) {
		quoted, _ := encodePrintable(&f.buffer, piece)
		if _, err := w.Write(quoted[1 : len(quoted)-1]); err != nil {
			return err
		}
	}
	return writeAll(w, `"}`)
}

func (*jsonFormat) end(w *bufio.Writer) { fmt.Fprint(w, "\n]}\n") }

// PrintableJSON encodes a value on one line. It also escapes the control characters that JSON allows raw,
// which a terminal would obey.
func PrintableJSON(value any) (string, error) {
	encoded, err := encodePrintable(new(bytes.Buffer), value)
	return string(encoded), err
}

// encodePrintable is PrintableJSON with a result that lasts until the buffer is used again.
func encodePrintable(buffer *bytes.Buffer, value any) ([]byte, error) {
	buffer.Reset()
	encoder := json.NewEncoder(buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	encoded := bytes.TrimSuffix(buffer.Bytes(), []byte("\n"))
	if !bytes.ContainsFunc(encoded, unicode.IsControl) {
		return encoded, err
	}
	var escaped bytes.Buffer
	for _, r := range string(encoded) {
		if unicode.IsControl(r) {
			fmt.Fprintf(&escaped, `\u%04x`, r)
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.Bytes(), err
}
