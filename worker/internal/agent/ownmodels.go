package agent

import (
	"cmp"
	"context"
	"slices"

	copilot "github.com/github/copilot-sdk/go"

	"github.com/hangar-project/hangar/internal/protocol"
)

// ownModels lists the models of the user's providers, by the ids that the runtime gives them.
func ownModels(setup protocol.Setup) (models []protocol.Model) {
	for _, provider := range setup.Providers {
		for _, model := range provider.Models {
			models = append(models, protocol.Model{ID: provider.Name + "/" + model, Name: model + " (" + provider.Name + ")"})
		}
	}
	return models
}

func isOwnModel(setup protocol.Setup, id string) bool {
	return slices.ContainsFunc(ownModels(setup), func(m protocol.Model) bool { return m.ID == id })
}

// Models lists the models that the user may choose. Their own are enough, so Copilot's need not be there.
func (r *Runtime) Models(ctx context.Context) (protocol.Models, error) {
	models, err := r.serverModels(ctx)
	own := ownModels(r.options.Setup())
	if len(own) == 0 {
		return models, err
	}
	if err != nil {
		return protocol.Models{Models: own, Default: own[0].ID}, nil //nolint:nilerr // See above.
	}
	models.Models = append(models.Models, own...)
	return models, nil
}

// signedInOrOwn is signedIn for a user who may have no model but their own. A session then starts with that one.
func (r *Runtime) signedInOrOwn(ctx context.Context, spec *Spec) (*process, string, error) {
	p, token, err := r.signedIn(ctx)
	own := ownModels(r.options.Setup())
	if err == nil && len(own) > 0 {
		// With the token of an account that Copilot turns down, the runtime would open no session at all.
		_, err = r.serverModels(ctx)
	}
	if err == nil || len(own) == 0 {
		return p, token, err
	}
	if !spec.Resume {
		spec.Options.Model = cmp.Or(spec.Options.Model, own[0].ID)
	}
	p, err = r.running(ctx)
	return p, "", err
}

func (r *Runtime) running(ctx context.Context) (*process, error) {
	p, err := r.ready(ctx)
	if err != nil {
		return nil, protocol.Errorf(protocol.CodeUnavailable, "The agent cannot run: %v.", err)
	}
	return p, nil
}

func (r *Runtime) addProviders(c *copilot.SessionConfig, k kit, spec Spec) {
	// The runtime takes the operator's provider or the user's, never both.
	if c.Provider != nil {
		if !isOwnModel(k.Setup, spec.NextModel) {
			return
		}
		c.Provider, c.Model = nil, spec.NextModel
	}
	for _, p := range k.Providers {
		address, headers, err := r.options.Box.Relay(p.URL)
		if err != nil {
			continue // Saving refuses an address that a team's server does not call.
		}
		named := copilot.NamedProviderConfig{Name: p.Name, Type: p.Type, BaseURL: address, APIKey: p.Key.Value, Headers: headers}
		if p.Responses {
			named.WireAPI = "responses"
		}
		if p.Type == "azure" && p.APIVersion != "" {
			named.Azure = &copilot.AzureProviderOptions{APIVersion: p.APIVersion}
		}
		c.Providers = append(c.Providers, named)
		for _, model := range p.Models {
			c.Models = append(c.Models, copilot.ProviderModelConfig{ID: model, Provider: p.Name})
		}
	}
}
