package main

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/e2e/fakehub"
)

const (
	mainModel = "scripted-demo"

	label = "*This is the demo's scripted model. It is not an AI, and it answers every prompt from a script.*\n\n"
	menu  = "\n\nTry **question**, **long answer** or **rate limit** next, or change **Ask** below to Plan, Autopilot or Fleet. " +
		"Any other prompt repeats the tour."

	bug = "  const tax = Math.floor(net * taxRate);"
	fix = "  const tax = Math.round(net * taxRate);"

	summary = "## Fixed\n\nTax was rounded **down**, so some invoices came out a cent short.\n\n" +
		"```js\nexport function total(lines, taxRate) {\n" +
		"  const net = lines.reduce((sum, line) => sum + line.cents * line.quantity, 0);\n" +
		fix + "\n  return net + tax;\n}\n```\n\n" +
		"| Net | Tax at 20% | Before | Now |\n|--:|--:|--:|--:|\n| 19.99 | 3.998 | 23.98 | 23.99 |\n| 10.00 | 2.000 | 12.00 | 12.00 |\n\n" +
		"- Both tests pass.\n- Only `src/total.js` changed."
)

type (
	steps     = []fakehub.Step
	arguments = map[string]any
)

// wrapping is what the runtime adds around a prompt, in which a keyword must not be found.
var wrapping = regexp.MustCompile(`(?s)<\w+>.*?</\w+>`)

// model answers ordinary prompts. Its tools name the sample project in full, so that they never touch another
// folder that a session was started in.
type model struct {
	project string
	hub     *fakehub.Hub
}

func (m *model) improvise(prompt string, results []string) steps {
	request := m.request(prompt)
	prompt = strings.TrimSpace(strings.ToLower(wrapping.ReplaceAllString(prompt, "")))
	switch {
	case prompt == "": // It was all wrapping: the runtime's word that a sub-agent has ended.
		return say("An agent has reported back.")
	case strings.HasPrefix(prompt, scoutMark):
		return m.scout(strings.TrimPrefix(prompt, scoutMark))
	case strings.HasPrefix(prompt, fleetMark):
		return fleet()
	case strings.HasPrefix(prompt, planMark):
		return m.plan(request, results)
	case offers(request, "task_complete"):
		return m.tour(results, true)
	case strings.Contains(prompt, "question"):
		return question(results)
	case strings.Contains(prompt, "rate limit"):
		return steps{{Verb: "fail", Arg: "429"}}
	case strings.Contains(prompt, "long answer"):
		return say(label + strings.Repeat("This answer goes on for a while. Reload the page, open it in a second tab, "+
			"queue a follow-up or press **Stop**: the run belongs to the session, so nothing is lost.\n\n", 60))
	default:
		return m.tour(results, false)
	}
}

// tour fixes the sample bug. On autopilot, its last words have to go through the tool that ends the task.
func (m *model) tour(results []string, autopilot bool) steps {
	file, cd := filepath.Join(m.project, "src", "total.js"), "cd '"+m.project+"' && "
	const test = "node --test --test-reporter=spec"
	ending := "The tests did not pass, so a step must have been denied. A real model would try another way."
	if slices.ContainsFunc(results, func(result string) bool { return strings.Contains(result, "fail 0") }) {
		ending = summary
	}
	end := say(ending + menu)
	if autopilot {
		end = tool("task_complete", arguments{"summary": ending + menu})
	}
	return slices.Concat(
		typed("think", "The sample project has a failing test. I will run it to see the failure, read the code, "+
			"make the smallest change that fixes it, and run it again."),
		say(label+"Here is a tour. First I'll put the sample bug in place and run the tests."),
		tool("bash", arguments{"command": cd + "git restore src && " + test, "description": "Run the tests"}),
		say("The rounding test expects one cent more. Let me read the code."),
		tool("view", arguments{"path": file}),
		typed("think", "1999 × 0.2 is 399.8. Math.floor makes that 399, and the nearest cent is 400."),
		say("`Math.floor` drops the fraction of a cent. It should round."),
		tool("edit", arguments{"path": file, "old_str": bug, "new_str": fix}),
		tool("bash", arguments{"command": cd + test, "description": "Run the tests again"}),
		end,
	)
}

func say(text string) steps { return typed("say", text) }

// typed sends text a word at a time, at about a real model's pace.
func typed(verb, text string) steps {
	var all steps
	for word := range strings.SplitAfterSeq(text, " ") {
		all = append(all, fakehub.Step{Verb: verb, Arg: word}, fakehub.Step{Verb: "sleep", Arg: "20"})
	}
	return all
}

func tool(name string, args arguments) steps {
	text, _ := json.Marshal(args) // they are strings and lists of strings
	return steps{{Verb: "tool", Arg: name + " " + string(text)}}
}
