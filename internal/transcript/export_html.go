package transcript

import (
	"bufio"
	"cmp"
	"fmt"
	"text/template"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/util"

	"github.com/hangar-project/hangar/internal/display"
	"github.com/hangar-project/hangar/internal/protocol"
)

// The policy keeps the page from loading anything, such as an image whose address a model chose.
const htmlHead = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%[1]s</title>
<style>
:root { color-scheme: light dark }
body { font: 16px/1.55 system-ui, sans-serif; max-width: 48rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere }
section, details { margin: 1rem 0 }
section > h2:first-child, summary { font-size: .8rem; font-weight: 600; opacity: .7; margin: 0 }
summary { cursor: pointer }
pre, .user { background: #8882; border-radius: .5rem; padding: .75rem }
pre, .text { white-space: pre-wrap }
.error { color: #d33 }
table { border-collapse: collapse }
td, th { border: 1px solid #8885; padding: .25rem .5rem }
</style>
<h1>%[1]s</h1>
`

type htmlFormat struct {
	parser   parser.Parser
	renderer html.Renderer
	piece    []byte
}

// newHTMLFormat has CommonMark's parsers but for those of raw HTML, so that a tag in a model's answer is shown as text.
func newHTMLFormat() *htmlFormat {
	withoutHTML := parser.New(
		parser.WithDefaultParsers(false),
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100),
			util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300),
			util.Prioritized(parser.NewEmphasisParser(), 500),
		),
		parser.WithParagraphTransformers(util.Prioritized(parser.LinkReferenceParagraphTransformer, 100)),
		parser.WithExtensions(extension.NewGFMParser()),
	)
	return &htmlFormat{parser: withoutHTML, renderer: html.New(html.WithExtensions(extension.NewGFMHTMLRenderer()))}
}

func escape(text string) string { return template.HTMLEscapeString(display.Text(text)) }

func (*htmlFormat) begin(w *bufio.Writer, e Export) { fmt.Fprintf(w, htmlHead, escape(e.Title)) }

func (f *htmlFormat) item(w *bufio.Writer, item protocol.Item) (err error) {
	if tool := item.Tool; tool != nil {
		fmt.Fprintf(w, "<details><summary>%s %s</summary>\n", escape(heading(item)), escape(cmp.Or(tool.Title, tool.Path)))
		for _, block := range toolBlocks(item) {
			fmt.Fprint(w, "<pre>")
			for piece := range pieces(block) {
				f.piece = append(f.piece[:0], piece...)
				template.HTMLEscape(w, f.piece)
			}
			fmt.Fprint(w, "</pre>\n")
		}
		_, err = w.WriteString("</details>\n")
		return err
	}
	fmt.Fprintf(w, "<section class=\"%s\"><h2>%s</h2>\n", item.Kind, escape(heading(item)))
	if item.Kind == protocol.KindAssistant || item.Kind == protocol.KindReasoning {
		source := []byte(display.Text(item.Text))
		if err := f.renderer.Render(w, source, f.parser.Parse(source)); err != nil {
			return err
		}
	} else {
		fmt.Fprintf(w, "<div class=\"text\">%s</div>\n", escape(WithAttachments(item)))
	}
	_, err = w.WriteString("</section>\n")
	return err
}

func (*htmlFormat) end(w *bufio.Writer) { fmt.Fprint(w, "</html>\n") }
