package library

import (
	"context"
	"database/sql"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hangar-project/hangar/internal/protocol"
)

// MaxSearchChars is the longest search.
const MaxSearchChars = 500

// search is what a user typed, taken apart. A session must match every term and every kind of filter.
type search struct {
	terms   []term
	filters []filter
	// rarest is the term in the fewest documents, which is the one that a snippet should show.
	rarest int
}

// term is one run of characters between spaces, or a phrase in quotes.
type term struct {
	// text is folded and has no punctuation at its ends, unless that is all there is.
	text  string
	words []string
	// phrase is set if there are spaces between the words, which must all be whole.
	phrase bool
	// whole and begun are the documents that hold the term as it is, and those that hold a word starting with it.
	whole, begun []int64
}

type filter struct{ kind, value string }

func parseSearch(typed string) (*search, error) {
	if utf8.RuneCountInString(typed) > MaxSearchChars {
		return nil, protocol.Errorf(protocol.CodeLimit, "A search can have at most %d characters.", MaxSearchChars)
	}
	s := &search{}
	for _, field := range searchFields.FindAllString(typed, -1) {
		kind, value, colon := strings.Cut(fold(field), ":")
		if colon && slices.Contains([]string{"repo", "branch", "tag", "is"}, kind) {
			// A filter that is still being typed does not filter yet.
			if value = strings.Trim(value, `"'`); value != "" {
				s.filters = append(s.filters, filter{kind, value})
			}
			continue
		}
		t := term{text: strings.Trim(field, `"'`)}
		start := 0
		for w := range words(field) {
			if t.words == nil {
				start = w.start
			}
			t.phrase = t.phrase || t.words != nil && !w.joined
			t.text, t.words = field[start:w.end], append(t.words, string(w.folded))
		}
		if t.text = fold(t.text); t.text != "" {
			s.terms = append(s.terms, t)
		}
	}
	return s, nil
}

// lookUp finds each term's documents.
func (s *search) lookUp(ctx context.Context, tx *sql.Tx) error {
	s.rarest = 0
	for i := range s.terms {
		t := &s.terms[i]
		if t.words == nil {
			continue
		}
		lookUp := t.lookUp
		if t.phrase {
			lookUp = t.lookUpPhrase
		}
		if err := lookUp(ctx, tx); err != nil {
			return err
		}
		if n, least := t.documents(), s.terms[s.rarest].documents(); n > 0 && (n < least || least == 0) {
			s.rarest = i
		}
	}
	return nil
}

func (t *term) lookUp(ctx context.Context, tx *sql.Tx) (err error) {
	// Words hold only letters and digits, so nothing in them is syntax to FTS5.
	query := `"` + t.words[0] + `"`
	if len(t.words) > 1 {
		var pairs []string
		for i, second := range t.words[1:] {
			pairs = append(pairs, `"`+t.words[i]+"_"+second+`"`)
		}
		query = strings.Join(pairs, " ")
	}
	t.whole, err = matching(ctx, tx, query)
	if short := len(t.text) <= shortPrefix && t.words[0][0] < utf8.RuneSelf; err == nil && !short {
		t.begun, err = matching(ctx, tx, query+"*")
	}
	return err
}

func (t *term) documents() int { return max(len(t.whole), len(t.begun)) }

func (f filter) passes(e *entry, status func(*entry) protocol.Status) bool {
	switch f.kind {
	case "repo":
		return strings.Contains(fold(e.repository), f.value)
	case "branch":
		return strings.Contains(fold(e.branch), f.value)
	case "tag":
		return slices.Contains(strings.Split(fold(e.tags), "\n"), strings.TrimPrefix(f.value, "#"))
	}
	switch f.value {
	case "pinned":
		return e.pinned
	case "plan":
		return e.hasPlan
	case "live":
		return Live(status(e))
	}
	return string(status(e)) == f.value
}
