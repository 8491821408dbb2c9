package agent

import (
	"cmp"

	copilot "github.com/github/copilot-sdk/go"

	"github.com/hangar-project/hangar/internal/config"
	"github.com/hangar-project/hangar/internal/protocol"
)

// providerConfig carries the COPILOT_PROVIDER_ variables, which the native runtime does not read.
// This way the agent's shell sees no key either.
func providerConfig(p *config.Provider) *copilot.ProviderConfig {
	c := &copilot.ProviderConfig{
		Type: p.Type, BaseURL: p.BaseURL, WireAPI: p.WireAPI, Transport: p.Transport, Headers: p.Headers,
		APIKey: p.APIKey, APIKeyCommand: p.APIKeyCommand, BearerToken: p.BearerToken,
		ModelID: p.ModelID, WireModel: p.WireModel, MaxPromptTokens: p.MaxPromptTokens, MaxOutputTokens: p.MaxOutputTokens,
	}
	if p.AzureAPIVersion != "" {
		c.Azure = &copilot.AzureProviderOptions{APIVersion: p.AzureAPIVersion}
	}
	return c
}

func (r *Runtime) providerModel() string { return cmp.Or(r.options.Model, r.options.Provider.ModelID) }

func (r *Runtime) checkProvider() error {
	if r.providerModel() == "" {
		return protocol.Errorf(protocol.CodeNoModel, "COPILOT_PROVIDER_BASE_URL is set without a model. Set COPILOT_MODEL and start Hangar again.")
	}
	return nil
}
