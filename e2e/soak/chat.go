//go:build linux

package soak

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"uuid"

	"github.com/hangar-project/hangar/internal/protocol"
)

// chat is what a user knows of one session without the server's word for it.
type chat struct {
	id string

	mu           sync.Mutex
	acknowledged []string
	// answers holds the whole of each scripted answer, and seen the most of it that was on a screen, by its first word.
	answers, seen map[string]string
	garbled       error
}

func newChat() *chat {
	return &chat{id: uuid.NewV4().String(), answers: map[string]string{}, seen: map[string]string{}}
}

// draft returns the options of a session in which no prompt has been acknowledged, or nil.
func (c *chat) draft() *protocol.Options {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.acknowledged) > 0 {
		return nil
	}
	return &protocol.Options{}
}

func (c *chat) expect(answer string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.answers[firstWord(answer)] = answer
}

func (c *chat) acknowledge(prompt string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.acknowledged = append(c.acknowledged, prompt)
}

// read takes what a screen shows, at every update. An answer with a gap or a repeat is remembered as a failure.
func (c *chat) read(items []protocol.Item) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, item := range items {
		tag := firstWord(item.Text)
		switch whole, scripted := c.answers[tag]; {
		case !scripted || item.Kind != protocol.KindAssistant:
		case !strings.HasPrefix(whole, item.Text):
			c.garbled = fmt.Errorf("a viewer was shown words that the model never said in that order: %q", item.Text)
		case len(item.Text) > len(c.seen[tag]):
			c.seen[tag] = item.Text
		}
	}
}

func (c *chat) forgetWords() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.seen)
}

// holds checks a log against all that the user was promised and shown.
func (c *chat) holds(log []protocol.Item) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.garbled != nil {
		return c.garbled
	}
	if err := ranOnce(c.acknowledged, log); err != nil {
		return err
	}
	return keepsWords(slices.Collect(maps.Values(c.seen)), log)
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}
