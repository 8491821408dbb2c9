package github

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/hangar-project/hangar/internal/protocol"
)

const (
	perPage = 100
	// maxPages bounds a list. What is past it can still be typed by name.
	maxPages = 5
)

// Repositories lists those that the token's user owns or has been let into, the last pushed to first.
func (c *Client) Repositories(ctx context.Context, token string) ([]protocol.Repository, error) {
	found, err := c.list[struct {
		FullName    string `json:"full_name"`
		Description string
		Private     bool
	}](ctx, token, "/user/repos?sort=pushed&")
	if errors.Is(err, errHidden) {
		err = protocol.Errorf(protocol.CodeForbidden, "GitHub does not let this login list repositories. Type one as owner/name.")
	}
	repositories := make([]protocol.Repository, len(found))
	for i, r := range found {
		repositories[i] = protocol.Repository{Name: r.FullName, Description: r.Description, Private: r.Private}
	}
	return repositories, err
}

// Branches lists the branches of a repository, given as owner/name.
func (c *Client) Branches(ctx context.Context, token, repository string) (protocol.Branches, error) {
	var about struct {
		DefaultBranch string `json:"default_branch"`
	}
	var found []struct{ Name string }
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return c.get(ctx, token, "/repos/"+repository, &about) })
	group.Go(func() (err error) {
		found, err = c.list[struct{ Name string }](ctx, token, "/repos/"+repository+"/branches?")
		return err
	})
	err := group.Wait()
	if errors.Is(err, errHidden) {
		err = protocol.Errorf(protocol.CodeNotFound, "GitHub shows you no repository %s. Check its name and your access.", repository)
	}
	branches := protocol.Branches{Default: about.DefaultBranch}
	for _, branch := range found {
		if branch.Name != about.DefaultBranch {
			branches.Others = append(branches.Others, branch.Name)
		}
	}
	return branches, err
}

// list reads the first page, and the others together if that one is full. path ends with ? or &.
func (c *Client) list[T any](ctx context.Context, token, path string) ([]T, error) {
	var pages [maxPages][]T
	read := func(i int) error {
		return c.get(ctx, token, fmt.Sprintf("%sper_page=%d&page=%d", path, perPage, i+1), &pages[i])
	}
	if err := read(0); err != nil || len(pages[0]) < perPage {
		return pages[0], err
	}
	var group errgroup.Group
	for i := 1; i < maxPages; i++ {
		group.Go(func() error { return read(i) })
	}
	err := group.Wait()
	return slices.Concat(pages[:]...), err
}
