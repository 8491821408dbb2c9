package transcript

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/hangar-project/hangar/internal/protocol"
)

// shellTrailer is what the runtime appends to a command's output for the model's sake.
var shellTrailer = regexp.MustCompile(`^<(shellId: \S+ completed|exited) with exit code -?\d+>$`)

func (r *Reducer) applyTool(e Event) {
	id := e.Str("toolCallId")
	if e.Type == "tool.execution_start" {
		r.put(e, protocol.Item{ID: cmp.Or(id, e.ID), Kind: protocol.KindTool, Status: protocol.ItemRunning, Tool: r.describeCall(e)})
		return
	}
	target := r.byID[id]
	if target == nil || target.item.Tool == nil {
		return
	}
	switch e.Type {
	case "tool.execution_partial_result":
		r.applyOutput(target, e.Str("partialOutput"))
	case "permission.completed":
		if strings.HasPrefix(e.Str("result.kind"), "denied") {
			r.settle(target, protocol.ItemDenied)
		}
	case "tool.execution_complete":
		item := r.completed(target.item, e)
		if target.delegated {
			item.Status = protocol.ItemRunning
		}
		r.replace(target, item)
	}
}

func (r *Reducer) describeCall(e Event) *protocol.Tool {
	arguments := e.Data.Get("arguments")
	tool := &protocol.Tool{
		Name:    strings.Clone(e.Str("toolName")),
		Title:   strings.Clone(cmp.Or(arguments.Get("description").Str, arguments.Get("question").Str, e.Str("toolTitle"))),
		Command: strings.Clone(arguments.Get("command").Str),
		Path:    strings.Clone(arguments.Get("path").Str),
	}
	if tool.Command == "" && tool.Path == "" || arguments.Get("pattern").Exists() {
		tool.Arguments = r.clip(tool, cmp.Or(arguments.Str, arguments.Raw), 0)
	}
	return tool
}

// applyOutput takes all the output so far of a tool that is running.
func (r *Reducer) applyOutput(target *entry, output string) {
	item := target.item
	if item.Status != protocol.ItemRunning {
		return
	}
	if more, ok := strings.CutPrefix(output, item.Text); ok && len(output) <= protocol.MaxOutputBytes {
		r.add(target, more)
		return
	}
	tool := *item.Tool
	item.Text, item.Tool = r.clip(&tool, output, 0), &tool
	r.replace(target, item)
}

func (r *Reducer) completed(item protocol.Item, e Event) protocol.Item {
	if short, omitted := shorten(e.Data.Raw, r.outputLimit()); omitted != nil {
		e.Data, e.omitted = gjson.Parse(short), omitted
	}
	tool, result := *item.Tool, e.Data.Get("result")
	output := result.Get("content").Str
	omitted := e.omitted[output]
	if tool.Command == "" && e.Data.Get("toolTelemetry.metrics.linesAdded").Exists() || e.Data.Get("fileEdits").Exists() {
		detail := result.Get("detailedContent").Str
		if diff := strings.TrimLeft(detail, "\n"); strings.HasPrefix(diff, "diff --git ") {
			tool.Diff = r.clip(&tool, diff, e.omitted[detail])
		}
	}
	if at := strings.LastIndexByte(output, '<'); at >= 0 && shellTrailer.MatchString(output[at:]) {
		output = output[:at]
	}
	if code := e.Data.Get("shellExecution.exitCode"); code.Exists() {
		tool.ExitCode = new(int(code.Int()))
	}
	failed := !e.Data.Get("success").Bool()
	if failed {
		if message := e.Str("error.message"); message != "" {
			output, omitted = message, e.omitted[message]
		}
	}
	switch {
	case item.Status == protocol.ItemDenied:
	case failed || tool.ExitCode != nil && *tool.ExitCode != 0:
		item.Status = protocol.ItemFailed
	default:
		item.Status = protocol.ItemDone
	}
	item.Text, item.Tool = r.clip(&tool, output, omitted), &tool
	return item
}
