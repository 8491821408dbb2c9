package library

import (
	"hash/maphash"
	"iter"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// maxWordBytes is how much of a word counts, in the index and in a query alike.
const maxWordBytes = 48

// word is a run of letters and digits, or one character of a script that is written without spaces.
type word struct {
	start, end int
	// folded is in lower case and without accents. Its memory is reused for the next word.
	folded []byte
	// joined is set when no space parts it from the word before, as in foo-bar, a/b.go or 回滚.
	joined bool
}

func words(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		w := word{folded: make([]byte, 0, 2*maxWordBytes)}
		for w.end < len(text) {
			w.start, w.folded = w.end, w.folded[:0]
			r, size := utf8.DecodeRuneInString(text[w.start:])
			switch w.end += size; classify(r) {
			case space:
				w.joined = false
			case alone:
				w.folded = appendFolded(w.folded, r)
			case letter:
				w.folded, w.end = appendLetters(w.folded, text, w.start)
			}
			if len(w.folded) == 0 {
				continue
			}
			if w.folded = clip(w.folded); !yield(w) {
				return
			}
			w.joined = true
		}
	}
}

// appendLetters folds the run of letters that starts at an offset, and returns where it ends.
func appendLetters(folded []byte, text string, at int) ([]byte, int) {
	for at < len(text) {
		if c := text[at]; 'a' <= c && c <= 'z' {
			folded, at = append(folded, c), at+1
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if classify(r) != letter {
			break
		}
		folded, at = appendFolded(folded, r), at+size
	}
	return folded, at
}

func clip(folded []byte) []byte {
	n := min(len(folded), maxWordBytes)
	for n < len(folded) && !utf8.RuneStart(folded[n]) {
		n--
	}
	return folded[:n]
}

type class int

const (
	punctuation class = iota
	space
	letter
	alone
)

func classify(r rune) class {
	switch {
	case r <= ' ':
		return space
	case r < utf8.RuneSelf:
		if lower := r | 0x20; 'a' <= lower && lower <= 'z' || '0' <= r && r <= '9' {
			return letter
		}
		return punctuation
	case unicode.IsSpace(r):
		return space
	case unicode.IsMark(r):
		return letter
	case r == 'ー' || r >= 0x0e00 && r != utf8.RuneError && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.So):
		return alone
	case unicode.IsLetter(r) || unicode.IsNumber(r):
		return letter
	}
	return punctuation
}

func appendFolded(to []byte, r rune) []byte {
	if r < utf8.RuneSelf {
		if 'A' <= r && r <= 'Z' {
			r += 'a' - 'A'
		}
		return append(to, byte(r))
	}
	for _, part := range norm.NFKD.String(string(r)) {
		if unicode.Is(unicode.Mn, part) {
			continue
		}
		// Unicode does not take these letters apart, but people type them without their strokes.
		switch part = unicode.ToLower(unicode.ToUpper(part)); part {
		case 'ß':
			to = append(to, "ss"...)
		case 'ø':
			to = append(to, 'o')
		case 'ł':
			to = append(to, 'l')
		case 'đ':
			to = append(to, 'd')
		default:
			if part >= utf8.RuneSelf || classify(part) == letter {
				to = utf8.AppendRune(to, part)
			}
		}
	}
	return to
}

// fold takes case and accents out of a text, and keeps its spaces and punctuation.
func fold(text string) string {
	if foldedAlready(text) == len(text) {
		return text
	}
	return string(appendFoldedText(make([]byte, 0, len(text)), text))
}

func appendFoldedText(to []byte, text string) []byte {
	for text != "" {
		same := foldedAlready(text)
		to, text = append(to, text[:same]...), text[same:]
		if r, size := utf8.DecodeRuneInString(text); size > 0 {
			to, text = appendFolded(to, r), text[size:]
		}
	}
	return to
}

// foldedAlready is the length of the start of a text that is ASCII without capitals.
func foldedAlready(text string) int {
	for i := range len(text) {
		if c := text[i]; c >= utf8.RuneSelf || c-'A' < 26 {
			return i
		}
	}
	return len(text)
}

// shortPrefix is the length up to which a word's beginnings are tokens of their own. Gathering every word
// that starts with one or two letters would take longer than a keystroke.
const shortPrefix = 2

// tokenSet collects the tokens of a document: its words, their short beginnings, and each pair of joined
// words as first_second. The pairs find foo-bar and 回滚 exactly, without the cost of keeping positions.
type tokenSet struct {
	text []byte
	seed maphash.Seed
	// recent forgets a token when another takes its slot. That only lets a repeat through, which is harmless.
	recent [2048]uint64
}

func (s *tokenSet) addText(text string) {
	var pair []byte
	for w := range words(text) {
		if s.add(w.folded) {
			for n := 1; n <= shortPrefix && n < len(w.folded) && w.folded[n-1] < utf8.RuneSelf; n++ {
				s.add(w.folded[:n])
			}
		}
		if w.joined {
			s.add(append(append(pair, '_'), w.folded...))
		}
		pair = append(pair[:0], w.folded...)
	}
}

func (s *tokenSet) add(token []byte) bool {
	hash := maphash.Bytes(s.seed, token)
	slot := &s.recent[hash%uint64(len(s.recent))]
	if *slot == hash {
		return false
	}
	*slot, s.text = hash, append(append(s.text, token...), ' ')
	return true
}
