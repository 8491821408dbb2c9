package transcript

import (
	"bufio"
	"context"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/protocol"
)

// maxOpenItems is how many items an export holds back behind a tool call that has not ended.
const maxOpenItems = 2000

// Export says what to write of a session.
type Export struct {
	ID, Title string
	// Format is md, json or html.
	Format string
	// Tail, unless it is 0, keeps only so many of the last turns.
	Tail int
	// Live is set when a process holds the session, so that what has not ended is still running.
	Live bool
}

// format writes one kind of document. A failed write sticks to the bufio.Writer.
type format interface {
	begin(w *bufio.Writer, e Export)
	item(w *bufio.Writer, item protocol.Item) error
	end(w *bufio.Writer)
}

func newFormat(name string) (format, error) {
	switch name {
	case "md":
		return markdownFormat{}, nil
	case "json":
		return &jsonFormat{}, nil
	case "html":
		return newHTMLFormat(), nil
	}
	return nil, protocol.Errorf(protocol.CodeInvalid, "%q is not a format. Use md, json or html.", name)
}

// CheckFormat returns an error unless name is a format of Export.
func CheckFormat(name string) error {
	_, err := newFormat(name)
	return err
}

// Export writes the transcript with nothing clipped. It holds a few turns in memory at a time.
func (l Log) Export(ctx context.Context, to io.Writer, e Export) error {
	f, err := newFormat(e.Format)
	if err != nil {
		return err
	}
	start, err := l.lastTurns(e.Tail)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(to, readBufferBytes)
	f.begin(w, e)
	// A damaged log may repeat an event long after the reducer has let go of it.
	written := map[string]bool{}
	write := func(items []protocol.Item) error {
		for _, item := range items {
			if !written[item.ID] {
				written[item.ID] = true
				if err := f.item(w, item); err != nil {
					return err
				}
			}
		}
		return ctx.Err()
	}
	r := Reducer{outputBytes: MaxLineBytes}
	for record, err := range l.Records(start) {
		if err != nil {
			return err
		}
		if record.Event.StartsStep() {
			if r.Len() > maxOpenItems {
				r.Interrupt()
			}
			done, _ := r.Trim(1)
			if err := write(done); err != nil {
				return err
			}
		}
		r.Apply(record.Event)
	}
	if !e.Live {
		r.Interrupt()
	}
	if err := write(r.Items()); err != nil {
		return err
	}
	f.end(w)
	return w.Flush()
}

// heading is what an item is called in a document.
func heading(item protocol.Item) string {
	name := map[protocol.ItemKind]string{
		protocol.KindUser: "You", protocol.KindAssistant: "Copilot", protocol.KindReasoning: "Reasoning",
		protocol.KindNotice: "Notice", protocol.KindError: "Error",
	}[item.Kind]
	if item.Tool != nil {
		name = "Tool: " + item.Tool.Name
	}
	if item.Parent != "" {
		name += " (sub-agent)"
	}
	if item.Status != protocol.ItemDone {
		name += " (" + string(item.Status) + ")"
	}
	return name
}

// toolBlocks returns what a tool was given and what came of it, safe for a terminal.
func toolBlocks(item protocol.Item) []string {
	tool := item.Tool
	blocks := []string{tool.Command, tool.Path, tool.Arguments, tool.Diff, item.Text}
	if tool.Command != "" {
		blocks[0] = "$ " + tool.Command
	}
	for i, block := range blocks {
		blocks[i] = display.Text(block)
	}
	return slices.DeleteFunc(blocks, func(block string) bool { return strings.TrimSpace(block) == "" })
}

// writeAll is fmt.Fprint without its copy of the texts, one of which may be a tool's whole output.
func writeAll(w *bufio.Writer, texts ...string) (err error) {
	for _, text := range texts {
		_, err = w.WriteString(text)
	}
	return err
}

// pieces cuts a text between characters, so that it can be escaped without a copy of all of it.
func pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			end := min(len(text), readBufferBytes)
			for end < len(text) && !utf8.RuneStart(text[end]) {
				end++
			}
			if !yield(text[:end]) {
				return
			}
			text = text[end:]
		}
	}
}
