package transcript

import (
	"fmt"
	"strings"
)

// maxDepth is the deepest nesting of an event's objects and arrays. It is encoding/json's limit too.
const maxDepth = 10_000

// salvage finds the whole events in consecutive lines that are not events themselves: events around NUL padding
// or a torn write, events without a newline between them, and events whose strings hold raw control
// characters or invalid UTF-8. If the log ends with the text, whatever may yet become an event is left unread.
func salvage(text string, start int64, last bool) []Record {
	if text == "" {
		return nil
	}
	var records []Record
	// An object that was open where an enclosing one broke breaks there too. Skipping it keeps the work linear.
	hopeless := map[int]bool{}
	recovered, unfinished := 0, !strings.HasSuffix(text, "\n")
	for at := 0; ; at++ {
		brace := strings.IndexByte(text[at:], '{')
		if brace < 0 {
			break
		}
		if at += brace; hopeless[at] {
			continue
		}
		object := readObject(text, at)
		if object.outcome != whole {
			unfinished = unfinished || object.outcome == cutShort
			for _, open := range object.open[1:] {
				hopeless[open] = true
			}
			continue
		}
		raw := mend(text[at:object.end])
		if event, ok := parseLine(raw); ok {
			records = append(records, Record{Event: event, Raw: raw, Start: start + int64(recovered), End: start + int64(object.end), Damaged: true})
			recovered = object.end
		}
		at = object.end - 1
	}
	if last && unfinished && strings.Trim(text[recovered:], padding) != "" {
		return records
	}
	if records == nil {
		records = []Record{{Start: start, Damaged: true}}
	}
	records[len(records)-1].End = start + int64(len(text))
	return records
}

type outcome int

const (
	broken outcome = iota
	cutShort
	whole
)

type object struct {
	outcome outcome
	// end is just past a whole object. open holds the brackets that any other left open, outermost first.
	end  int
	open []int
}

// readObject finds the end of the object that starts at a brace. It allows anything inside a string, and
// checks just enough outside to give up soon after a tear.
func readObject(text string, at int) object {
	var o object
	previous := byte(':')
	for i := at; i < len(text); i++ {
		c := text[i]
		if c <= ' ' {
			continue
		}
		afterValue := previous == '"' || previous == '}' || previous == ']'
		if afterValue && !strings.ContainsRune(",:}]", rune(c)) || previous == '{' && c != '"' && c != '}' {
			return o
		}
		switch previous = c; c {
		case '"':
			for i++; i < len(text) && text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
		case '{', '[':
			if o.open = append(o.open, i); len(o.open) > maxDepth {
				return o
			}
		case '}', ']':
			if o.open = o.open[:len(o.open)-1]; len(o.open) == 0 {
				return object{outcome: whole, end: i + 1}
			}
		}
	}
	o.outcome = cutShort
	return o
}

// mend puts an object on one line, and escapes in its strings what JSON does not allow there.
func mend(object string) string {
	var out strings.Builder
	inString := false
	for i := 0; i < len(object); i++ {
		switch c := object[i]; {
		case c < ' ' && inString:
			fmt.Fprintf(&out, `\u%04x`, c)
		case c < ' ':
		case c == '\\' && inString && startsEscape(object[i+1:]):
			out.WriteString(object[i : i+2])
			i++
		case c == '\\' && inString:
			out.WriteString(`\\`)
		default:
			inString = inString != (c == '"')
			out.WriteByte(c)
		}
	}
	return strings.ToValidUTF8(out.String(), "\ufffd")
}

// startsEscape reports whether JSON allows a backslash before the text.
func startsEscape(text string) bool {
	if len(text) >= 5 && text[0] == 'u' {
		return strings.Trim(text[1:5], "0123456789abcdefABCDEF") == ""
	}
	return text != "" && strings.ContainsRune(`"\/bfnrt`, rune(text[0]))
}
