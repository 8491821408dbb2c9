package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	copilot "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"
	"github.com/tidwall/gjson"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// WriteFailed is the type given to the runtime's error that it could not write its log. That is no part of the
// conversation: the turn goes on, and the runtime writes again later.
const WriteFailed = "hangar.write_failed"

// Session is a session that the runtime has loaded and holds.
type Session struct {
	sdk     *copilot.Session
	process *process
	// stopAsking ends the requests that wait for a verdict.
	stopAsking context.CancelFunc
	// sent is the id of the prompt whose event is yet to come.
	sent atomic.Pointer[string]
	// revision is that of the Setup which it was opened with, and ownModel is set if that was for one of its models.
	revision int
	ownModel bool
	servers  servers
}

// Open creates or resumes a session.
func (r *Runtime) Open(ctx context.Context, spec Spec) (*Session, error) {
	p, token, err := r.signedInOrOwn(ctx, &spec)
	if err != nil {
		return nil, err
	}
	asking, stopAsking := context.WithCancel(context.WithoutCancel(ctx))
	s := &Session{process: p, stopAsking: stopAsking}
	config, failure := r.sessionConfig(spec, token), "The session could not be started: %s"
	config.OnPermissionRequest, config.OnEvent = permissionHandler(asking, spec.Ask), s.eventHandler(spec.OnEvent)
	s.handleQuestions(asking, config, spec.Question)
	finish, err := r.equip(ctx, s, config, spec)
	if err != nil {
		s.Close()
		return nil, explain("Your settings could not be applied: %s", err)
	}
	r.followToken(config)
	if spec.Resume {
		failure = "This session could not be resumed, and is unchanged: %s"
		if s.sdk, err = p.client.ResumeSession(ctx, spec.ID, resumeConfig(config)); err == nil {
			err = s.askAgain(ctx)
		}
	} else if s.sdk, err = p.client.CreateSession(ctx, config); err == nil && spec.Moved {
		err = s.recordDirectory(ctx, spec.Options.Cwd)
	}
	if err == nil {
		// As in the CLI, reading needs no approval. Paths outside the working directory still do.
		_, err = s.sdk.RPC.Permissions.Configure(ctx, &rpc.PermissionsConfigureParams{ApproveAllReadPermissionRequests: new(true)})
	}
	if err == nil {
		err = finish()
	}
	if err == nil {
		return s, nil
	}
	s.Close()
	return nil, explain(failure, err)
}

// explain puts one of the SDK's errors into a sentence for the user.
func explain(format string, err error) error {
	if refused := refusal(err); refused != nil {
		return refused
	}
	if cause, ok := errors.AsType[*copilot.RPCError](err); ok {
		err = errors.New(cause.Message)
	}
	return protocol.Errorf(protocol.CodeUnavailable, format, err)
}

// askAgain undoes the permissions that a resumed session brings back from its log. The Copilot CLI ignores
// the mode in the configuration, and would run a once allow-all session's tools unasked.
func (s *Session) askAgain(ctx context.Context) error {
	permissions := s.sdk.RPC.Permissions
	result, err := permissions.SetMode(ctx, &rpc.PermissionsSetModeRequest{Mode: rpc.PermissionModeManual})
	if err == nil && result.Mode != rpc.PermissionModeManual {
		err = fmt.Errorf("the runtime stayed in mode %s", result.Mode)
	}
	if err == nil {
		_, err = permissions.ResetSessionApprovals(ctx, &rpc.PermissionsResetSessionApprovalsRequest{})
	}
	if err != nil {
		return fmt.Errorf("approvals could not be turned on: %v", err) //nolint:errorlint // Open would show only a wrapped RPCError.
	}
	return nil
}

// recordDirectory corrects workspace.yaml, which the runtime does on a resume but not on a create.
func (s *Session) recordDirectory(ctx context.Context, cwd string) error {
	place, err := s.sdk.RPC.Metadata.GetWorkingDirectoryContext(ctx, &rpc.SessionMetadataGetWorkingDirectoryContextRequest{Cwd: cwd})
	if err != nil {
		// The Copilot CLI cannot look the repository up.
		place = &rpc.SessionMetadataGetWorkingDirectoryContextResult{Cwd: cwd}
	}
	_, err = s.sdk.RPC.Workspaces.UpdateMetadata(ctx, &rpc.WorkspacesUpdateMetadataRequest{Context: place})
	return err
}

// Died is closed when the runtime's process has ended.
func (s *Session) Died() <-chan struct{} { return s.process.ended }

