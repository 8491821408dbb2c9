package transcript

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/hangar-project/hangar/internal/protocol"
)

// applyNotice shows the events that are about the session, not part of the conversation.
func (r *Reducer) applyNotice(e Event) {
	item := protocol.Item{ID: e.ID, Kind: protocol.KindNotice}
	switch e.Type {
	case "session.error":
		r.endStreams(e.AgentID)
		item.Kind, item.Text = protocol.KindError, ExplainModelError(int(e.Data.Get("statusCode").Int()), e.Str("message"))
	case "session.warning":
		item.Text = e.Str("message")
	case "session.model_change":
		if previous, model := e.Str("previousModel"), e.Str("newModel"); previous != "" && previous != model {
			item.Text = "Switched to " + model + "."
		}
	case "session.compaction_complete":
		if e.Data.Get("success").Bool() {
			item.Text = "Earlier turns were summarised to make room."
		}
	case "session.autopilot_stopped":
		// A completed task has its summary, and a stop or an error has its own item.
		if !slices.Contains([]string{"task_complete", "aborted", "error"}, e.Str("reason")) {
			item.Text = "Autopilot stopped before the task was marked complete."
		}
	case "session.task_complete":
		item.Kind, item.Text = protocol.KindAssistant, e.Str("summary")
	}
	if item.Text != "" {
		r.put(e, item)
	}
}

// ExplainModelError says in plain words why a model did not answer, and what to do. The provider's own
// message follows, since it may name a reset time or a policy.
func ExplainModelError(status int, message string) string {
	var plain string
	switch {
	case status == http.StatusUnauthorized:
		plain = "The model refused your sign-in. Sign in to GitHub again, or check your provider's key."
	case status == http.StatusPaymentRequired:
		plain = "Your Copilot allowance is used up. Choose an included model, or wait until it resets."
	case status == http.StatusForbidden:
		plain = "This account has no Copilot subscription that covers this model. See https://github.com/settings/copilot."
	case status == http.StatusTooManyRequests:
		plain = "The model is getting too many requests (rate limit). Wait a moment and try again, or choose another model."
	case status >= http.StatusInternalServerError:
		plain = "The model's service failed. Try again in a moment, or choose another model."
	default:
		return cmp.Or(message, "The model did not answer.")
	}
	if message == "" {
		return plain
	}
	return plain + "\n" + message
}
