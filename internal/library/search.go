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

// shortestID is the least of an id that a search takes for one. Shorter words are too often hexadecimal by chance.
const shortestID = 4

// What a term adds to a session's rank, by the best place in which it is found.
const (
	scoreTitleWord   = 100
	scoreTitlePrefix = 80
	scorePlace       = 40
	scoreContentWord = 30
	scoreInsideName  = 20
	scoreContent     = 10
	scoreFuzzy       = 1
	// scoreTogether is added once if several terms are all in one document.
	scoreTogether = 15
)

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

// Live reports whether a status is that of a session which a process holds.
func Live(status protocol.Status) bool {
	return status == protocol.StatusLive || status == protocol.StatusWorking || status == protocol.StatusWaiting
}

// rank returns how well a session matches the terms, or 0 if it does not, and its best document, if any.
func (s *search) rank(e *entry) (score int, best int64) {
	title := fold(e.title)
	for i := range s.terms {
		t := &s.terms[i]
		content := t.scoreIn(e.notes)
		for _, doc := range e.docs {
			content = max(content, t.scoreIn(doc))
		}
		switch points := max(content, t.scoreNames(e, title)); {
		case points > 0:
			score += points
		case !t.phrase && (abbreviates(t.text, title) || abbreviates(t.text, fold(e.project))):
			score += scoreFuzzy
		default:
			return 0, 0
		}
	}
	most, together := 0, false
	for _, doc := range e.allDocs() {
		points, found := 0, 0
		for i := range s.terms {
			if p := s.terms[i].scoreIn(doc); p > 0 {
				points, found = points+scoreTitleWord+p, found+1
			}
		}
		// Of equal documents the later wins.
		if points > 0 && points >= most {
			most, best, together = points, doc, found > 1 && found == len(s.terms)
		}
	}
	if together {
		score += scoreTogether
	}
	return score, best
}

func (t *term) scoreIn(doc int64) int {
	if _, found := slices.BinarySearch(t.whole, doc); found {
		return scoreContentWord
	}
	if _, found := slices.BinarySearch(t.begun, doc); found {
		return scoreContent
	}
	return 0
}

func (t *term) scoreNames(e *entry, title string) int {
	score := 0
	switch starts, ends, found := locate(title, t.text); {
	case starts && ends:
		return scoreTitleWord
	case starts:
		return scoreTitlePrefix
	case found:
		score = scoreInsideName
	}
	for _, place := range []string{e.project, e.repository, e.branch, e.tags, e.cwd} {
		if starts, _, found := locate(fold(place), t.text); starts {
			return scorePlace
		} else if found {
			score = scoreInsideName
		}
	}
	if len(t.text) >= shortestID && startsID(e.id, t.text) {
		return scorePlace
	}
	return score
}

// locate says whether part is in name, and whether at its best it starts and ends where a word does.
func locate(name, part string) (starts, ends, found bool) {
	for from := 0; !ends; from++ {
		at := strings.Index(name[from:], part)
		if at < 0 {
			break
		}
		if found, from = true, from+at; !letterAt(name, from-1) {
			starts, ends = true, !letterAt(name, from+len(part))
		}
	}
	return starts, ends, found
}

func letterAt(text string, i int) bool {
	return 0 <= i && i < len(text) && text[i] < utf8.RuneSelf && classify(rune(text[i])) == letter
}

// abbreviates reports whether name has the characters of short in order, from the start of a word, and close
// together or as initials. Any long name holds most short words' letters somewhere, so that alone means nothing.
func abbreviates(short, name string) bool {
	const shortest, spread = 3, 3
	if len(short) < shortest {
		return false
	}
	for start := range len(name) {
		if name[start] != short[0] || letterAt(name, start-1) {
			continue
		}
		near, initials := 0, 0
		for i := start; i < len(name); i++ {
			if name[i] == short[near] && i-start < spread*len(short) {
				near++
			}
			if name[i] == short[initials] && !letterAt(name, i-1) {
				initials++
			}
			if near == len(short) || initials == len(short) {
				return true
			}
		}
	}
	return false
}
