package transcript

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/protocol"
)

type markdownFormat struct{}

func (markdownFormat) begin(w *bufio.Writer, e Export) {
	fmt.Fprintf(w, "# %s\n", display.Line(e.Title))
}

func (markdownFormat) item(w *bufio.Writer, item protocol.Item) error {
	level := "###"
	if item.Kind == protocol.KindUser {
		level = "##"
	}
	fmt.Fprintf(w, "\n%s %s\n\n", level, display.Line(heading(item)))
	if item.Tool == nil {
		return writeAll(w, display.Text(strings.TrimSpace(WithAttachments(item))), "\n")
	}
	blocks := toolBlocks(item)
	fence := fenceFor(blocks)
	fmt.Fprintln(w, fence)
	for _, block := range blocks {
		if err := writeAll(w, strings.TrimRight(block, "\n"), "\n"); err != nil {
			return err
		}
	}
	return writeAll(w, fence, "\n")
}

func (markdownFormat) end(*bufio.Writer) {}

// fenceFor returns a code fence that nothing in the blocks can close.
func fenceFor(blocks []string) string {
	fence := "```"
	for _, block := range blocks {
		for strings.Contains(block, fence) {
			fence += fence
		}
	}
	return fence
}
