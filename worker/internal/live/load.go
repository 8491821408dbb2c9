package live

import (
	"errors"
	"slices"

	"github.com/hangar-project/hangar/internal/home"
	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// load reads the session afresh: the end of its log, then what the journal adds to that.
// After a crash the queue waits for the user, who may not want it to run on a half-finished turn.
func (s *Session) load(crashed bool) error {
	s.journal.close()
	s.reducer, s.start, s.heldBy = &transcript.Reducer{}, transcript.Place{}, ""
	s.disk = disk{existed: s.disk.existed}
	s.feed.restart()
	folder, err := s.pool.Box.Copilot.Open(s.id)
	if errors.Is(err, home.ErrNotFound) {
		s.reducer.OnChange, s.queue.waiting, s.loaded = s.onChange, nil, true
		return nil
	}
	if err != nil {
		return err
	}
	defer folder.Close()
	if !s.loaded {
		s.outwaitLeavers(folder)
	}
	s.disk.existed = s.disk.existed || !s.loaded
	s.loaded = false
	if s.heldBy, err = s.holder(folder); err != nil {
		return err
	}
	log, err := folder.OpenLog()
	if err != nil {
		return err
	}
	defer log.Close()
	records, start, err := log.Tail(pageItems)
	if err != nil {
		return err
	}
	s.start, s.disk.log = start, log.Info
	for _, record := range records {
		s.apply(record.Event)
		s.disk.offset = record.End
	}
	if s.heldBy == "" {
		s.reducer.Interrupt()
		if err := s.recover(folder, log.Log, crashed); err != nil {
			return err
		}
	}
	if err := s.readContext(folder); err != nil {
		return err
	}
	s.readFacts(folder)
	s.reducer.OnChange, s.loaded = s.onChange, true
	return nil
}

func (s *Session) recover(folder *home.Session, log transcript.Log, crashed bool) error {
	journal, err := s.journal.read(folder)
	if err != nil {
		return err
	}
	for _, id := range journal.ran {
		s.queue.remember(id)
	}
	var waiting []queued
	for _, prompt := range journal.queue {
		logged, err := log.HasPrompt(prompt.ID)
		if err != nil {
			return err
		}
		same := func(item protocol.Item) bool { return transcript.IsPrompt(item, prompt.Prompt, prompt.Sent) }
		if !logged && prompt.Sent != 0 && slices.ContainsFunc(s.reducer.Items(), same) {
			s.queue.remember(prompt.ID)
		}
		if logged || slices.Contains(s.queue.ran, prompt.ID) {
			s.queue.finish(prompt.ID)
			continue
		}
		delete(s.queue.done, prompt.ID)
		waiting = append(waiting, queued{Prompt: prompt.Prompt})
		// One that this process did not queue was left by a process that died.
		crashed = crashed || s.queue.index(prompt.ID) < 0
	}
	s.queue.waiting, s.queue.started = waiting, nil
	for _, item := range journal.streamed {
		s.reducer.Restore(item)
	}
	if len(s.queue.waiting)+len(s.reducer.Unlogged()) == 0 && (len(journal.queue)+len(journal.streamed) > 0 || len(journal.ran) == 0) {
		_ = s.journal.rewrite(journalled{ran: s.queue.ran}) // One that stays says the same.
	}
	if len(s.queue.waiting) > 0 && crashed {
		s.queue.halted, s.queue.recovered = true, true
		// The agent can write to the journal, so the mode is not taken from it.
		journal.options.Mode = ""
		if s.disk.log != nil {
			journal.options.Cwd = "" // It may be another machine's.
		}
		s.chosen = overlay(journal.options, s.chosen)
	}
	return nil
}
