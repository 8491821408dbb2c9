package homes

import (
	"math/rand/v2"
	"strings"
)

const commonWords = `the a to of and in is it for that with on this we not when if test error file function request
value return handler client server query cache token index config build commit branch deploy retry queue worker
schema timeout session module parser import route field logger payment invoice refund webhook column migration`

// author writes text that indexes and compresses as real text does: a few words are very common, and most of a
// large vocabulary is rare.
type author struct {
	*rand.Rand
	// text is what passages are cut from, because drawing every word of a gigabyte is slow.
	text []string
}

func newAuthor(seed uint64) author {
	const consonants, vowels, vocabulary = "bcdfgklmnprstvz", "aeiou", 30_000
	a := author{Rand: newRand(seed), text: make([]string, 2_000_000)}
	words := strings.Fields(commonWords)
	for len(words) < vocabulary {
		var word []byte
		for range a.between(2, 4) {
			word = append(word, consonants[a.IntN(len(consonants))], vowels[a.IntN(len(vowels))])
		}
		words = append(words, string(word))
	}
	rank := rand.NewZipf(a.Rand, 1.001, 2, vocabulary-1)
	for i := range a.text {
		a.text[i] = words[rank.Uint64()]
	}
	return a
}

func (a author) between(least, most int) int { return least + a.IntN(most-least+1) }

func (a author) prose(words int) string {
	at := a.IntN(len(a.text) - words)
	return strings.Join(a.text[at:at+words], " ")
}
