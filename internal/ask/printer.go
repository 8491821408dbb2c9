package ask

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/protocol"
)

// printer writes a growing turn so that nothing is written twice.
type printer struct {
	answer, progress io.Writer
	// shown has the text of each item that has been written.
	shown map[string]string
	// text is the whole answer so far.
	text strings.Builder
	// midLine is set while the last thing written to answer has not ended its line.
	midLine bool
}

func (p *printer) show(items []protocol.Item) {
	for _, item := range items {
		if item.Kind == protocol.KindAssistant && item.Status == protocol.ItemInterrupted {
			p.recognise(item, items)
		}
		text, begun := p.shown[item.ID]
		written := len(text)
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
			p.shown[item.ID], p.midLine = item.Text, !strings.HasSuffix(item.Text, "\n")
		case item.Kind == protocol.KindTool && !begun:
			p.say(fmt.Sprintf("· %s: %s", item.Tool.Name, cmp.Or(item.Tool.Command, item.Tool.Path, item.Tool.Title)))
			p.shown[item.ID] = ""
		}
	}
}

// recognise knows an answer that broke off again: the log has it under another id than it was streamed with.
func (p *printer) recognise(kept protocol.Item, items []protocol.Item) {
	if _, known := p.shown[kept.ID]; known {
		return
	}
	var streamed string
	for id, text := range p.shown {
		if len(text) > len(p.shown[streamed]) && strings.HasPrefix(kept.Text, text) && !slices.ContainsFunc(items, func(item protocol.Item) bool { return item.ID == id }) {
			streamed = id
		}
	}
	if streamed != "" {
		p.shown[kept.ID] = p.shown[streamed]
		delete(p.shown, streamed)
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
