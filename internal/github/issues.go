package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	maxIssues = 15
	// maxOthers bounds the repositories that a search names one by one, since it must fit in an address.
	maxOthers = 40
)

type issue struct {
	Number        int64
	Title, State  string
	URL           string `json:"html_url"`
	RepositoryURL string `json:"repository_url"`
	UpdatedAt     string `json:"updated_at"`
	PullRequest   *struct {
		MergedAt string `json:"merged_at"`
	} `json:"pull_request"`
}

func (i issue) result() protocol.Issue {
	a := protocol.Attachment{Kind: protocol.AttachedIssue, Name: i.Title, URL: i.URL, Number: i.Number, State: i.State}
	if i.PullRequest != nil {
		if a.Kind = protocol.AttachedPull; i.PullRequest.MergedAt != "" {
			a.State = "merged"
		}
	}
	_, repository, _ := strings.Cut(i.RepositoryURL, "/repos/")
	return protocol.Issue{Repository: repository, Attachment: a}
}

// SearchScope returns the qualifiers for the user's own repositories, and those of others that were pushed to last.
func (c *Client) SearchScope(ctx context.Context, token string) (string, error) {
	user, err := c.User(ctx, token)
	if err != nil {
		return "", err
	}
	repositories, err := c.Repositories(ctx, token)
	scope := []string{"user:" + user.Login}
	for _, r := range repositories {
		if !strings.HasPrefix(r.Name, user.Login+"/") && len(scope) <= maxOthers {
			scope = append(scope, "repo:"+r.Name)
		}
	}
	return strings.Join(scope, " "), err
}

// SearchIssues returns the issues and pull requests in a scope that match, the last updated first.
// Without words it returns the open ones.
func (c *Client) SearchIssues(ctx context.Context, token, scope, words string) ([]protocol.Issue, error) {
	if words == "" {
		words = "is:open"
	}
	kinds := []string{""}
	// GitHub lets an app's token and a fine-grained one search only one kind at a time.
	if strings.HasPrefix(token, "ghu_") || strings.HasPrefix(token, "github_pat_") {
		kinds = []string{" is:issue", " is:pull-request"}
	}
	var found []issue
	for _, kind := range kinds {
		// The advanced syntax would want a match in all of the repositories at once.
		query := url.Values{"q": {words + " " + scope + kind}, "advanced_search": {"false"}, "sort": {"updated"}, "per_page": {fmt.Sprint(maxIssues)}}
		var page struct{ Items []issue }
		if err := c.get(ctx, token, "/search/issues?"+query.Encode(), &page); err != nil {
			return nil, explainSearch(err)
		}
		found = append(found, page.Items...)
	}
	slices.SortStableFunc(found, func(a, b issue) int { return strings.Compare(b.UpdatedAt, a.UpdatedAt) })
	var results []protocol.Issue
	for _, i := range found[:min(len(found), maxIssues)] {
		results = append(results, i.result())
	}
	return results, nil
}

func explainSearch(err error) error {
	switch {
	case errors.Is(err, errHidden), errors.Is(err, errRejected):
		return protocol.Errorf(protocol.CodeInvalid, "GitHub refused this search. Check its words, and your access to the repository.")
	case errors.Is(err, errLimited):
		return protocol.Errorf(protocol.CodeLimit, "GitHub allows 30 searches a minute. Wait a moment.")
	}
	return err
}

// Issue returns the issue or pull request with a number, or nothing if the user can see none.
func (c *Client) Issue(ctx context.Context, token, repository string, number uint64) ([]protocol.Issue, error) {
	owner, name, _ := strings.Cut(repository, "/")
	var found issue
	switch err := c.get(ctx, token, fmt.Sprintf("/repos/%s/%s/issues/%d", url.PathEscape(owner), url.PathEscape(name), number), &found); {
	case errors.Is(err, errHidden):
		return nil, nil
	case err != nil:
		return nil, err
	}
	return []protocol.Issue{found.result()}, nil
}
