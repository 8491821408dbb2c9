package library

import (
	"slices"
	"strings"
	"unicode/utf8"
)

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
