package agent

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"unicode/utf16"

	"github.com/github/copilot-sdk/go/rpc"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Compact replaces the model's view of the conversation with a summary. The log keeps all of it.
func (s *Session) Compact(ctx context.Context) (*protocol.Window, error) {
	result, err := s.sdk.RPC.History.Compact(ctx)
	if err == nil && !result.Success {
		err = errors.New("the model gave no summary")
	}
	if err != nil {
		return nil, explain("The conversation could not be compacted: %s", err)
	}
	if result.ContextWindow == nil {
		return nil, nil
	}
	return &protocol.Window{Used: result.ContextWindow.CurrentTokens, Limit: result.ContextWindow.TokenLimit}, nil
}

// AbortCompaction makes Compact return.
func (s *Session) AbortCompaction(ctx context.Context) error {
	_, err := s.sdk.RPC.History.AbortManualCompaction(ctx)
	return err
}

// Rewind removes a prompt and all that follows it, and with files undoes the agent's edits since.
func (s *Session) Rewind(ctx context.Context, prompt string, files bool) error {
	request := &rpc.HistoryRewindRequest{EventID: prompt, Mode: rpc.HistoryRewindModeConversation}
	if files {
		request.Mode = rpc.HistoryRewindModeConversationAndFiles
	}
	result, err := s.sdk.RPC.History.Rewind(ctx, request)
	switch {
	case err != nil:
		return explain("The session could not be rewound: %s", err)
	case result.Outcome == rpc.HistoryRewindOutcomeFileChangeTrackingDisabled:
		return protocol.Errorf(protocol.CodeConflict, "This session's edits were not tracked, so only the conversation can be rewound.")
	case result.Outcome != rpc.HistoryRewindOutcomeSuccess:
		return protocol.Errorf(protocol.CodeConflict, "The rewind did not finish: %s.", *cmp.Or(result.Error, new(string(result.Outcome))))
	case len(result.SkippedFiles) > 0:
		return protocol.Errorf(protocol.CodeConflict, "The session was rewound, but these files were left as they are: %s", asJSON(result.SkippedFiles).Get("#.path").Raw)
	default:
		return nil
	}
}

// Fork copies a session up to just before a prompt, or all of it, and returns the copy's id.
func (r *Runtime) Fork(ctx context.Context, id, before, title string) (string, error) {
	p, err := r.ready(ctx)
	if err != nil {
		return "", err
	}
	// The runtime refuses a name with a double quote, or of more than 100 UTF-16 units.
	units := utf16.Encode([]rune(strings.ReplaceAll(title, `"`, "'")))
	name := strings.TrimRight(string(utf16.Decode(units[:min(len(units), 80)])), " \uFFFD") + " (fork)"
	request := &rpc.SessionsForkRequest{SessionID: id, Name: &name}
	if before != "" {
		request.ToEventID = &before
	}
	result, err := p.client.RPC.Sessions.Fork(ctx, request)
	if err != nil {
		return "", explain("The session could not be forked: %s", err)
	}
	return result.SessionID, nil
}
