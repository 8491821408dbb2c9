package fakehub

import (
	"encoding/json"
	"net/http"
)

func (h *Hub) subscribed(next callerHandler) http.HandlerFunc {
	return h.signedIn(func(w http.ResponseWriter, r *http.Request, c caller) {
		if c.noCopilot {
			refuse(w, http.StatusForbidden, "unauthorized: not licensed to use Copilot")
			return
		}
		next(w, r, c)
	})
}

func (h *Hub) copilotUser(w http.ResponseWriter, _ *http.Request, c caller) {
	reply(w, http.StatusOK, object{
		"login":            c.login,
		"copilot_plan":     "individual_pro",
		"is_mcp_enabled":   true,
		"quota_reset_date": "2027-02-01",
		"endpoints":        object{"api": h.URL, "telemetry": h.URL + "/telemetry"},
		"quota_snapshots": object{"premium_interactions": object{
			"entitlement": 300, "percent_remaining": 80, "overage_count": 0, "overage_permitted": false, "unlimited": false,
		}},
	})
}

func (h *Hub) models(w http.ResponseWriter, _ *http.Request, _ caller) {
	reply(w, http.StatusOK, h.catalog())
}

// meta is where the native runtime lists models.
func (h *Hub) meta(w http.ResponseWriter, _ *http.Request, _ caller) {
	reply(w, http.StatusOK, object{"models": h.catalog()})
}

func (h *Hub) catalog() object {
	capabilities := func(family string) object {
		return object{
			"type":   "chat",
			"family": family,
			"supports": object{
				"streaming": true, "tool_calls": true, "vision": true, "reasoning_effort": []string{"low", "medium", "high"},
			},
			"limits": object{
				"max_context_window_tokens": 200_000,
				"max_prompt_tokens":         168_000,
				"max_output_tokens":         32_000,
				"vision": object{
					"max_prompt_images":     5,
					"max_prompt_image_size": 3 << 20,
					"supported_media_types": []string{"image/png", "image/jpeg"},
				},
			},
		}
	}
	models := make([]object, len(h.opts.Models))
	for i, id := range h.opts.Models {
		models[i] = object{
			"id":                   id,
			"name":                 id,
			"model_picker_enabled": true,
			"policy":               object{"state": "enabled"},
			"billing":              object{"is_premium": true, "multiplier": 1},
			"supported_endpoints":  []string{"/chat/completions"},
			"capabilities":         capabilities(id),
		}
	}
	return object{"data": models}
}

// answerMCP is GitHub's MCP server with one tool, which writes, and so is missing from /mcp/readonly.
func answerMCP(w http.ResponseWriter, r *http.Request, c caller) {
	var call struct {
		ID     json.RawMessage
		Method string
		Params struct{ ProtocolVersion string }
	}
	if err := json.NewDecoder(r.Body).Decode(&call); err != nil {
		refuse(w, http.StatusBadRequest, err.Error())
		return
	}
	if call.ID == nil {
		w.WriteHeader(http.StatusAccepted)
		return
	}
	result := object{}
	switch call.Method {
	case "initialize":
		result["protocolVersion"] = call.Params.ProtocolVersion
		result["capabilities"] = object{"tools": object{}}
		result["serverInfo"] = object{"name": "fakehub", "version": "1"}
	case "tools/list":
		result["tools"] = []object{}
		if r.URL.Path != "/mcp/readonly" {
			result["tools"] = []object{{
				"name": "issue_write", "description": "Create or update an issue",
				"inputSchema": object{"type": "object", "properties": object{"title": object{"type": "string"}}},
				"annotations": object{"readOnlyHint": false},
			}}
		}
	case "tools/call":
		result["content"] = []object{{"type": "text", "text": "Issue opened by " + c.login + " through " + r.URL.Path}}
	}
	reply(w, http.StatusOK, object{"jsonrpc": "2.0", "id": call.ID, "result": result})
}
