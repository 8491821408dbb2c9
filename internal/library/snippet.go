package library

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// How much text a snippet shows before its first match, and in all.
const (
	snippetLead  = 40
	snippetBytes = 200
)

// span is where a term was found in a text.
type span struct{ start, end, term int }

// match says where a search found a session: in the best passage of its best document, or else in its names.
func (s *search) match(ctx context.Context, ix *index, r result) (*protocol.Match, error) {
	var passages []transcript.Passage
	if r.doc != 0 {
		var err error
		if passages, err = ix.passages(ctx, r.doc); err != nil {
			return nil, err
		}
	}
	var best transcript.Passage
	var bestSpans []span
	most := 0
	for _, passage := range passages {
		if spans, score := s.find(passage.Text); score > most {
			best, bestSpans, most = passage, spans, score
		}
		if most == (len(s.terms)+1)*wholeWord {
			break
		}
	}
	if most == 0 {
		best.Text = r.title
		for _, name := range []string{r.title, r.repository, r.branch, r.tags, r.cwd} {
			if spans, score := s.find(name); score > most {
				best.Text, bestSpans, most = name, spans, score
			}
		}
	}
	if at := slices.IndexFunc(bestSpans, func(found span) bool { return found.term == s.rarest }); at > 0 {
		earliest := bestSpans[at].start - snippetLead
		bestSpans = slices.DeleteFunc(bestSpans, func(found span) bool { return found.start < earliest })
	}
	return &protocol.Match{Snippet: snippet(best.Text, bestSpans), From: best.Turn.String()}, nil
}

// What a term that is found adds to a text's score.
const (
	wordStart = 2
	wholeWord = 3
)

// find returns the places of the terms in a text, in order.
func (s *search) find(text string) (spans []span, score int) {
	scores := make([]int, len(s.terms))
	// Each term has its attempts that are under way: where one began, and how many words it has matched.
	type attempt struct{ start, matched int }
	attempts := make([][]attempt, len(s.terms))
	for w := range words(text) {
		for i := range s.terms {
			wanted := s.terms[i].words
			if !w.joined && !s.terms[i].phrase {
				attempts[i] = attempts[i][:0]
			}
			if wanted == nil || len(attempts[i]) == 0 && w.folded[0] != wanted[0][0] {
				continue
			}
			attempts[i] = append(attempts[i], attempt{start: w.start})
			going := attempts[i]
			attempts[i] = going[:0]
			for _, a := range going {
				next, last := wanted[a.matched], a.matched == len(wanted)-1
				switch whole := string(w.folded) == next; {
				case !last && whole:
					attempts[i] = append(attempts[i], attempt{a.start, a.matched + 1})
				case last && whole:
					spans, scores[i] = append(spans, span{a.start, w.end, i}), wholeWord
				case last && !s.terms[i].phrase && strings.HasPrefix(string(w.folded), next):
					spans, scores[i] = append(spans, span{a.start, w.end, i}), max(scores[i], wordStart)
				}
			}
		}
	}
	// The rarest term counts twice.
	score = scores[s.rarest]
	for _, points := range scores {
		score += points
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	return spans, score
}

// snippet cuts the text around its first span into plain and matching parts, on one line.
func snippet(text string, spans []span) []string {
	from := 0
	if len(spans) > 0 && spans[0].start > snippetLead {
		from = spans[0].start - snippetLead
		// Starting after a space spares the reader half a word.
		from = runeStart(text, from+strings.IndexAny(text[from:spans[0].start], " \n")+1)
	}
	to := runeStart(text, min(len(text), from+snippetBytes))
	var parts []string
	at := from
	for _, s := range spans {
		if s.start >= at && s.start < to {
			end := min(s.end, to)
			parts, at = append(parts, squeeze(text[at:s.start]), squeeze(text[s.start:end])), end
		}
	}
	rest := strings.TrimRight(squeeze(text[at:to]), " ")
	if strings.TrimSpace(text[to:]) != "" {
		rest += "…"
	}
	if parts = append(parts, rest); from > 0 {
		parts[0] = "…" + parts[0]
	}
	return parts
}

func runeStart(text string, at int) int {
	for 0 < at && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}

// squeeze turns each run of spaces and control characters into one space.
func squeeze(text string) string {
	blank := false
	return strings.Map(func(r rune) rune {
		again := blank
		if blank = classify(r) == space; !blank {
			return r
		}
		if again {
			return -1
		}
		return ' '
	}, text)
}
