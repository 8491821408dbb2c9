package agent

import copilot "github.com/github/copilot-sdk/go"

// The runtime asks for a token again once less than an hour of its stated life is left, and refuses one that
// starts with less. A refresh can kill a token at any time, and the runtime retries a refused request only twice, a
// second apart. So each token is said to last just one second more.
const statedTokenLife = 3600 + 1

// followToken has a session ask for its token anew. The runtime takes no token at all beside another model provider.
func (r *Runtime) followToken(c *copilot.SessionConfig) {
	if c.Provider != nil {
		c.GitHubToken = ""
	}
	if c.GitHubToken != "" && c.GitHubToken != r.options.FixedToken {
		c.GitHubToken, c.GitHubTokenProvider = "", r.provideToken
	}
}

func (r *Runtime) provideToken(args copilot.GitHubTokenProviderArgs) (*copilot.GitHubTokenProviderResult, error) {
	token := r.options.Token
	if args.Reason != copilot.GitHubTokenRequestReasonInitial {
		token = r.options.FreshToken
	}
	return copilot.GitHubTokenResult(&copilot.GitHubToken{AccessToken: token(), ExpiresIn: statedTokenLife}), nil
}
