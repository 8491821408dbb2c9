package live

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// queue holds the prompts that were acknowledged and have not become items.
// The runtime has a queue too, but that one dies with its process.
type queue struct {
	waiting []queued
	// started holds those that have become items, until the log is known to have them.
	started []queued
	// halted is set by a stop, a failure or a crash. The user decides when the queue moves again.
	halted bool
	// recovered is set while the queue is halted because its process died.
	recovered bool
	// done holds the ids of the prompts that have left the queue, since the log lags and omits withdrawn ones.
	done map[string]bool
	// ran holds the newest ids that the log will never have: it leaves out a fleet's, and all on the Copilot CLI.
	ran []string
}

type queued struct {
	protocol.Prompt
	// Sent is when it was handed to the runtime. Until then it cannot be in the log.
	Sent int64 `json:"sent,omitempty"`
}

func (q *queue) moving() bool { return len(q.waiting) > 0 && !q.halted }

func (q *queue) index(id string) int {
	return slices.IndexFunc(q.waiting, func(p queued) bool { return p.ID == id })
}

func (q *queue) start(id string) {
	if at := q.index(id); at >= 0 {
		q.started = append(q.started, q.waiting[at])
	}
	q.finish(id)
}

func (q *queue) finish(id string) {
	if at := q.index(id); at >= 0 {
		q.waiting = slices.Delete(q.waiting, at, at+1)
	}
	if q.done == nil {
		q.done = map[string]bool{}
	}
	q.done[id] = true
	q.recovered = q.recovered && len(q.waiting) > 0
}

// remember adds to ran, which has room for all that one device can have sent without hearing back.
func (q *queue) remember(id string) {
	if q.finish(id); !slices.Contains(q.ran, id) {
		q.ran = append(q.ran[max(0, len(q.ran)+1-2*protocol.MaxQueuedPrompts):], id)
	}
}

var promptID = regexp.MustCompile(`^[A-Za-z0-9._-]{1,64}$`)

// Prompt queues a prompt. When it returns nil, the prompt is on disk and will run once, however often it is sent.
func (s *Session) Prompt(prompt protocol.Prompt) error {
	switch length := utf8.RuneCountInString(prompt.Text); {
	case !promptID.MatchString(prompt.ID):
		return protocol.Errorf(protocol.CodeInvalid, "A prompt needs an id of up to 64 letters, digits, dots, dashes or underscores.")
	case strings.TrimSpace(prompt.Text) == "" && len(prompt.Attachments) == 0:
		return protocol.Errorf(protocol.CodeInvalid, "The message is empty.")
	case length > protocol.MaxPromptChars:
		return protocol.Errorf(protocol.CodeLimit, "The message has %d characters, and the limit is 10,000.", length)
	}
	if err := checkAttachments(prompt); err != nil {
		return err
	}
	if logged, err := s.logHas(prompt.ID); err != nil || logged {
		return err
	}
	if err := s.keepUploads(prompt); err != nil {
		return err
	}

	defer s.syncJournal()
	s.mu.Lock()
	defer s.unlock()
	if s.queue.done[prompt.ID] {
		return nil
	}
	if s.queue.index(prompt.ID) < 0 {
		if err := s.enqueue(prompt, len(s.queue.waiting)); err != nil {
			return err
		}
	}
	for _, a := range uploadsOf(prompt) {
		s.shelf().Drop(a)
	}
	s.proceed()
	return nil
}

func (s *Session) logHas(prompt string) (logged bool, err error) {
	err = s.readLog(func(log transcript.Log) (err error) {
		logged, err = log.HasPrompt(prompt)
		return err
	})
	return logged, err
}

func (s *Session) enqueue(prompt protocol.Prompt, at int) error {
	if err := s.refuseIfHeld(); err != nil {
		return err
	}
	if at >= protocol.MaxQueuedPrompts {
		return protocol.Errorf(protocol.CodeLimit, "%d messages are waiting already, which is the limit.", protocol.MaxQueuedPrompts)
	}
	if err := s.keepContext(); err != nil {
		return err
	}
	return s.setQueue(slices.Insert(slices.Clone(s.queue.waiting), at, queued{Prompt: prompt}))
}

// setQueue changes the queue on disk first, and in memory only if that worked.
func (s *Session) setQueue(waiting []queued) error {
	if err := s.journal.saveQueue(slices.Concat(s.queue.started, waiting), s.wanted()); err != nil {
		return fmt.Errorf("saving the queue of session %s: %w", s.id, err)
	}
	s.queue.waiting = waiting
	return nil
}

// markSent notes that the next prompt is about to go to the runtime.
func (s *Session) markSent() error {
	s.queue.waiting[0].Sent = time.Now().UnixMilli()
	return s.setQueue(s.queue.waiting)
}

// Unqueue withdraws a prompt that has not started.
func (s *Session) Unqueue(id string) error {
	defer s.syncJournal()
	s.mu.Lock()
	defer s.unlock()
	at := s.queue.index(id)
	if at < 0 || s.run != nil && s.run.sending == id {
		return protocol.Errorf(protocol.CodeConflict, "That message has already been sent.")
	}
	if err := s.setQueue(slices.Delete(slices.Clone(s.queue.waiting), at, at+1)); err != nil {
		return err
	}
	s.queue.finish(id)
	if len(s.queue.waiting) == 0 {
		s.problem = nil
	}
	if s.isDraft() {
		s.pool.Inbox.Remove(s.id)
		return s.journal.rewrite(journalled{})
	}
	return nil
}

// Stop ends the turn and halts the queue.
func (s *Session) Stop() error {
	s.mu.Lock()
	defer s.unlock()
	if err := s.refuseIfHeld(); err != nil {
		return err
	}
	s.queue.halted = true
	if s.run != nil && s.run.active() {
		s.run.stopAsked = time.Now()
	}
	s.wake.Send()
	return nil
}

// Continue takes up an interrupted turn, and sets the queue moving. A second tap does nothing.
func (s *Session) Continue() error {
	const text = "Continue where you left off."
	s.mu.Lock()
	defer s.unlock()
	asked := len(s.queue.waiting) > 0 && s.queue.waiting[0].Text == text
	if s.status() == protocol.StatusInterrupted && !s.reducer.Progress().Over() && !asked {
		if err := s.enqueue(protocol.Prompt{ID: rand.Text(), Text: text}, 0); err != nil {
			return err
		}
	}
	s.proceed()
	return nil
}

func (s *Session) proceed() {
	s.queue.halted, s.queue.recovered, s.problem = false, false, nil
	s.wake.Send()
}

func (s *Session) refuseIfHeld() error {
	if s.heldBy == "" {
		return nil
	}
	return protocol.Errorf(protocol.CodeConflict, "This session is open in %s. Close it there first.", s.heldBy)
}
