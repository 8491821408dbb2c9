package setup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

// entry is what servers, webhooks and providers share.
type entry struct {
	part protocol.Part
	name string
	// address is where the secrets go.
	address []string
	secrets []*protocol.Secret
}

func serverEntry(s *protocol.MCPServer) entry {
	return entry{protocol.PartServer, s.Name, append([]string{s.URL, s.Command}, s.Args...), append(pointers(s.Headers), pointers(s.Env)...)}
}

func webhookEntry(w *protocol.Webhook) entry {
	return entry{protocol.PartWebhook, w.Name, []string{w.URL}, pointers(w.Headers)}
}

func providerEntry(p *protocol.Provider) entry {
	return entry{protocol.PartProvider, p.Name, []string{p.URL}, []*protocol.Secret{&p.Key}}
}

func pointers[T any](list []T) []*T {
	all := make([]*T, len(list))
	for i := range list {
		all[i] = &list[i]
	}
	return all
}

// inherit fills in the secrets that were not typed again. Whoever can edit an entry must not be able to read
// its secrets by pointing it at themselves.
func (e entry) inherit(old entry) error {
	for _, secret := range e.secrets {
		if secret.Value == "" && secret.Saved {
			label := cmp.Or(secret.Name, "the key")
			at := slices.IndexFunc(old.secrets, func(s *protocol.Secret) bool { return strings.EqualFold(s.Name, secret.Name) && s.Value != "" })
			if at < 0 {
				return invalid("There is no saved value for %s. Type it in.", label)
			}
			if !slices.Equal(e.address, old.address) {
				return invalid("The address or command has changed, so type %s again. A saved secret is never sent anywhere new.", label)
			}
			secret.Value = old.secrets[at].Value
		}
		secret.Saved = secret.Value != ""
	}
	return nil
}

// eachSecret visits every secret, with a slot that names it together with its address.
func eachSecret(s *protocol.Setup, visit func(slot string, secret *protocol.Secret)) {
	var entries []entry
	for _, server := range pointers(s.Servers) {
		entries = append(entries, serverEntry(server))
	}
	for _, webhook := range pointers(s.Webhooks) {
		entries = append(entries, webhookEntry(webhook))
	}
	for _, provider := range pointers(s.Providers) {
		entries = append(entries, providerEntry(provider))
	}
	for _, e := range entries {
		for _, secret := range e.secrets {
			visit(string(encode([]any{e.part, e.name, e.address, secret.Name})), secret)
		}
	}
}

// Split returns a Setup that anyone who is signed in may see, and the secrets taken from it.
func Split(s protocol.Setup) (protocol.Setup, map[string]string) {
	s, secrets := clone(s), map[string]string{}
	eachSecret(&s, func(slot string, secret *protocol.Secret) {
		if secret.Value != "" {
			secrets[slot], secret.Value = secret.Value, ""
		}
	})
	return s, secrets
}

// Join undoes Split. A secret that is missing, or whose entry has another address by now, is left unsaved.
func Join(s protocol.Setup, secrets map[string]string) protocol.Setup {
	s = clone(s)
	eachSecret(&s, func(slot string, secret *protocol.Secret) {
		secret.Value, secret.Saved = secrets[slot], secrets[slot] != ""
	})
	return s
}

// Redact hides the secrets that another server's reply or error repeats. Short values would match by chance.
func Redact(s protocol.Setup, text string) string {
	const shortest = 8
	var hidden []string
	eachSecret(&s, func(_ string, secret *protocol.Secret) {
		// The last word of "Bearer abc" is the part that matters.
		for _, value := range []string{secret.Value, secret.Value[strings.LastIndex(secret.Value, " ")+1:]} {
			if len(value) >= shortest {
				hidden = append(hidden, value, "[secret]")
			}
		}
	})
	return strings.NewReplacer(hidden...).Replace(text)
}
