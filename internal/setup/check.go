package setup

import (
	"cmp"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/hangar-project/hangar/internal/protocol"
)

// The checks also tidy an entry: pasted text comes with spaces and empty lines.

var (
	// namePattern is what every model's API takes as the name of a tool.
	namePattern = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_-]{0,47}$`)
	// hostPattern matches a name whose last label is no number, which a URL would take for an IP address.
	hostPattern   = regexp.MustCompile(`^(?:[\pL\d_-]+\.)*[\d_-]*\pL[\pL\d_-]*\.?$`)
	secretPattern = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,128}$`)
)

func checkServer(s *protocol.MCPServer) error {
	s.Tools = tidy(s.Tools)
	var reach error
	switch s.Type {
	case "http", "sse":
		s.Command, s.Args, s.Env = "", nil, nil
		reach = cmp.Or(checkURL(&s.URL), checkSecrets("header", s.Headers))
	case "stdio":
		s.URL, s.Headers, s.Command = "", nil, strings.TrimSpace(s.Command)
		if reach = checkSecrets("variable", s.Env); s.Command == "" {
			reach = invalid("Name the command that starts the server.")
		}
	default:
		reach = invalid("A server's type must be http, sse or stdio.")
	}
	if err := cmp.Or(checkName(&s.Name), reach, checkTimeout(s.Timeout)); err != nil || s.Name != protocol.GitHubServer {
		return err
	}
	return invalid("%s is the built-in server's name. Choose another.", s.Name)
}

func checkWebhook(w *protocol.Webhook) error {
	if err := cmp.Or(checkName(&w.Name), checkURL(&w.URL), checkSecrets("header", w.Headers), checkTimeout(w.Timeout)); err != nil {
		return err
	}
	if w.Description = strings.TrimSpace(w.Description); w.Description == "" {
		return invalid("Describe the tool, so that the agent knows when to use it.")
	}
	if w.Method = strings.ToUpper(w.Method); w.Method != http.MethodGet && w.Method != http.MethodPost {
		return invalid("A webhook's method must be GET or POST.")
	}
	seen := map[string]bool{}
	for _, p := range pointers(w.Parameters) {
		switch err := checkName(&p.Name); {
		case err != nil:
			return err
		case seen[p.Name]:
			return invalid("The parameter %s is there twice. Remove one.", p.Name)
		case !slices.Contains([]string{"string", "number", "integer", "boolean"}, p.Type):
			return invalid("The type of %s must be string, number, integer or boolean.", p.Name)
		}
		seen[p.Name] = true
	}
	return nil
}

func checkProvider(p *protocol.Provider) error {
	p.Key.Name, p.Models, p.APIVersion = "", tidy(p.Models), strings.TrimSpace(p.APIVersion)
	if err := cmp.Or(checkName(&p.Name), checkURL(&p.URL), checkValue("the key", &p.Key)); err != nil {
		return err
	}
	if !slices.Contains([]string{"openai", "azure", "anthropic"}, p.Type) {
		return invalid("A provider's type must be openai, azure or anthropic.")
	}
	if len(p.Models) == 0 {
		return invalid("Name at least one of the provider's models.")
	}
	p.Responses = p.Responses && p.Type != "anthropic"
	return nil
}

func checkName(name *string) error {
	if *name = strings.TrimSpace(*name); !namePattern.MatchString(*name) {
		return invalid("%.60q cannot be a name. Use up to 48 letters, digits, dashes and underscores.", *name)
	}
	return nil
}

// IsURL reports whether an address is a whole http or https one.
func IsURL(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	_, err = strconv.ParseUint(cmp.Or(u.Port(), "0"), 10, 16)
	isHost := net.ParseIP(u.Hostname()) != nil || hostPattern.MatchString(u.Hostname())
	return err == nil && isHost && (u.Scheme == "https" || u.Scheme == "http")
}

// checkURL checks the form only. Where an address leads is checked each time that it is dialled.
func checkURL(address *string) error {
	*address = strings.TrimSpace(*address)
	switch u, _ := url.Parse(*address); {
	case !IsURL(*address):
		return invalid("The address must look like https://example.com/path.")
	case u.User != nil:
		return invalid("An address is not kept secret, so it cannot hold a password. Put that in a header or the key.")
	}
	return nil
}

// RequireHTTPS refuses a change with an address that a team's server would never call.
func RequireHTTPS(change protocol.SetupChange) error {
	var addresses []string
	if change.Server != nil && change.Server.Type != "stdio" {
		addresses = append(addresses, change.Server.URL)
	}
	if change.Webhook != nil {
		addresses = append(addresses, change.Webhook.URL)
	}
	if change.Provider != nil {
		addresses = append(addresses, change.Provider.URL)
	}
	for _, address := range addresses {
		if !strings.HasPrefix(strings.ToLower(strings.TrimSpace(address)), "https://") {
			return invalid("The address must start with https://.")
		}
	}
	return nil
}

func checkTimeout(seconds int) error {
	if seconds < 0 || seconds > protocol.MaxToolSeconds {
		return invalid("The timeout must be from 1 to %d seconds.", protocol.MaxToolSeconds)
	}
	return nil
}

func checkSecrets(noun string, secrets []protocol.Secret) error {
	seen := map[string]bool{}
	for _, secret := range pointers(secrets) {
		secret.Name = strings.TrimSuffix(strings.TrimSpace(secret.Name), ":")
		switch err := checkValue(secret.Name, secret); {
		case !secretPattern.MatchString(secret.Name):
			// It is not quoted, since it may be a whole line with its secret.
			return invalid("The name of a %s takes only letters, digits, dots, dashes and underscores.", noun)
		case err != nil:
			return err
		case seen[strings.ToLower(secret.Name)]:
			return invalid("The %s %s is there twice. Remove one.", noun, secret.Name)
		case secret.Value == "" && !secret.Saved:
			return invalid("Type a value for %s, or remove it.", secret.Name)
		}
		seen[strings.ToLower(secret.Name)] = true
	}
	return nil
}

func checkValue(label string, secret *protocol.Secret) error {
	if secret.Value = strings.TrimSpace(secret.Value); strings.ContainsFunc(secret.Value, unicode.IsControl) {
		return invalid("The value of %s must be one line.", label)
	}
	return nil
}

// tidy trims a list's words, and drops empty and repeated ones.
func tidy(words []string) (kept []string) {
	seen := map[string]bool{"": true}
	for _, word := range words {
		if word = strings.TrimSpace(word); !seen[word] {
			kept, seen[word] = append(kept, word), true
		}
	}
	return kept
}
