package agent

import (
	"cmp"
	"context"
	"strings"

	copilot "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"

	"github.com/hangar-project/hangar/internal/protocol"
)

// Request is the agent asking for permission.
type Request struct {
	Approval protocol.Approval
	// Scope is the same for requests that one "allow for this session" covers. Empty covers nothing.
	Scope string
	// NeedsPerson is set when policy or a way out of the sandbox rules out any automatic answer.
	NeedsPerson bool
}

// Verdict decides a Request. The zero value denies it.
type Verdict struct {
	Allowed bool
	// Reason tells the agent why it was denied, so that it can go another way.
	Reason string
}

func permissionHandler(ctx context.Context, ask func(context.Context, Request) Verdict) copilot.PermissionHandlerFunc {
	return func(request copilot.PermissionRequest, _ copilot.PermissionInvocation) (rpc.PermissionDecision, error) {
		verdict := ask(ctx, describe(request))
		switch {
		case verdict.Allowed:
			return &rpc.PermissionDecisionApproveOnce{}, nil
		case verdict.Reason != "":
			return &rpc.PermissionDecisionReject{Feedback: &verdict.Reason}, nil
		default:
			return &rpc.PermissionDecisionReject{}, nil
		}
	}
}

func describe(request copilot.PermissionRequest) Request {
	data := asJSON(request)
	field := func(path string) string { return data.Get(path).Str }
	approval := protocol.Approval{Kind: field("kind"), Item: field("toolCallId"), Title: field("intention"), Warning: field("warning")}
	var subject string
	switch approval.Kind {
	case "shell":
		approval.Command, approval.Grant = field("fullCommandText"), "this command"
		subject = field("resolvedWorkingDirectory") + "\x00" + approval.Command
	case "write":
		approval.Path, approval.Diff, approval.Grant = field("fileName"), strings.TrimLeft(field("diff"), "\n"), "edits to this file"
		subject = cmp.Or(field("resolvedPath"), approval.Path)
	case "read":
		approval.Path, approval.Grant = field("path"), "reading this path"
		subject = cmp.Or(field("resolvedPath"), approval.Path)
	case "url":
		approval.Detail, approval.Grant = field("url"), "this address"
		subject = approval.Detail
	case "mcp", "custom-tool":
		subject = strings.TrimPrefix(field("serverName")+"/"+field("toolName"), "/")
		approval.Title, approval.Detail, approval.Grant = "Use "+subject, data.Get("args|@pretty").Raw, "this tool"
	default:
		approval.Detail = data.Get("@pretty").Raw
	}
	approval.Title = cmp.Or(approval.Title, "The agent asks for permission")
	if resolved := field("resolvedPath"); resolved != "" && resolved != approval.Path {
		approval.Warning = strings.TrimSpace(approval.Warning + " This path leads to " + resolved + ".")
	}

	escapes := data.Get("requestSandboxBypass").Bool()
	if escapes {
		approval.Warning = strings.TrimSpace(approval.Warning + " This runs outside the sandbox. " + field("requestSandboxBypassReason"))
	}
	described := Request{Approval: approval, NeedsPerson: escapes || request.RequiresManagedApproval()}
	if subject == "" || described.NeedsPerson {
		described.Approval.Grant = ""
	} else {
		described.Scope = approval.Kind + "\x00" + subject
	}
	return described
}
