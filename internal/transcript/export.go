package transcript

import (
	"bufio"
	"context"
	"io"
	"slices"
	"strings"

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
	r := Reducer{Unclipped: true}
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

// lastTurns returns the offset at which the last n turns start.
func (l Log) lastTurns(n int) (int64, error) {
	for window := int64(firstWindow); n > 0; window *= 4 {
		from := max(0, l.Size()-window)
		var starts []int64
		seen := map[string]bool{}
		for record, err := range l.Records(from) {
			if err != nil {
				return 0, err
			}
			if e := record.Event; e.IsPrompt() && !seen[e.ID] {
				seen[strings.Clone(e.ID)], starts = true, append(starts, record.Start)
			}
		}
		if len(starts) > n {
			return starts[len(starts)-n], nil
		}
		if from == 0 {
			break
		}
	}
	return 0, nil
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

// toolBlocks returns what a tool was given and what came of it.
func toolBlocks(item protocol.Item) []string {
	tool := item.Tool
	blocks := []string{tool.Command, tool.Path, tool.Arguments, tool.Diff, item.Text}
	if tool.Command != "" {
		blocks[0] = "$ " + tool.Command
	}
	return slices.DeleteFunc(blocks, func(block string) bool { return strings.TrimSpace(block) == "" })
}
