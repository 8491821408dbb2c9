package agent

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strconv"
	"strings"

	copilot "github.com/github/copilot-sdk/go"
	"github.com/github/copilot-sdk/go/rpc"

	"github.com/hangar-project/hangar/internal/protocol"
	"github.com/hangar-project/hangar/internal/transcript"
)

// serverModels lists Copilot's models, or the operator's one.
func (r *Runtime) serverModels(ctx context.Context) (protocol.Models, error) {
	models := protocol.Models{Default: r.options.Model}
	if r.options.Provider != nil {
		models.Default = r.providerModel()
		models.Models = []protocol.Model{{ID: models.Default, Name: models.Default}}
		return models, r.checkProvider()
	}
	p, token, err := r.signedIn(ctx)
	if err != nil {
		return models, err
	}
	request := &rpc.ModelsListRequest{}
	if token != "" {
		request.GitHubToken = &token
	}
	list, err := p.client.RPC.Models.List(ctx, request)
	if err != nil {
		if refused := refusal(err); refused != nil {
			return models, refused
		}
		models.Models, err = builtInModels(ctx, p.client)
		return models, err
	}
	for _, m := range list.Models {
		if m.Policy != nil && m.Policy.State == rpc.ModelPolicyStateDisabled {
			continue
		}
		model := protocol.Model{ID: m.ID, Name: m.Name, Efforts: m.SupportedReasoningEfforts}
		if m.Billing != nil && m.Billing.Multiplier != nil {
			model.Multiplier = *m.Billing.Multiplier
		}
		models.Models = append(models.Models, model)
	}
	return models, nil
}

// builtInModels lists the models that the runtime knows by name. Turns can work while the account's own
// list is unavailable, and switching is how a user gets away from a model that is failing.
func builtInModels(ctx context.Context, client *copilot.Client) ([]protocol.Model, error) {
	catalog, err := client.RPC.Models.GetBuiltInCatalog(ctx)
	if err != nil {
		return nil, protocol.Errorf(protocol.CodeUnavailable, "The list of models could not be loaded: %v", err)
	}
	var models []protocol.Model
	for _, m := range catalog.Models {
		models = append(models, protocol.Model{ID: m.ID, Name: m.ID, Efforts: []string{"low", "medium", "high"}})
	}
	return models, nil
}

// signedIn returns a process that can reach a model, and the GitHub token to give it, if any.
func (r *Runtime) signedIn(ctx context.Context) (*process, string, error) {
	p, err := r.running(ctx)
	if err != nil {
		return nil, "", err
	}
	token, hint := r.options.Token(), ""
	if isClassic(token) {
		token, hint = "", " The token in the server's environment is a classic one (ghp_), which Copilot does not accept."
	}
	if r.options.Provider != nil {
		return p, token, r.checkProvider()
	}
	if token != "" {
		return p, token, nil
	}
	if status, err := p.client.GetAuthStatus(ctx); err != nil || status.IsAuthenticated {
		return p, "", err
	}
	return nil, "", protocol.Errorf(protocol.CodeNoModel, "There is no model to answer yet.%s On the server, run `copilot login` or "+
		"`gh auth login`, or set GH_TOKEN, or set COPILOT_PROVIDER_BASE_URL and COPILOT_MODEL for a model such as Ollama. "+
		"Then start Hangar again. Or add a model key of your own in Settings.", hint)
}

func isClassic(token string) bool { return strings.HasPrefix(token, "ghp_") }

// The runtime reports GitHub's refusals only as text, in two spellings.
var refusalStatus = regexp.MustCompile(`(?:"status":|user info: )(40[123]|429)\b|user info: (404)\b`)

// refusal explains an error that says that GitHub turned the account down. For any other it returns nil.
func refusal(err error) *protocol.Error {
	cause, ok := errors.AsType[*copilot.RPCError](err)
	if !ok {
		return nil
	}
	match := refusalStatus.FindStringSubmatch(cause.Message)
	if match == nil {
		return nil
	}
	// An account that Copilot has never heard of has no subscription.
	status, _ := strconv.Atoi(cmp.Or(match[1], "403"))
	return &protocol.Error{Code: protocol.CodeUnavailable, Message: transcript.ExplainModelError(status, "")}
}
