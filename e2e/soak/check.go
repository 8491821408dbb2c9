//go:build linux

package soak

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

func itemsOf(log []byte) []protocol.Item {
	var reducer transcript.Reducer
	for record, err := range transcript.Scan(bytes.NewReader(log), 0) {
		if err != nil {
			panic(err) // Reading from memory cannot fail.
		}
		reducer.Apply(record.Event)
	}
	reducer.Interrupt()
	return reducer.Items()
}

// sameTranscript compares what is shown with a log. A page that does not start at the start is the log's end.
func sameTranscript(shown protocol.Page, log []protocol.Item) error {
	if shown.Before != "" && len(shown.Items) > 0 {
		log = log[max(0, len(log)-len(shown.Items)):]
	}
	got, want := lines(shown.Items), lines(log)
	if slices.Equal(got, want) {
		return nil
	}
	for len(got) > 0 && len(want) > 0 && got[0] == want[0] {
		got, want = got[1:], want[1:]
	}
	return fmt.Errorf("it goes on with\n  %s\nand the worker's log with\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
}

func lines(items []protocol.Item) []string {
	all := make([]string, len(items))
	for i, item := range items {
		// The log does not say whether the model had finished thinking when its answer was cut short, nor what
		// a command had printed when it was.
		if item.Kind == protocol.KindReasoning {
			item.Status = ""
		} else if item.Kind == protocol.KindTool && item.Status == protocol.ItemInterrupted {
			item.Text = ""
		}
		all[i] = fmt.Sprintf("%s %s %s %q", item.Kind, item.Status, item.PromptID, item.Text)
	}
	return all
}

// countingCommand prints how often it has been run for a prompt, which shows a run that the log has lost.
func countingCommand(prompt string) string {
	return fmt.Sprintf("echo %[1]s >> ran; sleep 0.1; echo runs=$(grep -cx %[1]s ran)", prompt)
}

// ranOnce checks that the acknowledged prompts ran in their order, and that no prompt or command ran twice.
func ranOnce(acknowledged []string, log []protocol.Item) error {
	var ran []string
	for _, item := range log {
		switch {
		case item.Kind == protocol.KindTool && strings.HasPrefix(item.Text, "runs=") && strings.TrimSpace(item.Text) != "runs=1":
			return fmt.Errorf("the command %q ran twice: %s", item.Tool.Command, item.Text)
		case item.PromptID == "":
		case slices.Contains(ran, item.PromptID):
			return fmt.Errorf("the prompt %s ran twice", item.PromptID)
		default:
			ran = append(ran, item.PromptID)
		}
	}
	for _, prompt := range acknowledged {
		at := slices.Index(ran, prompt)
		if at < 0 {
			return fmt.Errorf("the acknowledged prompt %s is lost, or ran out of its order", prompt)
		}
		ran = ran[at:]
	}
	return nil
}

// keepsWords checks that no text that someone has read was taken back.
func keepsWords(seen []string, log []protocol.Item) error {
	for _, text := range seen {
		if !slices.ContainsFunc(log, func(item protocol.Item) bool { return strings.HasPrefix(item.Text, text) }) {
			return fmt.Errorf("the log has lost words that were shown: %q", text)
		}
	}
	return nil
}

// oneWriter checks that a log is one chain. Two runtimes would each go on from the same event.
func oneWriter(log []byte) error {
	children := map[string]string{}
	for line := range bytes.Lines(log) {
		event := gjson.GetManyBytes(line, "parentId", "id", "type")
		// A crash may tear a line, and one runtime hangs its records of usage beside the chain.
		if !gjson.ValidBytes(line) || !slices.Contains([]string{"session.start", "session.resume", "user.message", "assistant.turn_start", "assistant.message"}, event[2].Str) {
			continue
		}
		parent, id := event[0].Str, event[1].Str
		// After a write that a full disk cut short, one runtime writes the same events again.
		if other, taken := children[parent]; taken && other != id {
			return fmt.Errorf("two writers: the events %s and %s both follow %q", other, id, parent)
		}
		children[parent] = id
	}
	return nil
}
