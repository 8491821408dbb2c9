package agent

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	copilot "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"
	"github.com/tidwall/gjson"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Question puts a question to the user, and blocks until there is a reply or the context ends.
type Question func(context.Context, protocol.Question) protocol.Reply

func (s *Session) handleQuestions(ctx context.Context, c *copilot.SessionConfig, ask Question) {
	c.OnUserInputRequest = func(request copilot.UserInputRequest, _ copilot.UserInputInvocation) (copilot.UserInputResponse, error) {
		freeform := request.AllowFreeform == nil || *request.AllowFreeform || len(request.Choices) == 0
		reply := ask(ctx, protocol.Question{Kind: protocol.QuestionText, Text: request.Question, Choices: request.Choices, Freeform: freeform})
		if reply.Declined {
			reply.Text = "The user gave no answer. Use your own judgement."
		}
		return copilot.UserInputResponse{Answer: reply.Text, WasFreeform: !slices.Contains(request.Choices, reply.Text)}, nil
	}
	c.OnExitPlanModeRequest = func(request copilot.ExitPlanModeRequest, _ copilot.ExitPlanModeInvocation) (copilot.ExitPlanModeResult, error) {
		reply := ask(ctx, protocol.Question{Kind: protocol.QuestionPlan, Text: request.Summary})
		if reply.Mode == "" {
			return copilot.ExitPlanModeResult{Feedback: reply.Text}, nil
		}
		var err error
		if reply.Text != "" {
			// The runtime drops the feedback of an approval, so it goes into the running turn instead.
			_, err = s.sdk.Send(ctx, copilot.MessageOptions{Prompt: reply.Text, Mode: "immediate", Source: copilot.MessageSourceSystem})
		}
		return copilot.ExitPlanModeResult{Approved: err == nil, SelectedAction: string(agentMode(reply.Mode))}, err
	}
	c.OnElicitationRequest = func(request copilot.ElicitationContext) (copilot.ElicitationResult, error) {
		question := protocol.Question{
			Kind: protocol.QuestionForm, Text: request.Message, Fields: fieldsOf(request.RequestedSchema),
			Source: *cmp.Or(request.ElicitationSource, new("")), URL: *cmp.Or(request.URL, new("")),
		}
		reply := ask(ctx, question)
		if reply.Declined {
			return copilot.ElicitationResult{Action: rpc.UIElicitationResponseActionDecline}, nil
		}
		content, err := FormValues(question.Fields, reply.Values)
		return copilot.ElicitationResult{Action: rpc.UIElicitationResponseActionAccept, Content: content}, err
	}
}

// fieldsOf reads the flat JSON Schema that MCP allows for a form. The SDK loses the order of the fields,
// so the required ones come first.
func fieldsOf(schema *copilot.ElicitationSchema) []protocol.Field {
	if schema == nil {
		return nil
	}
	var fields []protocol.Field
	for name, property := range asJSON(schema.Properties).ForEach {
		field := protocol.Field{
			Name: name.Str, Title: cmp.Or(property.Get("title").Str, name.Str), Description: property.Get("description").Str,
			Type: cmp.Or(property.Get("type").Str, "string"), Required: slices.Contains(schema.Required, name.Str),
			Choices: append(choicesOf(property), choicesOf(property.Get("items"))...),
		}
		for _, value := range property.Get("default").Array() {
			if value.Type != gjson.False {
				field.Default = append(field.Default, value.String())
			}
		}
		fields = append(fields, field)
	}
	rank := func(f protocol.Field) int { return slices.Index(append(slices.Clone(schema.Required), f.Name), f.Name) }
	slices.SortStableFunc(fields, func(a, b protocol.Field) int { return cmp.Compare(rank(a), rank(b)) })
	return fields
}

func choicesOf(schema gjson.Result) []protocol.Choice {
	var choices []protocol.Choice
	for i, value := range schema.Get("enum").Array() {
		choices = append(choices, protocol.Choice{Value: value.String(), Title: cmp.Or(schema.Get("enumNames."+strconv.Itoa(i)).Str, value.String())})
	}
	for _, option := range append(schema.Get("oneOf").Array(), schema.Get("anyOf").Array()...) {
		value := option.Get("const").String()
		choices = append(choices, protocol.Choice{Value: value, Title: cmp.Or(option.Get("title").Str, value)})
	}
	return choices
}

// FormValues gives a form's values the types of their fields, or says which one is wrong.
func FormValues(fields []protocol.Field, values map[string][]string) (map[string]any, error) {
	content := map[string]any{}
	for _, field := range fields {
		given := slices.DeleteFunc(slices.Clone(values[field.Name]), func(text string) bool { return text == "" })
		offered := func(text string) bool {
			return len(field.Choices) == 0 || slices.ContainsFunc(field.Choices, func(c protocol.Choice) bool { return c.Value == text })
		}
		switch {
		case field.Type == "boolean":
			content[field.Name] = len(given) > 0
		case len(given) == 0 && field.Required:
			return nil, protocol.Errorf(protocol.CodeInvalid, "%s is required.", field.Title)
		case len(given) == 0:
		case slices.ContainsFunc(given, func(text string) bool { return !offered(text) }):
			return nil, protocol.Errorf(protocol.CodeInvalid, "%s must be one of its choices.", field.Title)
		case field.Type == "array":
			content[field.Name] = given
		case field.Type == "number" || field.Type == "integer":
			number := gjson.Parse(given[0])
			if !gjson.Valid(given[0]) || number.Type != gjson.Number || field.Type == "integer" && number.Num != float64(number.Int()) {
				return nil, protocol.Errorf(protocol.CodeInvalid, "%s is %q, which is no %s.", field.Title, given[0], field.Type)
			}
			content[field.Name] = number.Num
		default:
			content[field.Name] = given[0]
		}
	}
	return content, nil
}
