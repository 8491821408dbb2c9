package main

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	// The runtime marks a prompt's mode with these. Autopilot shows only in the tools on offer.
	planMark  = "[[plan]]"
	fleetMark = "you are now in fleet mode"
	// scoutMark starts the prompt of a fleet's sub-agent, and the name of its file follows.
	scoutMark = "scout "

	planText = "# Round tax to the nearest cent\n\n`total` rounds tax down, so some invoices are a cent short.\n\n" +
		"- [ ] Run the tests to see the failure\n- [ ] Round in `src/total.js`\n- [ ] Run the tests again\n"
)

var (
	sessionFolder = regexp.MustCompile(`Session folder: (.*?)\\n`)

	// findings are what each sub-agent of the fleet reports about its file.
	findings = [][2]string{
		{"README.md", "It does not say how tax is rounded. One line would do."},
		{"src/total.js", "Amounts are whole cents throughout, so only the tax needs rounding."},
		{"test/total.test.js", "Two tests, and neither has an invoice with several lines."},
	}
)

// request returns the JSON in which the runtime sent a prompt.
func (m *model) request(prompt string) string {
	requests := m.hub.Requests(prompt)
	return string(requests[len(requests)-1].Body)
}

func offers(request, name string) bool {
	type tool struct{ Function struct{ Name string } }
	var body struct{ Tools []tool }
	_ = json.Unmarshal([]byte(request), &body) // the hub has parsed it already
	return slices.ContainsFunc(body.Tools, func(t tool) bool { return t.Function.Name == name })
}

func question(results []string) steps {
	return slices.Concat(
		say(label+"The agent can stop and ask. Open a new chat now, and the question waits for you in the inbox."),
		tool("ask_user", arguments{
			"question": "How should half a cent of tax be rounded?",
			"choices":  []string{"Up", "To the even cent", "In the customer's favour"},
		}),
		say("The agent was told:\n\n> "+strings.Join(results, "")+menu),
	)
}

// plan offers the same plan until it is approved, and then carries it out.
func (m *model) plan(request string, results []string) steps {
	file := filepath.Join(sessionFolder.FindStringSubmatch(request)[1], "plan.md")
	offer := tool("exit_plan_mode", arguments{"summary": "Round tax to the nearest cent, in three steps."})
	script := slices.Concat(say(label+"I'll write a plan first."), tool("create", arguments{"path": file, "file_text": planText}), offer)
	for at := 1; at < len(results); at++ {
		verdict := strings.ToLower(results[at])
		switch {
		case strings.HasPrefix(verdict, "plan approved"):
			return slices.Concat(script, m.tour(results[at+1:], strings.Contains(verdict, "autopilot")))
		case at == 3:
			return slices.Concat(script, say("The plan stays as it is."+menu))
		}
		script = slices.Concat(script, say("A real model would revise it. Choose **Review and edit** to change it yourself."), offer)
	}
	return script
}

func fleet() steps {
	script := say(label + "Three agents will each review one file.")
	for _, finding := range findings {
		script = append(script, tool("task", arguments{
			"name": "scout", "description": "Review " + finding[0], "prompt": scoutMark + finding[0],
			"agent_type": "explore", "mode": "background", "model": mainModel,
		})...)
	}
	return append(script, say("They work side by side. Each row shows its agent's status and output.")...)
}

func (m *model) scout(file string) steps {
	at := max(0, slices.IndexFunc(findings, func(finding [2]string) bool { return strings.EqualFold(finding[0], file) }))
	pause := slices.Repeat(steps{{Verb: "sleep", Arg: "1500"}}, at+1)
	return slices.Concat(tool("view", arguments{"path": filepath.Join(m.project, findings[at][0])}), pause, say(findings[at][1]))
}
