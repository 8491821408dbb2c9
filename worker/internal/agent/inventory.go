package agent

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/github/copilot-sdk/go/rpc"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/worker/internal/toolkit"
)

const builtIn = "built-in"

// Inventory lists what a session in a directory would find.
func (r *Runtime) Inventory(ctx context.Context, cwd string) (protocol.Inventory, error) {
	p, err := r.running(ctx)
	if err != nil {
		return protocol.Inventory{}, err
	}
	k, api := r.kit(cwd), p.client.RPC
	servers, badServers := r.foundServers(k)
	prompts, badPrompts := toolkit.Prompts(r.options.Box, k.root)
	skills, badSkills, skillsErr := k.skills(ctx, api)
	agents, agentsErr := k.agents(ctx, api, false)
	instructions, instructionsErr := k.instructions(ctx, api)
	tools, toolsErr := builtInTools(ctx, api)
	if err := cmp.Or(skillsErr, agentsErr, instructionsErr, toolsErr); err != nil {
		return protocol.Inventory{}, explain("The runtime could not list what it has: %s", err)
	}

	inventory := protocol.Inventory{Root: k.root, Found: slices.Concat(servers, agents, skills, instructions, tools)}
	for _, prompt := range prompts {
		inventory.Found = append(inventory.Found, foundFile(protocol.PartPrompt, prompt.Name, prompt.Description, prompt.Source, prompt.Path))
	}
	report := func(part protocol.Part, messages []string) {
		for _, message := range messages {
			inventory.Problems = append(inventory.Problems, protocol.Problem{Part: part, Message: message})
		}
	}
	report(protocol.PartServer, badServers)
	report(protocol.PartSkill, badSkills)
	report(protocol.PartPrompt, badPrompts)
	return inventory, nil
}

// PromptFiles returns the prompts of a directory and of the home that are switched on. It needs no process.
func (r *Runtime) PromptFiles(cwd string) []protocol.PromptFile {
	k := r.kit(cwd)
	files, _ := toolkit.Prompts(r.options.Box, k.root)
	return slices.DeleteFunc(files, func(file protocol.PromptFile) bool { return k.off(protocol.PartPrompt, file.Path) })
}

func foundFile(part protocol.Part, name, description, source, path string) protocol.Found {
	switch source {
	case "user", "personal-copilot", "personal-agents":
		source = toolkit.Home
	case "project", "inherited", "working-directory":
		source = toolkit.Repository
	case "builtin":
		source = builtIn
	}
	return protocol.Found{Part: part, ID: cmp.Or(path, name), Name: name, Description: description, Source: source, Path: path}
}

// blocked says why something from a source may not start a program, or is empty.
func (k kit) blocked(source string) string {
	if source != toolkit.Repository || k.trusted {
		return ""
	}
	return "It starts a program or a connection, so it stays off until you trust this repository under Approvals."
}

func (r *Runtime) foundServers(k kit) ([]protocol.Found, []string) {
	found := []protocol.Found{foundFile(protocol.PartServer, protocol.GitHubServer, "Issues, pull requests, code search and Actions, as you", builtIn, "")}
	servers, problems := toolkit.Servers(r.options.Box, k.Setup, k.root)
	for _, server := range servers {
		if server.Name == protocol.GitHubServer {
			found = found[1:]
		}
		if server.Source != toolkit.Own {
			// Its address and arguments are left out: files keep tokens there.
			found = append(found, protocol.Found{
				Part: protocol.PartServer, ID: server.Name, Name: server.Name,
				Source: server.Source, Path: server.Path, Blocked: k.blocked(server.Source),
			})
		}
	}
	return found, problems
}

func (k kit) agents(ctx context.Context, api *rpc.ServerRPC, repositoryOnly bool) (all []protocol.Found, err error) {
	list, err := api.Agents.Discover(ctx, &rpc.AgentsDiscoverRequest{ProjectPaths: []string{k.cwd}, ExcludeHostAgents: &repositoryOnly})
	if err != nil {
		return nil, err
	}
	for _, agent := range list.Agents {
		found := foundFile(protocol.PartAgent, agent.Name, agent.Description, string(orZero(agent.Source)), orZero(agent.Path))
		if len(agent.MCPServers)+len(agent.Hooks) > 0 {
			found.Blocked = k.blocked(found.Source)
		}
		all = append(all, found)
	}
	return all, nil
}

func (k kit) skills(ctx context.Context, api *rpc.ServerRPC) (all []protocol.Found, problems []string, err error) {
	list, err := api.Skills.Discover(ctx, &rpc.SkillsDiscoverRequest{ProjectPaths: []string{k.cwd}})
	if err != nil {
		return nil, nil, err
	}
	for _, skill := range list.Skills {
		all = append(all, foundFile(protocol.PartSkill, skill.Name, skill.Description, string(skill.Source), orZero(skill.Path)))
	}
	return all, list.Errors, nil
}

func (k kit) instructions(ctx context.Context, api *rpc.ServerRPC) (all []protocol.Found, err error) {
	list, err := api.Instructions.Discover(ctx, &rpc.InstructionsDiscoverRequest{ProjectPaths: []string{k.cwd}})
	if err != nil {
		return nil, err
	}
	for _, source := range list.Sources {
		all = append(all, foundFile(protocol.PartInstructions, source.Label, orZero(source.Description), string(source.Location), k.pathOf(source)))
	}
	return all, nil
}

func builtInTools(ctx context.Context, api *rpc.ServerRPC) (all []protocol.Found, err error) {
	list, err := api.Tools.List(ctx, &rpc.ToolsListRequest{})
	if err != nil {
		return nil, err
	}
	for _, tool := range list.Tools {
		// The rest is advice for the model.
		line, _, _ := strings.Cut(strings.TrimSpace(tool.Description), "\n")
		sentence, _, _ := strings.Cut(line, ". ")
		all = append(all, foundFile(protocol.PartTool, tool.Name, strings.TrimSuffix(sentence, "."), builtIn, ""))
	}
	return all, nil
}
