package transcript

import (
	"iter"
	"strings"
)

// passageBytes is the size past which a turn's text goes on in another passage.
const passageBytes = 32 << 10

// Passage is the searchable text of a turn, or of part of a long one: its messages and tool commands.
type Passage struct {
	// Turn is the place of the turn's prompt. It is zero for text that comes before any prompt.
	Turn Place
	Text string
}

// Passages yields the searchable text of records, turn by turn. To carry on from earlier records, pass the
// Turn of their last passage.
func Passages(records iter.Seq2[Record, error], turn Place) iter.Seq2[Passage, error] {
	return func(yield func(Passage, error) bool) {
		var text strings.Builder
		flush := func() bool {
			defer text.Reset()
			return text.Len() == 0 || yield(Passage{Turn: turn, Text: text.String()}, nil)
		}
		for record, err := range records {
			if err != nil {
				if flush() {
					yield(Passage{}, err)
				}
				return
			}
			prompt := record.Event.IsPrompt()
			if (prompt || text.Len() >= passageBytes) && !flush() {
				return
			}
			if prompt {
				turn = placeOf(record)
			}
			if words := searchable(record.Event, prompt); words != "" || prompt {
				text.WriteString(words)
				text.WriteByte('\n')
			}
		}
		flush()
	}
}

// searchable leaves out tool output and reasoning, which are most of a log and match nearly every word.
func searchable(e Event, prompt bool) string {
	switch {
	case prompt, e.Type == "assistant.message":
		return e.Str("content")
	case e.Type == "session.task_complete":
		return e.Str("summary")
	case e.Type == "tool.execution_start":
		var words []string
		for key, value := range e.Data.Get("arguments").ForEach {
			switch key.Str {
			case "command", "path", "pattern", "query", "url", "question":
				words = append(words, value.Str)
			}
		}
		return strings.Join(words, " ")
	}
	return ""
}
