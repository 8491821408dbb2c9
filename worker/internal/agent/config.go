package agent

import (
	"cmp"
	"context"
	"reflect"

	copilot "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// Spec says which session to open, and who hears from it.
type Spec struct {
	ID string
	// Resume is set for a session that has a log. If it cannot be resumed, nothing is opened in its place.
	Resume bool
	// Options.Cwd must exist: the runtime would silently use its own directory.
	Options protocol.Options
	// NextModel is the model that the next prompt wants, which a resumed session switches to.
	NextModel string
	// Moved is set when the folder of a session without a log names another directory.
	Moved bool
	// Context is added to the system message.
	Context string
	// OnEvent gets the session's events, one at a time and in order.
	OnEvent func(transcript.Event)
	// Ask blocks until a request is decided or the context ends.
	Ask      func(context.Context, Request) Verdict
	Question Question
}

// sessionConfig is the one place that configures a session, new or resumed.
func (r *Runtime) sessionConfig(spec Spec, token string) *copilot.SessionConfig {
	c := &copilot.SessionConfig{
		SessionID:                spec.ID,
		ClientName:               "hangar",
		GitHubToken:              token,
		WorkingDirectory:         spec.Options.Cwd,
		Model:                    spec.Options.Model,
		ReasoningEffort:          spec.Options.Effort,
		Streaming:                new(true),
		EnableConfigDiscovery:    new(true),
		EnableFileChangeTracking: new(true),
		PermissionMode:           rpc.PermissionModeManual,
	}
	if !spec.Resume {
		c.Model = cmp.Or(c.Model, r.options.Model)
	}
	if provider := r.options.Provider; provider != nil {
		c.Provider, c.Model = providerConfig(provider), r.providerModel()
	}
	if spec.Context != "" {
		c.SystemMessage = &copilot.SystemMessageConfig{Mode: "append", Content: spec.Context}
	}
	return c
}

// resumeConfig copies every field that the SDK's two configurations share. Listing them by hand would let
// a resumed session miss one that is added later, such as a handler that asks before a tool runs.
func resumeConfig(c *copilot.SessionConfig) *copilot.ResumeSessionConfig {
	resume := &copilot.ResumeSessionConfig{ContinuePendingWork: new(false)}
	from := reflect.ValueOf(c).Elem()
	for field, to := range reflect.ValueOf(resume).Elem().Fields() {
		if value := from.FieldByName(field.Name); field.IsExported() && value.IsValid() {
			to.Set(value)
		}
	}
	return resume
}
