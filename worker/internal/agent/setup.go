package agent

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	copilot "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/setup"
	"github.com/hangar-project/hangar/worker/internal/toolkit"
)

// kit is a user's Setup as it applies to one directory.
type kit struct {
	protocol.Setup
	cwd, root string
	// trusted lets the repository start programs of its own, which the runtime does without asking.
	trusted bool
}

func (r *Runtime) kit(cwd string) kit {
	k := kit{Setup: r.options.Setup(), cwd: cwd, root: toolkit.Root(r.options.Box, cwd)}
	k.trusted = slices.Contains(k.Trusted, k.root)
	return k
}

func (k kit) off(part protocol.Part, id string) bool { return setup.IsOff(k.Setup, part, id) }

func (k kit) allOff(part protocol.Part) (ids []string) {
	for _, off := range k.Off {
		if off.Part == part {
			ids = append(ids, off.ID)
		}
	}
	return ids
}

// Outdated reports whether a session has to be opened again before it runs a prompt with the given model.
func (r *Runtime) Outdated(s *Session, model string) bool {
	current := r.options.Setup()
	return s.revision != current.Revision || r.options.Provider != nil && s.ownModel != isOwnModel(current, model)
}

// equip adds the user's Setup to a session's configuration. It returns what is left to do once the session is open.
func (r *Runtime) equip(ctx context.Context, s *Session, c *copilot.SessionConfig, spec Spec) (finish func() error, err error) {
	k, api := r.kit(spec.Options.Cwd), s.process.client.RPC
	s.revision, s.ownModel = k.Revision, isOwnModel(k.Setup, spec.NextModel)
	c.EnableFileHooks, c.ExcludedTools = &k.trusted, k.allOff(protocol.PartTool)
	if !k.trusted {
		// It starts whatever .github/lsp.json names.
		c.ExcludedTools = append(c.ExcludedTools, "lsp")
	}
	if k.Instructions != "" {
		if c.SystemMessage == nil {
			c.SystemMessage = &copilot.SystemMessageConfig{Mode: "append"}
		}
		c.SystemMessage.Content = strings.TrimSpace(k.Instructions + "\n\n" + c.SystemMessage.Content)
	}
	for _, hook := range k.Webhooks {
		if !k.off(protocol.PartWebhook, hook.Name) {
			c.Tools = append(c.Tools, r.webhookTool(hook))
		}
	}
	r.addProviders(c, k, spec)
	r.addServers(s, c, k)
	// The runtime would otherwise go on starting a server that has left the home's file.
	_, _ = api.MCP.Config().Reload(ctx)
	return func() error {
		s.connectServers()
		return k.withholdInstructions(ctx, s.sdk.RPC)
	}, k.withhold(ctx, api, c)
}

// withhold takes out the skills and agents that are off, and the agents that would run an untrusted program.
func (k kit) withhold(ctx context.Context, api *rpc.ServerRPC, c *copilot.SessionConfig) error {
	if len(k.allOff(protocol.PartSkill)) > 0 {
		skills, _, err := k.skills(ctx, api)
		if err != nil {
			return err
		}
		for _, skill := range skills {
			if k.off(skill.Part, skill.ID) {
				c.DisabledSkills = append(c.DisabledSkills, skill.Name)
			}
		}
	}
	// Listing more than the repository's agents can ask GitHub, which a first prompt should not wait for.
	agents, err := k.agents(ctx, api, len(k.allOff(protocol.PartAgent)) == 0)
	for _, found := range agents {
		if found.Blocked != "" || k.off(found.Part, found.ID) {
			// The runtime has no switch for a custom agent, but one given here takes the place of its namesake.
			c.CustomAgents = append(c.CustomAgents, copilot.CustomAgentConfig{
				Name: found.Name, Description: "Switched off. Do not use it.", Infer: new(false), Tools: []string{},
				Prompt: "Reply only that this agent is switched off in the user's settings.",
			})
		}
	}
	return err
}

// withholdInstructions needs the open session, whose ids for the files are its own.
func (k kit) withholdInstructions(ctx context.Context, api *rpc.SessionRPC) error {
	if len(k.allOff(protocol.PartInstructions)) == 0 {
		return nil
	}
	list, err := api.Instructions.GetSources(ctx)
	if err != nil {
		return err
	}
	var ids []string
	for _, source := range list.Sources {
		if k.off(protocol.PartInstructions, k.pathOf(source)) {
			ids = append(append(ids, source.ID), k.twinIDs(source)...)
		}
	}
	_, err = api.Options.Update(ctx, &rpc.SessionUpdateOptionsParams{DisabledInstructionSources: ids})
	return err
}

var notInID = regexp.MustCompile(`[^a-z0-9]+`)

// twinIDs covers a file in a directory that is in no repository. The runtime reads it a second time, as the
// working directory's, under an id that it does not list.
func (k kit) twinIDs(source rpc.InstructionSource) []string {
	switch {
	case k.cwd != k.root:
		return nil
	case source.ID == "repo-copilot":
		return []string{"cwd-copilot"}
	default:
		return []string{"cwd-model-" + strings.Trim(notInID.ReplaceAllString(strings.ToLower(filepath.Base(k.cwd)+"/"+source.SourcePath), "-"), "-")}
	}
}

func (k kit) pathOf(source rpc.InstructionSource) string {
	if filepath.IsAbs(source.SourcePath) {
		return source.SourcePath
	}
	return filepath.Join(k.root, source.SourcePath)
}

func (r *Runtime) webhookTool(hook protocol.Webhook) copilot.Tool {
	return copilot.Tool{
		Name: hook.Name, Description: hook.Description, Parameters: toolkit.Schema(hook), SkipPermission: hook.SkipApproval,
		// Without this, a name that some version of the runtime uses itself would keep every session from starting.
		OverridesBuiltInTool: true,
		Handler: func(call copilot.ToolInvocation) (copilot.ToolResult, error) {
			arguments, _ := call.Arguments.(map[string]any)
			reply, err := toolkit.Call(call.TraceContext, r.options.Box.Egress, hook, arguments)
			text := strings.TrimSpace(fmt.Sprintf("HTTP %d\n%s", reply.Status, reply.Body))
			switch {
			case err != nil:
				text = err.Error()
			case reply.Status < 300:
				return copilot.ToolResult{ResultType: "success", TextResultForLLM: text}, nil
			}
			return copilot.ToolResult{ResultType: "failure", TextResultForLLM: text, Error: text}, nil
		},
	}
}
