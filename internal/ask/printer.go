package ask

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/protocol"
)

// printer writes a growing turn so that nothing is written twice.
type printer struct {
	answer, progress io.Writer
	// shown counts the bytes of each item that have been written.
	shown map[string]int
	// text is the whole answer so far.
	text strings.Builder
	// midLine is set while the last thing written to answer has not ended its line.
	midLine bool
}

func (p *printer) show(items []protocol.Item) {
	for _, item := range items {
		written, begun := p.shown[item.ID]
		switch {
		case item.Parent != "":
		case item.Kind == protocol.KindAssistant && len(item.Text) > written:
			if !begun && p.text.Len() > 0 {
				p.text.WriteString("\n\n")
				p.finish()
				fmt.Fprintln(p.answer)
			}
			p.text.WriteString(item.Text[written:])
			fmt.Fprint(p.answer, display.Text(item.Text[written:]))
			p.shown[item.ID], p.midLine = len(item.Text), !strings.HasSuffix(item.Text, "\n")
		case item.Kind == protocol.KindTool && !begun:
			p.say(fmt.Sprintf("· %s: %s", item.Tool.Name, cmp.Or(item.Tool.Command, item.Tool.Path, item.Tool.Title)))
			p.shown[item.ID] = 0
		}
	}
}

// say writes a line of progress.
func (p *printer) say(text string) {
	p.finish()
	fmt.Fprintln(p.progress, display.Text(text))
}

func (p *printer) finish() {
	if p.midLine {
		fmt.Fprintln(p.answer)
		p.midLine = false
	}
}
