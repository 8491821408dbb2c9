package config

import (
	"cmp"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/hangar-project/hangar/internal/origin"
)

const (
	loginPattern = `^[a-z0-9][a-z0-9_-]*$`
	orgPattern   = `^[a-z0-9][a-z0-9_-]*(/[a-z0-9][a-z0-9._-]*)?$`
	// exampleSecrets are published with copilot-unleashed, whose .env people bring along.
	exampleSecrets = "your-random-session-secret-here <random-32-byte-hex>"
)

// parser reads typed values and collects the errors, so that one start reports all of them.
type parser struct {
	env
	errs []error
}

func (p *parser) reject(name, value, want string) {
	p.errs = append(p.errs, fmt.Errorf("%s: %q is not %s", name, value, want))
}

func (p *parser) flag(name string) bool {
	value := p.first(name)
	on, err := strconv.ParseBool(cmp.Or(value, "false"))
	if err != nil {
		p.reject(name, value, "true or false")
	}
	return on
}

func (p *parser) number(name string, fallback, least, most int) int {
	return int(p.number64(name, int64(fallback), int64(least), int64(most)))
}

func (p *parser) number64(name string, fallback, least, most int64) int64 {
	value := p.first(name)
	if value == "" {
		return fallback
	}
	n, err := strconv.ParseInt(value, 10, 64)
	if err != nil || n < least || n > most {
		p.reject(name, value, fmt.Sprintf("a whole number from %d to %d", least, most))
	}
	return n
}

func (p *parser) milliseconds(name string, fallback time.Duration) time.Duration {
	const tenYears = 10 * 365 * 24 * time.Hour
	return time.Duration(p.number64(name, fallback.Milliseconds(), 1, tenYears.Milliseconds())) * time.Millisecond
}

func (p *parser) secret(name string) string {
	value := p.first(name)
	if value != "" && len(value) < minSecretChars {
		p.errs = append(p.errs, fmt.Errorf("%s is shorter than %d characters; `openssl rand -hex 32` makes a good one", name, minSecretChars))
	}
	if slices.Contains(strings.Fields(exampleSecrets), value) {
		p.errs = append(p.errs, fmt.Errorf("%s is the text of an example, with which anyone could sign in; `openssl rand -hex 32` makes a good one", name))
	}
	return value
}

func (p *parser) list(name string) []string {
	return strings.FieldsFunc(p.first(name), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

func (p *parser) names(name, pattern, want string) []string {
	var names []string
	for _, entry := range p.list(name) {
		clean := strings.ToLower(strings.TrimPrefix(entry, "@"))
		if ok, _ := regexp.MatchString(pattern, clean); !ok {
			p.reject(name, entry, want)
		}
		if !slices.Contains(names, clean) {
			names = append(names, clean)
		}
	}
	return names
}

func (p *parser) origin(name string) string {
	if value := p.first(name); value != "" {
		return p.parseOrigin(name, value)
	}
	return ""
}

func (p *parser) origins(name string) []string {
	var origins []string
	for _, entry := range p.list(name) {
		origins = append(origins, p.parseOrigin(name, entry))
	}
	return origins
}

func (p *parser) parseOrigin(name, value string) string {
	parsed, err := origin.Parse(value)
	if err != nil {
		p.errs = append(p.errs, fmt.Errorf("%s: %w", name, err))
	}
	return parsed
}

func (p *parser) networks(name string) []netip.Prefix {
	var networks []netip.Prefix
	for _, entry := range p.list(name) {
		network, err := netip.ParsePrefix(entry)
		if ip, ipErr := netip.ParseAddr(entry); ipErr == nil {
			network, err = ip.Prefix(ip.BitLen())
		}
		if err != nil {
			p.reject(name, entry, "an IP address or a range such as 10.0.0.0/8")
		}
		networks = append(networks, network)
	}
	return networks
}

const publicGitHub = "https://github.com"

func (p *parser) github() GitHub {
	g := GitHub{
		ServerURL:    cmp.Or(p.origin("GITHUB_SERVER_URL"), publicGitHub),
		APIURL:       strings.TrimRight(p.first("GITHUB_API_URL"), "/"),
		ClientID:     p.first("GITHUB_CLIENT_ID"),
		ClientSecret: p.first("GITHUB_CLIENT_SECRET"),
		Repo:         p.first("GITHUB_REPO"),
	}
	if owner, name, _ := strings.Cut(g.Repo, "/"); g.Repo != "" && (owner == "" || name == "" || strings.ContainsAny(name, "/ ")) {
		p.reject("GITHUB_REPO", g.Repo, "owner/name")
	}
	// An Enterprise server's tokens must never go to github.com, so its API's address follows from its own.
	switch {
	case g.APIURL != "":
		if u, err := url.Parse(g.APIURL); err != nil || u.Host == "" || (u.Scheme != "https" && u.Scheme != "http") {
			p.reject("GITHUB_API_URL", g.APIURL, "an address such as https://api.github.com")
		}
	case g.ServerURL == publicGitHub || strings.HasSuffix(g.ServerURL, ".ghe.com"):
		g.APIURL = strings.Replace(g.ServerURL, "://", "://api.", 1)
	default:
		g.APIURL = g.ServerURL + "/api/v3"
	}
	return g
}
