package config

import (
	"errors"
	"math"
	"strings"
)

// Provider is a model provider other than Copilot, from the CLI's COPILOT_PROVIDER_* variables.
type Provider struct {
	BaseURL         string
	Type            string
	APIKey          string
	APIKeyCommand   string
	BearerToken     string
	WireAPI         string
	Transport       string
	AzureAPIVersion string
	Headers         map[string]string
	ModelID         string
	WireModel       string
	MaxPromptTokens int
	MaxOutputTokens int
}

func (p *parser) provider() *Provider {
	const prefix = "COPILOT_PROVIDER_"
	if p.first(prefix+"BASE_URL") == "" {
		return nil
	}
	return &Provider{
		BaseURL:         p.first(prefix + "BASE_URL"),
		Type:            strings.ToLower(p.first(prefix + "TYPE")),
		APIKey:          p.first(prefix + "API_KEY"),
		APIKeyCommand:   p.first(prefix + "API_KEY_COMMAND"),
		BearerToken:     p.first(prefix + "BEARER_TOKEN"),
		WireAPI:         strings.ToLower(p.first(prefix + "WIRE_API")),
		Transport:       strings.ToLower(p.first(prefix + "TRANSPORT")),
		AzureAPIVersion: p.first(prefix + "AZURE_API_VERSION"),
		Headers:         p.headers(prefix + "HEADERS"),
		ModelID:         p.first(prefix + "MODEL_ID"),
		WireModel:       p.first(prefix + "WIRE_MODEL"),
		MaxPromptTokens: p.number(prefix+"MAX_PROMPT_TOKENS", 0, 1, math.MaxInt32),
		MaxOutputTokens: p.number(prefix+"MAX_OUTPUT_TOKENS", 0, 1, math.MaxInt32),
	}
}

// headers reads "Name: value" lines. As in the CLI, a backslash and an n also end a line.
func (p *parser) headers(variable string) map[string]string {
	headers := map[string]string{}
	for line := range strings.Lines(strings.ReplaceAll(p.first(variable), `\n`, "\n")) {
		if name, value, ok := strings.Cut(line, ":"); ok {
			headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
		} else if strings.TrimSpace(line) != "" {
			p.errs = append(p.errs, errors.New(variable+`: each line must be "Name: value"`))
		}
	}
	return headers
}
