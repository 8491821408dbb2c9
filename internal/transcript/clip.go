package transcript

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/hangar-project/hangar/internal/protocol"
)

func (r *Reducer) outputLimit() int { return cmp.Or(r.outputBytes, protocol.MaxOutputBytes) }

// clip keeps the start and the end of a long text, where commands say what they do and how it went.
// omitted is how many bytes the text has lost from its middle already.
func (r *Reducer) clip(tool *protocol.Tool, text string, omitted int) string {
	if len(text) <= r.outputLimit() {
		return text
	}
	tool.Clipped = true
	half := r.outputLimit() / 2
	head, tail := strings.ToValidUTF8(text[:half], ""), strings.ToValidUTF8(text[len(text)-half:], "")
	return fmt.Sprintf("%s\n… %d bytes not shown …\n%s", head, len(text)+omitted-len(head)-len(tail), tail)
}

// omissions says, for each text that was shortened, how many bytes it lost.
type omissions map[string]int

// shorten takes the middle out of each string in valid JSON that is far longer than limit. Unescaping the whole
// of one, only to clip it, would take two more copies. It returns no omissions if there is no such string.
func shorten(json string, limit int) (short string, omitted omissions) {
	// An escape is up to six times as long as its text, and the runtime puts a remark after an output.
	keep := 6*(limit/2) + 4<<10
	var out strings.Builder
	copied := 0
	for at := 0; len(json)-at > 3*keep; {
		quote := strings.IndexByte(json[at:], '"')
		if quote < 0 {
			break
		}
		start := at + quote + 1
		end := closingQuote(json, start)
		if at = end + 1; end-start <= 3*keep {
			continue
		}
		headEnd, _ := unescapedUpTo(json, start, start+keep)
		tailStart, lost := unescapedUpTo(json, headEnd, end-keep)
		if omitted == nil {
			omitted = omissions{}
		}
		omitted[gjson.Parse(json[start-1:headEnd]+json[tailStart:at]).Str] = lost
		out.WriteString(json[copied:headEnd])
		copied = tailStart
	}
	if omitted == nil {
		return json, nil
	}
	return out.String() + json[copied:], omitted
}

// closingQuote returns the offset of the quote that ends a JSON string whose text starts at an offset.
func closingQuote(json string, at int) int {
	for ; ; at++ {
		at += strings.IndexByte(json[at:], '"')
		if backslashes := at - len(strings.TrimRight(json[:at], `\`)); backslashes%2 == 0 {
			return at
		}
	}
}

// unescapedUpTo walks through a JSON string to an offset, or just past the escape that it falls in. It returns
// where it stopped, and how long the text on the way is.
func unescapedUpTo(json string, at, to int) (end, length int) {
	for at < to {
		plain := strings.IndexByte(json[at:to], '\\')
		if plain < 0 {
			return to, length + to - at
		}
		at, length = at+plain, length+plain
		switch r := escapedUnit(json[at:]); {
		case r < 0:
			at, length = at+2, length+1
		case utf16.IsSurrogate(r) && utf16.DecodeRune(r, escapedUnit(json[at+6:])) != utf8.RuneError:
			at, length = at+12, length+4
		default:
			at, length = at+6, length+len(string(r))
		}
	}
	return at, length
}

// escapedUnit returns the value of the \u escape that JSON starts with, or -1.
func escapedUnit(json string) rune {
	if !strings.HasPrefix(json, `\u`) {
		return -1
	}
	unit, _ := strconv.ParseUint(json[2:6], 16, 16) // The JSON is valid.
	return rune(unit)
}