// Send starts a turn. The prompt's id comes back in its user.message event.
func (s *Session) Send(ctx context.Context, prompt protocol.Prompt, attachments []Attachment, mode protocol.Mode) error {
	// The mode decides which tools the model gets, and a resumed session has the one in its log.
	if _, err := s.sdk.RPC.Mode.Set(ctx, &rpc.ModeSetRequest{Mode: rpc.SessionMode(agentMode(mode))}); err != nil {
		return err
	}
	s.sent.Store(&prompt.ID)
	s.limitServerWait()
	s.awaitSignIns(ctx)
	if mode == protocol.ModeFleet {
		_, err := s.sdk.RPC.Fleet.Start(ctx, &rpc.FleetStartRequest{Prompt: &prompt.Text, Attachments: sdkAttachments(attachments)})
		return err
	}
	_, err := s.sdk.Send(ctx, copilot.MessageOptions{
		Prompt: prompt.Text, Attachments: sdkAttachments(attachments), ClientTurnID: &prompt.ID, AgentMode: agentMode(mode),
	})
	return err
}

func agentMode(mode protocol.Mode) copilot.AgentMode {
	if mode == protocol.ModePlan || mode == protocol.ModeAutopilot {
		return copilot.AgentMode(mode)
	}
	return copilot.AgentModeInteractive
}

// Abort ends the turn.
func (s *Session) Abort(ctx context.Context) error { return s.sdk.Abort(ctx) }

// SetModel changes the model, its reasoning effort, or both, from the next request on.
func (s *Session) SetModel(ctx context.Context, model, effort string) error {
	if model == "" {
		_, err := s.sdk.RPC.Model.SetReasoningEffort(ctx, &rpc.ModelSetReasoningEffortRequest{ReasoningEffort: effort})
		return err
	}
	options := &copilot.SetModelOptions{}
	if effort != "" {
		options.ReasoningEffort = &effort
	}
	return s.sdk.SetModel(ctx, model, options)
}

// Rename gives the session the user's own name.
func (s *Session) Rename(ctx context.Context, name string) error {
	if _, err := s.sdk.RPC.Name.Set(ctx, &rpc.NameSetRequest{Name: name}); err != nil {
		return explain("The session cannot take that name until its turn ends: %s", err)
	}
	return nil
}

// Note adds a line to the session's log that the model does not see.
func (s *Session) Note(ctx context.Context, text string) error { return s.sdk.Log(ctx, text, nil) }

// Flush returns when every event so far is in the log.
func (s *Session) Flush(ctx context.Context) error {
	_, err := s.process.client.RPC.Sessions.Save(ctx, &rpc.SessionsSaveRequest{SessionID: s.sdk.SessionID})
	return err
}

// Close lets go of the session, and leaves its files. A turn in progress is interrupted.
func (s *Session) Close() {
	// Only afterwards are waiting requests refused, or the agent would carry on with the refusal.
	defer s.stopAsking()
	if s.sdk != nil && !isClosed(s.Died()) {
		_ = s.sdk.Disconnect() // It fails only if the runtime has gone, which lets go too.
	}
}

func (s *Session) eventHandler(handle func(transcript.Event)) copilot.SessionEventHandler {
	return func(e copilot.SessionEvent) {
		s.servers.observe(e)
		kind := string(e.Type())
		// These repeat other events, in great number or at great length.
		if kind == "assistant.streaming_delta" || kind == "assistant.tool_call_delta" || kind == "tool.shell_output" ||
			kind == "system.message" || strings.HasPrefix(kind, "model.") && kind != "model.call_failure" {
			return
		}
		if failure, ok := e.Data.(*copilot.SessionErrorData); ok && strings.HasPrefix(failure.Message, "Failed to persist session events") {
			kind = WriteFailed
		}
		// The Copilot CLI does not echo a prompt's id as the native runtime does.
		if message, ok := e.Data.(*copilot.UserMessageData); ok && e.AgentID == nil {
			message.ClientTurnID = cmp.Or(message.ClientTurnID, s.sent.Swap(nil))
		}
		event := transcript.Event{Type: kind, ID: e.ID, Timestamp: e.Timestamp.Format(time.RFC3339Nano), Data: asJSON(e.Data)}
		if e.AgentID != nil {
			event.AgentID = *e.AgentID
		}
		handle(event)
	}
}

// asJSON turns one of the SDK's many types back into the JSON that it was decoded from.
func asJSON(value any) gjson.Result {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // What was decoded from JSON can be encoded.
	return gjson.Parse(text.String())
}
