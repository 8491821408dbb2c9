package worker

import (
	"cmp"
	"strconv"
	"strings"
	"time"

	"github.com/hangar-project/hangar/internal/github"
	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	maxSearchBytes = 200
	scopeLife      = 5 * time.Minute
)

// searchScope names the repositories that a token's searches cover. It saves two requests for each word typed.
type searchScope struct {
	token, qualifiers string
	made              time.Time
}

func (s *socket) issues(args protocol.IssuesArgs) (protocol.Issues, error) {
	words := strings.TrimSpace(args.Query)
	if len(words) > maxSearchBytes {
		return protocol.Issues{}, protocol.Errorf(protocol.CodeLimit, "A search may be at most %d bytes long.", maxSearchBytes)
	}
	found, err := s.lookUp(func(hub *github.Client, token string) ([]protocol.Issue, error) {
		repository := cmp.Or(s.user.worker.Config.GitHub.Repo, args.Repository)
		if number, err := strconv.ParseUint(words, 10, 31); err == nil && repository != "" {
			if found, err := hub.Issue(s.ctx, token, repository, number); err == nil && found != nil {
				return found, nil
			}
		}
		scope, err := s.searchScope(hub, token)
		if err != nil {
			return nil, err
		}
		return hub.SearchIssues(s.ctx, token, scope, words)
	})
	return protocol.Issues{Issues: found}, err
}

func (s *socket) searchScope(hub *github.Client, token string) (string, error) {
	if only := s.user.worker.Config.GitHub.Repo; only != "" {
		return "repo:" + only, nil
	}
	if known := s.user.searchScope.Load(); known != nil && known.token == token && time.Since(known.made) < scopeLife {
		return known.qualifiers, nil
	}
	qualifiers, err := hub.SearchScope(s.ctx, token)
	if err == nil {
		s.user.searchScope.Store(&searchScope{token: token, qualifiers: qualifiers, made: time.Now()})
	}
	return qualifiers, err
}
